"""Read the values that tools print. Anything unknown is None, never zero."""

import re
from collections.abc import Callable
from datetime import UTC, datetime
from typing import Any

LARGEST_COUNT = 2**62  # Anything larger is a tool's marker for "no value".

PCI_ADDRESS = r"(?:([0-9a-fA-F]{4,8}):)?([0-9a-fA-F]{2}:[0-9a-fA-F]{2})(?:\.([0-7]))?"
NO_VALUE = re.compile(r"\[?(N/A|Not Supported)\]?", re.IGNORECASE)
PLACEHOLDER = re.compile(
    r"\[.*\]|<.*>|N/A|[-0x*?. ]*|GPU-[-0x]*|.*(redacted|hidden|unknown|deprecated|permissions).*",
    re.IGNORECASE,
)
FLAGS = {
    **dict.fromkeys(("yes", "true", "active", "enabled", "1"), True),
    **dict.fromkeys(("no", "false", "not active", "disabled", "0"), False),
}


def integer(text: str | None) -> int | None:
    """The whole number at the start, in hex or with any locale's digit groups."""
    text = (text or "").strip()
    if not text[:1].isdigit():
        return None
    if len(text) < 20 and text.isdecimal():
        value = int(text)
    elif match := re.match(r"0x[0-9a-fA-F]{1,16}\b", text):
        value = int(match[0], 16)
    elif match := re.match(r"\d{1,3}(?:[,.'\u2019\u202f ]\d{3}){1,6}(?!\d)|\d{1,20}", text):
        value = int(re.sub(r"\D", "", match[0]))
    else:
        return None
    return value if value < LARGEST_COUNT else None


def number(text: str | None) -> float | None:
    match = re.match(r"-?\d{1,15}(?:[.,]\d+)?", (text or "").strip())
    return float(match[0].replace(",", ".")) if match else None


def flag(text: str | None) -> bool | None:
    return FLAGS.get((text or "").strip().lower())


def name(text: str | None) -> str | None:
    """A name, serial or version, unless it is masked or a stand-in for none."""
    text = (text or "").strip()
    return None if PLACEHOLDER.fullmatch(text) else text[:200]


def pci_address(text: str | None) -> str | None:
    """Any tool's spelling as `0000:9b:00.0`."""
    match = re.fullmatch(PCI_ADDRESS, (text or "").strip())
    if match is None:
        return None
    return f"{int(match[1] or '0', 16):04x}:{match[2].lower()}.{match[3] or 0}"


def plausible(time: datetime) -> datetime | None:
    """None for a corrupt year, which would overflow later arithmetic."""
    return time if 1970 <= time.year <= 2200 else None


def parse_time(text: str, form: str | None = None) -> datetime | None:
    """ISO 8601, or a `strptime` form. A zone is kept if the text has one."""
    try:
        return plausible(datetime.strptime(text, form) if form else datetime.fromisoformat(text))
    except ValueError:
        return None


def as_utc(time: datetime) -> datetime:
    """In UTC and with no zone, as the tables hold times. One that has no zone stays as it is."""
    return time.astimezone(UTC).replace(tzinfo=None) if time.tzinfo else time


def utc_time(text: str | None) -> datetime | None:
    """An RFC 3339 time."""
    try:
        time = datetime.fromisoformat(text or "")
        return plausible(as_utc(time)) if time.tzinfo else None
    except (ValueError, OverflowError):
        return None


class Fields:
    """The values of one row, gathered with the line that each came from."""

    def __init__(self) -> None:
        self.values: dict[str, Any] = {}
        self.lines: dict[str, int] = {}

    def set(self, column: str, value: object, line: int) -> None:
        """The first value for a column stands."""
        if value is not None and column not in self.values:
            self.values[column], self.lines[column] = value, line

    def add(self, column: str, count: int | None, line: int) -> None:
        """Sum counts that a tool prints apart, and cite the first that is not zero."""
        if count is not None:
            if not self.values.get(column):
                self.lines[column] = line
            self.values[column] = min(self.values.get(column, 0) + count, LARGEST_COUNT)


Converter = Callable[[str | None], object]
