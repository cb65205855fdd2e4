"""Times as programs and spreadsheets write them, read a column at a time."""

import contextlib
import re
from datetime import date
from functools import lru_cache
from typing import NamedTuple

import pyarrow as pa
import pyarrow.compute as pc

TIME = (
    r"(?i)^(?P<day>.{6,40}?)(?:(?:T|_|,? +(?:at +)?)(?P<hour>[01]?\d|2[0-4]):(?P<minute>[0-5]\d)"
    r"(?::(?P<second>(?:[0-5]\d|60)(?:[.,]\d{1,9})?))?[ \x{202f}]*(?P<half>[ap]\.?m\.?)?"
    r" *(?P<zone>Z|UTC|GMT|(?:UTC|GMT)?[+-]\d\d?(?::?[0-5]\d)?)?(?: UTC)?)?$"
)
# Seconds or milliseconds since 1970, and a spreadsheet's days since 30 December 1899.
COUNTS = (
    (r"^[1-4]\d{9}(?:[.,]\d{1,9})?$", 1.0, 0, 0),
    (r"^[1-4]\d{12}$", 0.001, 0, 0),
    (r"^[3-7]\d{4}(?:[.,]\d{1,15})?$", 86400.0, -25569 * 86400, None),
)
MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
WEEKDAY = re.compile(r"^(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*\.?,? ")
EPOCH = date(1970, 1, 1)


class Times(NamedTuple):
    wall: pa.Array  # NULL where it is no time. A date that fits either order is read day first.
    offset_s: pa.Array
    fits: pa.Array  # day-first, month-first or either; NULL where its form has one order only.


def read_times(texts: pa.Array) -> Times:
    parts = pc.extract_regex(texts, TIME)
    days = pc.struct_field(parts, "day").dictionary_encode()
    readings = [_day(text) for text in days.dictionary.to_pylist()]
    seconds = pa.array([start for start, _ in readings], pa.float64()).take(days.indices)
    fits = pa.array([order for _, order in readings], pa.string()).take(days.indices)
    hour, minute, second = (_numbers(parts.field(name)) for name in ("hour", "minute", "second"))
    half = pc.utf8_lower(parts.field("half"))
    hour = pc.if_else(pc.and_(pc.not_equal(half, ""), pc.equal(hour, 12)), 0.0, hour)
    afternoon = pc.and_(pc.starts_with(half, "p"), pc.less(hour, 12))
    hour = pc.if_else(afternoon, pc.add(hour, 12), hour)
    for amount, scale in ((hour, 3600), (minute, 60), (second, 1)):
        seconds = pc.add(seconds, pc.multiply(amount, scale))
    zones = pc.struct_field(parts, "zone").dictionary_encode()
    offsets = pa.array(map(_offset, zones.dictionary.to_pylist()), pa.int64()).take(zones.indices)
    for pattern, unit, origin, offset in COUNTS if seconds.null_count else ():
        matched = pc.match_substring_regex(texts, pattern)
        counted = pc.add(pc.multiply(_numbers(pc.if_else(matched, texts, "")), unit), origin)
        # A fraction of a day is never exact, and may fall just short of the hour.
        seconds = pc.if_else(matched, pc.round(counted, 0 if offset is None else 6), seconds)
        offsets = pc.if_else(matched, pa.scalar(offset, pa.int64()), offsets)
    micros = pc.round(pc.multiply(seconds, 1e6)).cast(pa.int64())
    return Times(micros.cast(pa.timestamp("us")), offsets, fits)


def _numbers(texts: pa.Array) -> pa.Array:
    filled = pc.if_else(pc.equal(texts, ""), "0", texts)
    return pc.replace_substring(filled, ",", ".").cast(pa.float64())


def _offset(zone: str) -> int | None:
    if match := re.search(r"([+-])(\d\d?):?(\d\d)?$", zone):
        return int(f"{match[1]}1") * (int(match[2]) * 3600 + int(match[3] or 0) * 60)
    return 0 if zone else None


@lru_cache(maxsize=4096)
def _day(text: str) -> tuple[int | None, str | None]:
    """The day's start in epoch seconds, and the order of day and month that it fits."""
    text = WEEKDAY.sub("", text.lower())
    text = re.sub(r"(?<=\d)(?:st|nd|rd|th)\b|[年月日]", " ", text)
    parts = re.split(r"[-/., ]+", text.strip("., "))
    if re.fullmatch(r"[0-9]{8}", text):
        parts = [text[:4], text[4:6], text[6:]]
    if len(parts) != 3:
        return None, None
    first, second, last = parts
    if len(first) == 4 and first.isdigit():
        return _start(first, second, last), None
    if first.isalpha():
        return _start(last, first, second), None
    day_first = _start(last, second, first)
    if second.isalpha() or "." in text:  # No locale writes the month first with dots.
        return day_first, None
    month_first = _start(last, first, second)
    if day_first == month_first:
        return day_first, None
    if day_first is None:
        return month_first, "month-first"
    return day_first, "day-first" if month_first is None else "either"


def _start(year: str, month: str, day: str) -> int | None:
    with contextlib.suppress(ValueError, OverflowError):
        number = MONTHS.index(month[:3]) + 1 if month.isalpha() else int(month)
        found = date(int(year) + 2000 * (len(year) == 2), number, int(day))
        if 1971 <= found.year <= 2200:
            return (found - EPOCH).days * 86400
    return None
