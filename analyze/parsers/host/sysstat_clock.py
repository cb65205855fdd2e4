"""The time of each row of iostat -t, vmstat -t and sar."""

import re
from datetime import date, datetime, time, timedelta

DATE = r"(\d{4}|\d\d?)([-/.])(\d\d?)[-/.](\d{4}|\d\d?)"
TIME = r"(\d\d)[:.時](\d\d)[:.分](\d\d)秒?(?: ([AP])M)?"
BANNER = re.compile(rf"Linux \S+ \(\S*\)\s+{DATE}\s")
STAMP = re.compile(rf"(?:^| ){DATE}[ T]{TIME}(?:[+-]\d{{4}})?$")
ROW_TIME = re.compile(rf"{TIME}\s")


class Clock:
    """The time of the latest line read. sar dates only its banner, and each table restarts."""

    def __init__(self) -> None:
        self.now: datetime | None = None
        self._day: date | None = None
        self._start: datetime | None = None

    def read(self, text: str) -> None:
        text = text.strip()
        try:
            if banner := BANNER.match(text):
                self.now = self._start = self._day = None
                self._day = _date(*banner.groups())
            elif stamp := STAMP.search(text[-40:]):
                day, clock = _date(*stamp.groups()[:4]), _time(*stamp.groups()[4:])
                self.now = datetime.combine(day, clock)
            elif self._day and (row := ROW_TIME.match(text)):
                now = datetime.combine(self._day, _time(*row.groups()))
                self._start = self._start or now
                self.now = now + timedelta(days=now < self._start)
        except (ValueError, OverflowError):
            self.now = None


def _date(first: str, separator: str, second: str, third: str) -> date:
    if len(first) == 4:
        return date(int(first), int(second), int(third))
    year = int(third) + 2000 * (len(third) < 4)
    # Slashes mean month first, as in the C locale, unless that cannot be.
    if separator == "/" and int(first) <= 12:
        return date(year, int(first), int(second))
    return date(year, int(second), int(first))


def _time(hour: str, minute: str, second: str, half: str | None) -> time:
    hours = int(hour) % 12 + 12 * (half == "P") if half else int(hour)
    return time(hours, int(minute), int(second))
