"""Decide which segments of different logs are the same boot, and put the boots in order."""

import itertools
import math
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from graphlib import CycleError, TopologicalSorter
from typing import Annotated, NamedTuple

from ..store.database import Database
from ..tables.schema import table
from ..tables.timeline import Boot

# A syslog daemon stamps the first lines of a boot some seconds after the journal does.
SLACK_S = 20

SEGMENTS = """
SELECT
    capture_id, source_id, log_number, segment AS number, header_id, boots_ago,
    coalesce(boots_ago = 0 AND header.collected_at IS NOT DISTINCT FROM capture.collected_at, false)
        AS running,
    segment = max(segment) OVER (PARTITION BY capture_id, source_id, log_number) AS ends_its_log,
    -- A header's clock places the running boot, even if its log shows only uptimes.
    CASE WHEN boots_ago = 0 THEN epoch(header.collected_at) END AS now,
    least(first_clock, boot_clock, now - coalesce(header.uptime_s, last_uptime_s)) AS start,
    greatest(last_clock, now) AS "end",
    first_clock IS NOT NULL OR now + header.uptime_s IS NOT NULL AS dated,
    announced OR boot_clock IS NOT NULL OR now + header.uptime_s IS NOT NULL AS knows_start,
    announced, from_driver_load, listed, last_uptime_s
FROM (
    SELECT
        capture_id, source_id, log_number, segment, header_id, boots_ago,
        min(burst.first_clock) AS first_clock,
        greatest(max(burst.last_clock), max(burst.first_clock)) AS last_clock,
        min(burst.first_clock - first_uptime_s) AS boot_clock,
        max(last_uptime_s) AS last_uptime_s,
        bool_or(opens_by_boot) AS announced,
        bool_or(opens_by_load) AS from_driver_load,
        bool_or(listed) AS listed
    FROM segmented_burst AS burst
    GROUP BY capture_id, source_id, log_number, segment, header_id, boots_ago
)
JOIN capture USING (capture_id)
LEFT JOIN (SELECT * RENAME (source_id AS header_id) FROM host_reading) AS header
    USING (capture_id, header_id)
ORDER BY capture_id, source_id, segment
"""
SHARED_MESSAGES = "FROM shared_message WHERE shows_same_boot IS NOT NULL"

SegmentKey = tuple[int, int]
Log = tuple[int, int]  # A source, and which of the logs that it joins.


@table("segment_boot", temporary=True)
class SegmentBoot(NamedTuple):
    """The boot of one segment of a log."""

    segment: Annotated[int, "Segment number within the source"]
    boot: Annotated[int, "Boot number"]


@dataclass(frozen=True)
class Segment:
    """The part of one log that lies between two signs of a reboot. Times are epoch seconds."""

    capture_id: int
    source_id: int
    log_number: int
    number: int
    header_id: int | None
    boots_ago: int | None  # Counted back from the capture time in the source's header.
    running: bool
    ends_its_log: bool
    now: float | None
    start: float | None
    end: float | None
    dated: bool  # Its start and end do not rest on uptimes alone.
    knows_start: bool
    announced: bool  # A sign of a boot opens it.
    from_driver_load: bool
    listed: bool  # It is an entry in a list of boots.
    last_uptime_s: float | None

    @property
    def key(self) -> SegmentKey:
        return self.source_id, self.number

    @property
    def log(self) -> Log:
        return self.source_id, self.log_number


