"""`timedatectl`, its `show` form, and `chronyc tracking`."""

import re
from collections.abc import Iterator
from datetime import datetime
from typing import Annotated, NamedTuple

from ...base.values import Converter, Fields, flag, number, utc_time
from ...tables.schema import Row, table
from ...tables.sources import Line, Lines
from .. import parser
from ..document import Document


@table("time_status")
class TimeStatus(NamedTuple):
    """The host's clock at capture."""

    line: Line
    lines: Lines
    now: Annotated[datetime | None, "The time that it showed, UTC"] = None
    zone: Annotated[str | None, "Zone name, such as Europe/Berlin"] = None
    utc_offset_s: Annotated[int | None, "The zone's offset at that time"] = None
    synchronized: Annotated[bool | None, "It follows a time server"] = None
    error_s: Annotated[float | None, "Its distance from the server's time"] = None


def _offset(text: str | None) -> int | None:
    return int(f"{text[0]}1") * (int(text[1:3]) * 3600 + int(text[3:]) * 60) if text else None


FIELDS: tuple[tuple[str, str, Converter], ...] = (
    ("now", r"Universal time: \S+ (\S+ \S+) UTC", lambda text: utc_time(f"{text}Z")),
    ("zone", r"Time ?zone(?:: |=)([\w/+-]{3,60})(?: |$)", str),
    ("utc_offset_s", r"Time ?zone: \S+ \(\S+, ([+-]\d{4})\)", _offset),
    ("synchronized", r"(?:(?:NTP|System clock) synchronized: |NTPSynchronized=)(\w+)", flag),
    ("synchronized", r"Leap status +: (\w+)", lambda text: text != "Not"),
    ("error_s", r"System time +: ([\d.]+) seconds", number),
)
SIGNATURE = (
    r"^\s*((NTP|System clock) synchronized: |Universal time: |NTPSynchronized=|Leap status +: )"
)


@parser("time_status", SIGNATURE)
def status(document: Document) -> Iterator[Row]:
    fields = Fields()
    for line, text in document:
        for column, pattern, convert in FIELDS:
            if match := re.match(pattern, text.strip()):
                fields.set(column, convert(match[1]), line)
    if fields.values:
        yield TimeStatus(min(fields.lines.values()), fields.lines, **fields.values)
