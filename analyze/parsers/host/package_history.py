"""Kernel and driver changes in dpkg.log, apt's history.log, dnf.rpm.log and yum.log."""

import re
from collections.abc import Iterator
from datetime import datetime, timedelta
from typing import Annotated, NamedTuple

from ...base.values import parse_time, utc_time
from ...tables.schema import Row, table
from ...tables.sources import Line
from ...tables.timeline import DatedEvent
from .. import parser
from ..document import Document
from .package_names import RPM, driver_version, kernel_release

DPKG = r"^(\d{4}-\d\d-\d\d \d\d:\d\d:\d\d) (install|upgrade) ([a-z0-9][^\s:]*)(?::\w+)? (\S+) (\S+)"
APT_START = r"^Start-Date: (\d{4}-\d\d-\d\d) +(\d\d:\d\d:\d\d)"
APT_LIST = re.compile(r"(Install|Upgrade|Downgrade): ")
APT_ITEM = re.compile(r" ([^\s:,]{1,100})(?::\w+)? \(([^\s,()]+)(?:, ([^\s()]+))?\)")
# dnf writes the old package as "Upgraded", and yum the new one as "Updated".
DNF = (
    r"^(?:(\d{4}-\d\d-\d\dT\S+) [A-Z]+|[A-Z][a-z]{2} \d\d \d\d:\d\d:\d\d) "
    r"(?:Installed|Upgrade|Updated|Downgrade): (\S+)\s*$"
)
ONE_TRANSACTION = timedelta(hours=1)


@table("package_log")
class PackageLog(NamedTuple):
    """A package manager's history."""

    line: Line
    changes: Annotated[int, "Installs and upgrades of any package that it records"]


class _Change(NamedTuple):
    line: int
    at: datetime | None
    clock: str
    name: str
    new: str
    old: str = ""
    arch: str | None = None


@parser("package_log", f"{DPKG}|{APT_START}|{DNF}")
def history(document: Document) -> Iterator[Row]:
    changes = list(_changes(document))
    if changes:
        yield PackageLog(changes[0].line, len(changes))
    reported_at: dict[tuple[str, str], datetime] = {}
    for change in changes:
        if event := _event(change):
            # One driver upgrade changes a dozen packages, and is reported once.
            key, at = (event.kind, event.detail or ""), change.at or datetime.min
            if key not in reported_at or abs(at - reported_at[key]) > ONE_TRANSACTION:
                reported_at[key] = at
                yield event


def _event(change: _Change) -> DatedEvent | None:
    if version := driver_version(change.name, change.new):
        old = driver_version(change.name, change.old)
        if old == version:  # Only the packaging changed.
            return None
        kind = "driver_upgrade"
        title = f"NVIDIA driver {version} installed" + (f" over {old}" if old else "")
    elif version := kernel_release(change.name, change.new, change.arch):
        kind, title = "kernel_upgrade", f"Kernel {version} installed"
    else:
        return None
    return DatedEvent(
        change.line, kind, title, "host", change.at, None, change.clock, version, is_change=True
    )


def _changes(document: Document) -> Iterator[_Change]:
    started = None
    for number, text in document:
        if dpkg := re.match(DPKG, text):
            # An install names the version that left its settings behind, which is not in use.
            old = dpkg[4] if dpkg[2] == "upgrade" else ""
            yield _Change(number, parse_time(dpkg[1]), "host", dpkg[3], dpkg[5], old)
        elif start := re.match(APT_START, text):
            started = parse_time(f"{start[1]} {start[2]}")
        elif listed := APT_LIST.match(text):
            for name, first, second in APT_ITEM.findall(text):
                old, new = ("", first) if listed[1] == "Install" else (first, second)
                yield _Change(number, started, "host", name, new, old)
        elif (dnf := re.match(DNF, text)) and (rpm := RPM.fullmatch(dnf[2])):
            at = utc_time(dnf[1])  # yum.log has no year.
            yield _Change(number, at, "utc", rpm["name"], rpm["version"], arch=rpm["arch"])
