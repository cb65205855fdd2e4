"""The host's zone and the time of capture, where the operator or the evidence gives them."""

import re
from typing import NamedTuple

import duckdb

from ..base.errors import InquestError
from ..base.settings import Settings
from ..base.values import as_utc, parse_time
from ..store.database import Database
from ..tables.schema import CAPTURE_KEY, table

OFFSET = re.compile(r"(?:UTC|GMT)?([+-])(\d\d?):?([0-5]\d)?")
ZONE_OFFSET = """
UPDATE capture
SET utc_offset_s = (epoch(timezone(zone, timezone('UTC', at_time))) - epoch(at_time))::BIGINT
FROM (
    SELECT capture_id AS id, coalesce(
        collected_at,
        (SELECT max(last_wall) FROM log_burst WHERE capture_id = own.capture_id AND has_year),
        (SELECT max(local_time) FROM gpu_reading WHERE capture_id = own.capture_id)) AS at_time
    FROM capture AS own
)
WHERE capture_id = id AND zone IS NOT NULL AND at_time IS NOT NULL
"""


@table("zone_given", CAPTURE_KEY, temporary=True)
class ZoneGiven(NamedTuple):
    """The captures whose zone the operator stated."""


def settle_clock(database: Database, settings: Settings) -> None:
    execute = database.connection.execute
    if settings.zone:
        zone, offset_s = parse_zone(database, settings.zone)
        execute("UPDATE capture SET zone = ?, utc_offset_s = ?", [zone, offset_s])
        execute("INSERT INTO zone_given SELECT capture_id FROM capture")
    for row in database.query("SELECT DISTINCT zone FROM capture WHERE zone IS NOT NULL"):
        if not _is_zone(database, row["zone"]):
            execute("UPDATE capture SET zone = NULL WHERE zone = ?", [row["zone"]])
    if settings.captured_at:
        _set_time_of_capture(database, settings.captured_at)
    if database.query("FROM capture WHERE zone IS NOT NULL LIMIT 1"):
        execute(ZONE_OFFSET)


def parse_zone(database: Database, text: str) -> tuple[str | None, int | None]:
    if (offset := OFFSET.fullmatch(text)) and int(offset[2]) <= 14:
        return None, int(f"{offset[1]}1") * (int(offset[2]) * 3600 + int(offset[3] or 0) * 60)
    # Abbreviations are refused: CST is in both China and Chicago.
    if ("/" in text or text.upper() in ("UTC", "GMT")) and _is_zone(database, text):
        return text, None
    raise InquestError(f"--tz: {text!r} is not a zone such as Europe/Berlin, UTC or +05:30")


def _is_zone(database: Database, name: str) -> bool:
    try:
        database.query("SELECT epoch(timezone($zone, TIMESTAMP '2020-01-01'))", {"zone": name})
    except duckdb.Error:
        return False
    return True


def _set_time_of_capture(database: Database, text: str) -> None:
    """A time with no zone is the host's local time, as its logs are."""
    time = parse_time(text)
    if time is None or time.year < 1971:
        raise InquestError(
            f"--captured-at: {text!r} is not a time such as 2026-03-02 or 2026-03-02T09:14:00Z"
        )
    if time.tzinfo:
        value, time = "$time", as_utc(time)
    else:
        value = """CASE WHEN zone IS NULL THEN $time - to_seconds(coalesce(utc_offset_s, 0))
            ELSE timezone('UTC', timezone(zone, $time)) END"""
    database.connection.execute(f"UPDATE capture SET collected_at = {value}", {"time": time})
