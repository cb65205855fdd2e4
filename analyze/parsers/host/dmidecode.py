"""dmidecode: the machine, its memory modules and its slots."""

import re
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from ...base.values import name, pci_address
from ...tables.chassis import SystemSlot
from ...tables.parts import PartSighting
from ...tables.schema import Row
from ...tables.sources import ParseIssue
from .. import parser
from ..document import Document

SIGNATURE = (
    r"^# dmidecode \d|^Handle 0x[0-9A-F]{4}, DMI type \d"
    r"|^(?:System Information|Memory Device|System Slot Information)\n\s*"
    r"(?:Manufacturer|Array Handle|Designation):"
)
TITLES = {
    *("BIOS Information", "Platform Firmware Information", "System Information"),
    *("Base Board Information", "Chassis Information", "Memory Device", "System Slot Information"),
}
# Placeholders that vendors leave in fields that they never filled.
UNFILLED = re.compile(
    r"to be filled.*|default string|not (specified|provided|available|applicable|present|settable)"
    r"|none|no dimm|no module installed|empty|o\.?e\.?m\.?|invalid|undefined|0?123456789\d*|f{6,}"
    r"|(system|chassis|base ?board) (product name|serial number|manufacturer|version)"
    r"|(dimm\w*_)?(sernum|serialnum|partnum|manufacturer)\w*",
    re.IGNORECASE,
)
TOOL_ERROR = re.compile(r"Permission denied|No SMBIOS nor DMI entry point|Operation not permitted")
NO_BUS = re.compile(r":ff:(1f|00)\.|^ffff:")


class _Structure(NamedTuple):
    line: int
    title: str
    fields: dict[str, str | None]


def label(text: str | None) -> str | None:
    """A value from firmware tables, unless it is a stand-in for none."""
    value = name(text)
    return None if value is None or UNFILLED.fullmatch(value) else value


@parser("dmidecode", SIGNATURE, r"dmidecode")
def inventory(document: Document) -> Iterator[Row]:
    structures = _structures(document)
    rows = [*_machine(structures), *_modules(structures), *_slots(structures)]
    yield from rows
    if not rows:
        for number, text in document:
            if TOOL_ERROR.search(text):
                yield ParseIssue(number, text.strip()[:200], failed_capture=True)
                break


def _structures(document: Document) -> list[_Structure]:
    structures: list[_Structure] = []
    fields: dict[str, str | None] = {}
    for number, text in document:
        key, _, value = text.strip().partition(":")
        if key in TITLES:
            fields = {}
            structures.append(_Structure(number, key, fields))
        elif key.startswith("Handle 0x"):
            fields = {}
        else:
            fields.setdefault(key, label(value))
    return structures


def _machine(structures: list[_Structure]) -> Iterator[PartSighting]:
    first = {structure.title: structure for structure in reversed(structures)}
    none = _Structure(0, "", {})
    system = first.get("System Information", none)
    board = first.get("Base Board Information", none)
    chassis = first.get("Chassis Information", none)
    bios = first.get("BIOS Information") or first.get("Platform Firmware Information", none)
    if line := system.line or board.line or chassis.line or bios.line:
        named = system if system.fields.get("Product Name") else board
        words = (named.fields.get("Manufacturer"), named.fields.get("Product Name"))
        yield PartSighting(
            line,
            "host",
            "",
            model=" ".join(filter(None, words)) or None,
            serial=system.fields.get("Serial Number") or chassis.fields.get("Serial Number"),
            firmware=bios.fields.get("Version"),
        )


def _modules(structures: list[_Structure]) -> Iterator[PartSighting]:
    sockets = [structure for structure in structures if structure.title == "Memory Device"]
    uses = Counter(socket.fields.get("Locator") for socket in sockets)
    for line, _, fields in sockets:
        locator = fields.get("Locator")
        if locator and re.match(r"[1-9]", fields.get("Size") or ""):
            # Some boards number the sockets within each channel.
            bank = fields.get("Bank Locator") if uses[locator] > 1 else None
            yield PartSighting(
                line,
                "dimm",
                " ".join(filter(None, (bank, locator))),
                model=" ".join(filter(None, (fields.get("Size"), fields.get("Type")))),
                serial=fields.get("Serial Number"),
                part_number=fields.get("Part Number"),
            )


def _slots(structures: list[_Structure]) -> Iterator[SystemSlot]:
    for line, title, fields in structures:
        if title == "System Slot Information" and (designation := fields.get("Designation")):
            usage, address = fields.get("Current Usage"), fields.get("Bus Address") or ""
            yield SystemSlot(
                line,
                designation,
                fields.get("Type"),
                {"In Use": True, "Available": False}.get(usage or ""),
                None if NO_BUS.search(address) else pci_address(address),
            )