@dataclass
class _Run:
    """One run of the kernel (a boot), as the segments matched to it so far."""

    segments: list[Segment] = field(default_factory=list)
    boots_ago: dict[int | None, int] = field(default_factory=dict)  # By header.
    logs: set[Log] = field(default_factory=set)
    start: float = math.inf
    end: float = -math.inf

    def add(self, segment: Segment) -> None:
        self.segments.append(segment)
        self.logs.add(segment.log)
        if segment.boots_ago is not None:
            self.boots_ago[segment.header_id] = segment.boots_ago
        if segment.end is not None:
            self.start = min(self.start, segment.end if segment.start is None else segment.start)
            self.end = max(self.end, segment.end)

    @property
    def placed(self) -> bool:
        return self.start < math.inf or bool(self.boots_ago)

    @property
    def running(self) -> bool:
        return any(segment.running for segment in self.segments)

    def is_named_by(self, segment: Segment) -> bool:
        return segment.boots_ago is not None and segment.header_id in self.boots_ago

    def admits(self, segment: Segment) -> bool:
        if self.is_named_by(segment):
            return self.boots_ago[segment.header_id] == segment.boots_ago
        # A driver may be reloaded within a boot, but a log never returns to an earlier boot.
        return segment.from_driver_load or segment.log not in self.logs

    def overlap_s(self, segment: Segment) -> float:
        if segment.start is None or segment.end is None:
            return -math.inf
        return min(self.end, segment.end) - max(self.start, segment.start)

    def fit(self, segment: Segment) -> tuple[float, float]:
        """A boot whose clock was set may span others, so the nearer start breaks a tie."""
        return round(self.overlap_s(segment) / SLACK_S), -abs(self.start - (segment.start or 0))


class _SharedMessages:
    """The messages that two segments share. A key is an undated segment, then any other."""

    def __init__(self) -> None:
        self.same_boot: Counter[tuple[SegmentKey, SegmentKey]] = Counter()
        self.alike: set[tuple[SegmentKey, SegmentKey]] = set()

    def count(self, segment: Segment, run: _Run) -> int:
        return sum(self.same_boot[segment.key, other.key] for other in run.segments)

    def continues_into(self, segment: Segment, run: _Run) -> bool:
        """Whether a log ends in a boot that is known only from a ring buffer's uptimes."""
        if not segment.ends_its_log or not run.boots_ago or any(s.dated for s in run.segments):
            return False
        # A buffer that has wrapped may share no line with the log.
        return any(not s.announced or (s.key, segment.key) in self.alike for s in run.segments)


def assign_boots(database: Database) -> None:
    shared: defaultdict[int, _SharedMessages] = defaultdict(_SharedMessages)
    for row in database.query(SHARED_MESSAGES):
        pair = (row["source_id"], row["segment"]), (row["other_source_id"], row["other_segment"])
        shared[row["capture_id"]].same_boot[pair] += row["shows_same_boot"]
        shared[row["capture_id"]].alike.add(pair)
    segments = (Segment(**row) for row in database.query(SEGMENTS))
    for capture_id, group in itertools.groupby(segments, lambda segment: segment.capture_id):
        for boot, run in _in_order(_runs(list(group), shared[capture_id])):
            database.add((capture_id,), [boot])
            for segment in run.segments:
                database.add(
                    (capture_id, segment.source_id), [SegmentBoot(segment.number, boot.boot)]
                )
    database.flush()


def _runs(segments: list[Segment], shared: _SharedMessages) -> list[_Run]:
    runs: list[_Run] = []
    # Most segments can join only a run that their log lacks, and a log may hold thousands.
    lacking: dict[Log, dict[int, _Run]] = {segment.log: {} for segment in segments}
    for segment in sorted(segments, key=_most_certain_first):
        may_join_any = segment.from_driver_load or segment.boots_ago is not None
        tried = runs if may_join_any else lacking[segment.log].values()
        admitting = [run for run in tried if run.admits(segment)]
        if not (run := _run_of(segment, admitting, runs, shared)):
            runs.append(run := _Run())
            for others in lacking.values():
                others[id(run)] = run
        run.add(segment)
        lacking[segment.log].pop(id(run), None)
    return runs


def _most_certain_first(segment: Segment) -> tuple[bool, bool, float, SegmentKey]:
    return segment.boots_ago is None, not segment.dated, segment.start or 0, segment.key


