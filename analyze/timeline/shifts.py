"""Set a log's clock by the lines that it shares with a log whose clock is surer."""

import itertools
from collections import defaultdict
from typing import NamedTuple

from ..store.database import Database

ZONE_STEP_S = 900
WIDEST_ZONE_S = 14 * 3600
STAMP_SLACK_S = 2
HARMLESS_DRIFT_S = 30

# Join only the first and last few bursts of each message, or a storm would take quadratic time.
SHARED_LINES = """
WITH logged AS (
    SELECT
        capture_id, source_id, header_id, message, pid, first_clock, wall_basis,
        CASE WHEN computed THEN 2 WHEN utc_offset_s IS NULL THEN 1 ELSE 0 END AS doubt,
        zone IS NOT NULL OR capture_id IN (SELECT capture_id FROM zone_given) AS knows_zone
    FROM dated_burst
    WHERE rowid IN (
        SELECT unnest(arg_min(rowid, line, 3) || arg_max(rowid, line, 3))
        FROM dated_burst
        WHERE role = 'event' AND wall_basis <> 'unknown'
        GROUP BY capture_id, source_id, message)
)
SELECT
    capture_id, own.source_id, own.doubt = 2 AS computed, own.knows_zone, own.first_clock AS clock,
    own.first_clock - other.first_clock AS shift_s,
    coalesce(own.pid > 0 OR own.header_id = other.header_id, false) AS distinctive
FROM logged AS own
JOIN logged AS other USING (capture_id, message)
WHERE other.doubt < own.doubt AND abs(shift_s) <= 86400
ORDER BY capture_id, own.source_id, shift_s, clock
"""
APPLY = """
UPDATE dated_burst
SET first_clock = first_clock - $shift, last_clock = last_clock - $shift,
    applied_offset_s = applied_offset_s + $shift,
    wall_basis = if(wall_basis = 'unknown', wall_basis, 'anchored')
WHERE capture_id = $capture AND source_id = $source AND (computed OR utc_offset_s IS NULL)
"""

Shifts = dict[tuple[int, int], float]  # By capture and source.


class _Pair(NamedTuple):
    capture_id: int
    source_id: int
    computed: bool
    knows_zone: bool
    clock: float
    shift_s: float
    distinctive: bool  # The line names a process, or both logs come from one bundle.


def align_logs(database: Database) -> Shifts:
    shifts: Shifts = {}
    pairs = _shared_lines(database)
    for computed in (False, True):  # A log with no zone is set first; dmesg may then be set by it.
        pairs = _shared_lines(database) if shifts else pairs
        own = (pair for pair in pairs if pair.computed == computed)
        for key, shared in itertools.groupby(own, lambda p: (p.capture_id, p.source_id)):
            if shift := _shift(list(shared)):
                shifts[key] = shift
                database.query(APPLY, {"shift": shift, "capture": key[0], "source": key[1]})
    return shifts


def _shared_lines(database: Database) -> list[_Pair]:
    return [_Pair(**row) for row in database.query(SHARED_LINES)]


def _shift(pairs: list[_Pair]) -> float | None:
    if any(abs(pair.shift_s) <= HARMLESS_DRIFT_S for pair in pairs):
        return None
    agreeing = defaultdict(list)
    for pair in pairs:
        agreeing[round(pair.shift_s / 10)].append(pair)
    proven = [group for group in agreeing.values() if _is_zone(group[0]) or _is_drift(group)]
    if not proven:
        return None
    best = max(proven, key=lambda group: (len(group), -abs(group[0].shift_s)))[0]
    return round(best.shift_s / ZONE_STEP_S) * ZONE_STEP_S if _is_zone(best) else best.shift_s


def _is_zone(pair: _Pair) -> bool:
    beside_step = abs(pair.shift_s - round(pair.shift_s / ZONE_STEP_S) * ZONE_STEP_S)
    fits = beside_step <= STAMP_SLACK_S and abs(pair.shift_s) <= WIDEST_ZONE_S
    return fits and not pair.knows_zone


def _is_drift(group: list[_Pair]) -> bool:
    """One shared line could be the same fault again, so it takes more to move a clock freely."""
    apart_s = max(pair.clock for pair in group) - min(pair.clock for pair in group)
    return group[0].computed and (apart_s > 60 or any(pair.distinctive for pair in group))
