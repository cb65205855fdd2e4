"""The window of the ledgers, from `--since` and `--until`."""

from datetime import UTC, datetime
from typing import NamedTuple

from ..base.errors import InquestError
from ..base.settings import Settings
from ..base.values import parse_time
from ..store.database import Database, Record


class Window(NamedTuple):
    since: datetime | None
    until: datetime | None

    def in_seconds(self, database: Database, capture: Record) -> list[float | None]:
        """A time with no zone is the host's."""
        since, until = (_seconds(database, time, capture) if time else None for time in self)
        if since is not None and until is not None and since >= until:
            raise InquestError(f"--since ({self.since}) must be before --until ({self.until})")
        return [since, until]


def read_windows(settings: Settings) -> list[Window]:
    """A window for each group of inputs. The last also serves any further groups."""
    return [
        Window(_time("--since", since), _time("--until", until))
        for since, until in settings.windows or [(None, None)]
    ]


def _time(option: str, text: str | None) -> datetime | None:
    if text is None:
        return None
    time = parse_time(text.strip().upper().replace(" UTC", "Z"))
    if time is None or time.year < 1971:
        raise InquestError(
            f"{option}: {text!r} is not a time such as 2026-03-02 or 2026-03-02T08:00:00Z"
        )
    return time


def _seconds(database: Database, time: datetime, capture: Record) -> float:
    if time.tzinfo:
        return time.astimezone(UTC).timestamp()
    (row,) = database.query(
        "SELECT local_epoch($wall, zone, utc_offset_s) AS seconds "
        "FROM capture WHERE capture_id = $capture",
        {"wall": time, "capture": capture["capture_id"]},
    )
    return float(row["seconds"])