def _run_of(
    segment: Segment, admitting: list[_Run], runs: list[_Run], shared: _SharedMessages
) -> _Run | None:
    if named := [run for run in admitting if run.is_named_by(segment)]:
        return named[0]
    if segment.start is None:
        sharing = [run for run in admitting if shared.count(segment, run)]
        fitting = sorted(sharing, key=lambda run: (shared.count(segment, run), run.start))
    else:
        fitting = [run for run in admitting if run.overlap_s(segment) > -SLACK_S]
        fitting.sort(key=lambda run: run.fit(segment))
    if not fitting and segment.start is not None and segment.boots_ago is None:
        fitting = [run for run in admitting if shared.continues_into(segment, run)]
        if not (fitting or segment.knows_start or segment.from_driver_load):
            # With no sign of a reboot, a log continues the boot before it: it may be rotated.
            earlier = [run for run in runs if run.start <= segment.start]
            before = max(earlier, key=lambda run: run.start, default=None)
            fitting = [before] if before and before.admits(segment) else []
    if not fitting and segment.start is None and segment.ends_its_log:
        fitting = [run for run in admitting if _may_be_its_ring_buffer(segment, run, runs)]
    return fitting[-1] if fitting else None


def _may_be_its_ring_buffer(segment: Segment, run: _Run, runs: list[_Run]) -> bool:
    """Whether undated lines fit the last boot in a list, when no other log covers that boot."""
    return (
        all(other.listed and other.ends_its_log for other in run.segments)
        and run.start == max(other.start for other in runs)
        and segment.last_uptime_s is not None
        and segment.last_uptime_s <= run.end - run.start + SLACK_S
    )


def _as_logged(by_clock: list[_Run]) -> list[_Run]:
    """A boot may start with a wrong clock. Its number, or its place in a log, is surer."""
    ranks: defaultdict[object, list[tuple[int, int]]] = defaultdict(list)
    for index, run in enumerate(by_clock):
        for segment in run.segments:
            if segment.dated and not segment.listed:
                ranks[segment.log].append((segment.number, index))
        for header_id, boots_ago in run.boots_ago.items():
            ranks[header_id].append((-boots_ago, index))
    sorter = TopologicalSorter[int](dict.fromkeys(range(len(by_clock)), ()))
    for ranked in ranks.values():
        for (_, earlier), (_, later) in itertools.pairwise(sorted(ranked)):
            if earlier != later:
                sorter.add(later, earlier)
    try:
        sorter.prepare()
    except CycleError:  # The logs contradict each other.
        return by_clock
    ordered: list[_Run] = []
    ready: list[int] = []
    while sorter.is_active():
        ready = sorted([*ready, *sorter.get_ready()], reverse=True)
        ordered.append(by_clock[ready[-1]])
        sorter.done(ready.pop())
    return ordered


def _in_order(runs: list[_Run]) -> Iterator[tuple[Boot, _Run]]:
    bundles = {s.header_id for run in runs for s in run.segments if s.running} - {None}

    def may_be_running(run: _Run) -> bool:
        # Beside a bundle's own ring buffer, another is a crash dump or a copy from an old boot.
        is_saved = any(segment.header_id in bundles for segment in run.segments)
        return all(segment.ends_its_log for segment in run.segments) and not is_saved

    def age(run: _Run) -> tuple[bool, float, SegmentKey]:
        start = run.start if run.start < math.inf or may_be_running(run) else -math.inf
        return run.running, start, run.segments[0].key

    ordered = _as_logged(sorted(runs, key=age))
    newest = next((run for run in reversed(ordered) if run.placed), None)
    for number, run in enumerate(ordered, 1):
        is_newest = run is newest and not any(run.boots_ago.values())
        from_load = all(s.from_driver_load and not s.knows_start for s in run.segments)
        latest = is_newest if run.placed else may_be_running(run)
        dated = any(segment.dated for segment in run.segments)
        knows_start = any(segment.dated and segment.knows_start for segment in run.segments)
        reload = from_load and not run.boots_ago
        yield (
            Boot(number, latest, run.placed, reload, run.start if dated else None, knows_start),
            run,
        )
