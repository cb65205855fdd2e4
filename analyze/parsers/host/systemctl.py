"""systemctl's list-units, --failed, list-unit-files, status and show."""

import re
from collections.abc import Iterator

from ...base.values import Fields
from ...tables.schema import Row
from ...tables.sources import ParseIssue
from ...tables.upkeep import HostSetting, ServiceState
from .. import parser
from ..document import Document

UNIT = r"([\w@:.\\-]{1,255}\.(?:service|timer|mount|automount|socket|swap|path|target|scope))"
MARK = r"^[ \t]{0,8}(?:[^\w\s]{1,3} +|x +)?"  # A dot or a cross, in whatever encoding it survived.
STATE = r"(active|inactive|failed|activating|deactivating|reloading)"
LISTED = rf"{MARK}{UNIT} +(loaded|not-found|masked|error|bad-setting) +{STATE} +(\S+)"
UNIT_FILE = rf"^{UNIT} +(enabled|disabled|masked|static)(?:-runtime)?(?: +\S+)?\s*$"
COUNT = r"^(\d+) loaded units listed"
NOT_FOUND = rf"^Unit {UNIT} could not be found"
NO_SYSTEMD = r"^System has not been booted with systemd"
ACTIVE = rf"^\s*Active: {STATE}(?: \(([a-z-]+)\))?(?: \(Result: ([\w-]+)\))?"
SHOWN = {"Id": "name", "ActiveState": "state", "SubState": "sub_state", "UnitFileState": "enabled"}

HEADING = re.compile(rf"{MARK}{UNIT}(?: - .*)?\s*$")
LOADED = re.compile(r"\s*Loaded: (\S+)(?: \([^;]*; ([a-z-]+))?")


@parser(
    "systemctl",
    "|".join((LISTED, UNIT_FILE, COUNT, NOT_FOUND, NO_SYSTEMD, ACTIVE, f"^ActiveState={STATE}")),
    sections=r"systemctl ",
)
def units(document: Document) -> Iterator[Row]:
    for row in (*_listings(document), *_statuses(document), *_properties(document)):
        if isinstance(row, ServiceState):
            row = row._replace(name=row.name.removesuffix(".service"))
        yield row


def _listings(document: Document) -> Iterator[Row]:
    for number, text in document:
        if unit := re.match(LISTED, text):
            missing = unit[2] == "not-found" and unit[3] == "inactive"
            enabled = "masked" if unit[2] == "masked" else None
            yield ServiceState(number, unit[1], unit[2] if missing else unit[3], unit[4], enabled)
        elif unit := re.match(UNIT_FILE, text):
            yield ServiceState(number, unit[1], None, enabled=unit[2])
        elif unit := re.match(NOT_FOUND, text):
            yield ServiceState(number, unit[1], "not-found")
        elif count := re.match(COUNT, text):
            yield HostSetting(number, "systemd", "units listed", count[1])
        elif re.match(NO_SYSTEMD, text):
            yield ParseIssue(number, "systemd is not running", failed_capture=True)


def _statuses(document: Document) -> Iterator[ServiceState]:
    name = load = enabled = None
    for number, text in document:
        if heading := HEADING.match(text):
            name, load, enabled = heading[1], None, None
        elif loaded := LOADED.match(text):
            load, enabled = loaded[1], "masked" if loaded[1] == "masked" else loaded[2]
        elif name and (active := re.match(ACTIVE, text)):
            state = load if (load, active[1]) == ("not-found", "inactive") else active[1]
            yield ServiceState(number, name, state, active[2], enabled, active[3])
            name = None


def _properties(document: Document) -> Iterator[ServiceState]:
    """`systemctl show` prints them in any order, with an empty line between units."""
    blocks = [Fields()]
    for number, text in document:
        key, _, value = text.strip().partition("=")
        if key in (*SHOWN, "LoadState", "Result"):
            blocks[-1].set(key, value or None, number)
        elif not key and blocks[-1].values:
            blocks.append(Fields())
    for block in blocks:
        if {"Id", "ActiveState"} <= block.values.keys():
            shown = {column: block.values.get(key) for key, column in SHOWN.items()}
            if (block.values.get("LoadState"), shown["state"]) == ("not-found", "inactive"):
                shown["state"] = "not-found"
            shown["result"] = block.values.get("Result")
            yield ServiceState(block.lines["ActiveState"], **shown)  # type: ignore[arg-type]
