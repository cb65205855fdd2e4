"""`journalctl --list-boots`, as text or JSON, and the reboot records of `last`."""

import re
from collections.abc import Iterator
from datetime import datetime, timedelta
from typing import Annotated, NamedTuple

from ...base.values import parse_time
from ...tables.schema import Row, table
from ...tables.sources import Line
from .. import parser
from ..document import Document


@table("boot_record")
class BootRecord(NamedTuple):
    """One boot in a list of boots. Times are as written."""

    line: Line
    list_kind: Annotated[str, "journal or last"]
    first_wall: Annotated[datetime, "Its start; in the year 2000 if the list gives no year"]
    last_wall: Annotated[datetime | None, "Its last journal entry"] = None
    has_year: Annotated[bool, "The list states years"] = True
    utc_offset_s: Annotated[int | None, "The zone that the list states"] = None
    boots_ago: Annotated[int | None, "0 is the running boot"] = None
    kernel: Annotated[str | None, "Kernel release, perhaps cut short"] = None
    after_crash: Annotated[bool | None, "The boot before it was not shut down"] = None


STAMP = r"\S+ (\d{4}-\d\d-\d\d \d\d:\d\d:\d\d) ([A-Za-z]+|[+-]\d+)"
JOURNAL_BOOT = rf"^ *(-\d{{1,4}}|0) [0-9a-f]{{32}} {STAMP}\W{{1,3}}{STAMP}"
LAST_RECORD = r"^(reboot +system boot|shutdown +system down) +(\S+)"
LAST_STAMP = re.compile(
    r"(?P<iso>\d{4}-\d\d-\d\dT[\d:]{8}[+-][\d:]{4,5})"
    r"|[A-Z][a-z]{2} (?P<day>[A-Z][a-z]{2} +\d\d? \d\d:\d\d)(?P<seconds>:\d\d)?(?P<year> \d{4})?"
)


@parser("boot_list", JOURNAL_BOOT)
def journal_boots(document: Document) -> Iterator[Row]:
    for number, text in document:
        if boot := re.match(JOURNAL_BOOT, text):
            first, last = (parse_time(boot[group], "%Y-%m-%d %H:%M:%S") for group in (2, 4))
            offset = 0 if boot[3] in ("UTC", "GMT") else None
            if first:
                yield BootRecord(number, "journal", first, last, True, offset, -int(boot[1]))


@parser("boot_list", r'"boot_id" ?: ?"[0-9a-f]{32}",\s*"first_entry"')
def journal_boots_json(document: Document) -> Iterator[Row]:
    for boot in (boot for listing in document.json() for boot in listing):
        first, last = (_from_epoch(boot[key].integer) for key in ("first_entry", "last_entry"))
        index = boot["index"].value
        boots_ago = -index if isinstance(index, int) and -10_000 < index <= 0 else None
        if first:
            yield BootRecord(boot.line, "journal", first, last, True, 0, boots_ago)


@parser("boot_list", LAST_RECORD)
def last_reboots(document: Document) -> Iterator[Row]:
    """Newest first. Logins are not read."""
    records = [
        (number, record, text[record.end() :])
        for number, text in document
        if (record := re.match(LAST_RECORD, text))
    ]
    lists_shutdowns = any(record[1].startswith("shutdown") for _, record, _ in records)
    for place, (number, record, rest) in enumerate(records):
        stamp = LAST_STAMP.search(rest)
        start = _last_time(stamp) if stamp else None
        if not (stamp and start and record[1].startswith("reboot")):
            continue
        after_crash = None
        for _, earlier, ending in records[place + 1 : place + 2]:
            # With no shutdown record, `last` shows the boot before as crashed or still running.
            unended = lists_shutdowns or bool(re.search("crash|still running", ending))
            after_crash = earlier[1].startswith("reboot") and unended
        offset = start.utcoffset()
        yield BootRecord(
            number,
            "last",
            start.replace(tzinfo=None),
            has_year=bool(stamp["iso"] or stamp["year"]),
            utc_offset_s=None if offset is None else int(offset.total_seconds()),
            boots_ago=0 if place == 0 else None,
            kernel=record[2] if re.match(r"\d+\.\d+\.\d+(?!\.\d+$)", record[2]) else None,
            after_crash=after_crash,
        )


def _last_time(stamp: re.Match[str]) -> datetime | None:
    if stamp["iso"]:
        return parse_time(stamp["iso"], "%Y-%m-%dT%H:%M:%S%z")
    text = f"{stamp['day']}{stamp['seconds'] or ':00'}{stamp['year'] or ' 2000'}"
    return parse_time(text, "%b %d %H:%M:%S %Y")


def _from_epoch(microseconds: int | None) -> datetime | None:
    if microseconds is None or microseconds > 7e15:
        return None
    return datetime(1970, 1, 1) + timedelta(microseconds=microseconds)
