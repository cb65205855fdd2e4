"""Load each group of inputs, and give every host in it a capture of its own."""

import itertools
import os
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import pyarrow as pa

from ..base.settings import Settings
from ..inputs.containers import Walker
from ..inputs.limits import Budget, Limits
from ..parsers import Parser
from ..store.database import Database
from ..tables.schema import SOURCE_KEY, TABLES
from ..tables.sources import CaptureOrigin, JobSource
from .file_reader import FileReader
from .foreign_quotes import set_aside_foreign_quotes
from .host_groups import HostGroup, host_groups, path_words, with_facts_placed
from .job_group import printing_hosts, with_job_apart, with_job_beside
from .named_files import name_by_paths
from .pasted_logs import cite_joined_lines
from .quotations import Quotations
from .source_list import SourceList
from .source_reader import SourceReader

NAMED_PODS = """
SELECT capture_id, name, min(node) AS node FROM k8s_pod
WHERE node <> '' AND name IN (SELECT unnest($names::VARCHAR[]))
GROUP BY ALL
"""
PRINTED_HOSTS = "SELECT DISTINCT host FROM rank_line WHERE capture_id = $id AND host IS NOT NULL"
# For each part that the operator's facts name, the sources that show it.
NAMED_PARTS = """
SELECT fact.source_id AS facts_id, part, list(DISTINCT seen.source_id) AS source_ids
FROM operator_fact AS fact
JOIN (
    SELECT DISTINCT capture_id, source_id, lower(unnest([uuid, serial, address])) AS name
    FROM gpu_sighting
    UNION
    SELECT DISTINCT capture_id, source_id, lower(unnest([address, detail])) FROM log_burst
) AS seen ON seen.capture_id = fact.capture_id AND name = lower(part)
WHERE fact.capture_id = $id
GROUP BY ALL
"""
# Move samples and quoted lines to their host's source: they load before the labels show the host.
MOVE_SERIES = """
INSERT INTO source_line
SELECT quoted.* REPLACE (new_id AS source_id)
FROM source_line AS quoted
JOIN (
    SELECT DISTINCT
        moved.capture_id, moved.source_id, new_id,
        unnest([line] || coalesce(map_values(lines), [])) AS line
    FROM moved
    JOIN metric_series AS series ON (series.capture_id, series.source_id, series.series_id)
        = (moved.capture_id, new_id, moved.series_id)
) USING (capture_id, source_id, line);
UPDATE metric_sample SET source_id = new_id FROM moved
WHERE (metric_sample.capture_id, metric_sample.source_id, metric_sample.series_id)
    = (moved.capture_id, moved.source_id, moved.series_id);
"""
MOVE_ROWS = """
INSERT INTO {table}
SELECT {table}.* REPLACE (home_id AS capture_id)
FROM {table} JOIN home USING (capture_id, source_id)
WHERE home_id <> capture_id;
DELETE FROM {table} USING (
    SELECT capture_id, source_id FROM home GROUP BY ALL HAVING bool_and(home_id <> capture_id)
) AS gone
WHERE ({table}.capture_id, {table}.source_id) = (gone.capture_id, gone.source_id);
"""
QUOTE_RANK_LINES = """
INSERT INTO source_line BY NAME
SELECT capture_id, source_id, line, text
FROM rank_line ANTI JOIN source_line USING (capture_id, source_id, line)
WHERE kind NOT IN ('call', 'progress', 'world', 'summary_time', 'summary_host')
"""
# A temporary table hides the real one. Its rows have the ids from before the split by host.
SET_LATE_LINES_APART = """
CREATE TEMPORARY TABLE source_line AS
SELECT input_id AS capture_id, source_id, line, text, NULL::VARCHAR AS pointer, capture_id AS home_id
FROM late_line JOIN capture_origin USING (capture_id)
"""  # noqa: E501
PUT_LATE_LINES_BACK = """
UPDATE memory.source_line AS real SET text = late.text, pointer = late.pointer
FROM temp.source_line AS late
WHERE (real.capture_id, real.source_id, real.line) = (home_id, late.source_id, late.line);
DROP TABLE temp.source_line
"""


@dataclass(frozen=True)
class Loaded:
    input_id: int
    sources: SourceList
    quotations: Quotations
    moved_series: list[tuple[int, int, int]]


def read_inputs(
    database: Database,
    captures: Sequence[Sequence[Path]],
    settings: Settings,
    site_parsers: Sequence[Parser],
) -> list[Loaded]:
    limits = Limits.parse(settings.limits)
    return [
        _load(database, input_id, inputs, settings, limits, site_parsers)
        for input_id, inputs in enumerate(captures, 1)
    ]


def part_by_host(database: Database, loaded: list[Loaded], is_one_job: bool = False) -> None:
    """Each group's first host keeps the group's id. Further hosts get ids after the last group."""
    database.flush()
    _move_series(database, loaded)
    database.query(QUOTE_RANK_LINES)
    _cite_as_written(database, loaded)
    nodes_by_pod: defaultdict[int, dict[str, str]] = defaultdict(dict)
    paths = {entry.source.path for one in loaded for entry in one.sources.entries}
    # A pod's name is ASCII, and a path need not even be valid text.
    names = sorted({word for path in paths for word in path_words(path) if word.isascii()})
    for pod in database.query(NAMED_PODS, {"names": names}):
        nodes_by_pod[pod["capture_id"]][pod["name"]] = pod["node"]
    further_ids = itertools.count(len(loaded) + 1)
    homes = []
    for one in loaded:
        if is_one_job:
            printed = database.query(PRINTED_HOSTS, {"id": one.input_id})
            name_by_paths(one.sources, [row["host"] for row in printed])
        groups = host_groups(one.sources, nodes_by_pod[one.input_id])
        if groups[1:]:
            groups = with_facts_placed(groups, database.query(NAMED_PARTS, {"id": one.input_id}))
        printers = printing_hosts(groups, one.sources)
        groups = (with_job_apart if is_one_job else with_job_beside)(groups, one.sources)
        for group, capture_id in zip(
            groups, itertools.chain([one.input_id], further_ids), strict=False
        ):
            set_aside_foreign_quotes(database, one.input_id, one.sources, group)
            _add_capture(database, capture_id, one, group)
            for source_id in printers.keys() & group.source_ids if group.is_job else ():
                database.add((capture_id, source_id), [JobSource(printers[source_id])])
            if groups[1:]:
                homes += [(one.input_id, source_id, capture_id) for source_id in group.source_ids]
    _move_rows(database, homes)
    database.flush()
    pa.default_memory_pool().release_unused()


def cite_late_lines(database: Database, loaded: list[Loaded]) -> None:
    """Make the lines that only a site's rules cite as true to their files as the others."""
    database.query(SET_LATE_LINES_APART)
    _cite_as_written(database, loaded)
    database.query(PUT_LATE_LINES_BACK)


def _cite_as_written(database: Database, loaded: list[Loaded]) -> None:
    for one in loaded:
        one.quotations.restore(database)
    cite_joined_lines(database, ((one.input_id, one.sources) for one in loaded))


def _load(
    database: Database,
    input_id: int,
    inputs: Sequence[Path],
    settings: Settings,
    limits: Limits,
    site_parsers: Sequence[Parser],
) -> Loaded:
    sources, quotations = SourceList(), Quotations(input_id)
    reader = SourceReader(database, input_id, sources, limits, site_parsers, settings.keeps_lines)
    files = FileReader(sources, reader, quotations, limits)
    total = sum(map(os.path.getsize, inputs)) if all(map(os.path.isfile, inputs)) else 0

    def show(size: int) -> None:
        share = (
            f"{min(size / total, 1):.0%} of {total / 1e6:,.0f}" if total else f"{size / 1e6:,.0f}"
        )
        settings.show_progress(f"Reading: {share} MB")

    files.read_all(Walker(Budget(limits, show), settings.ignored, files.wants).walk(inputs))
    sources.finish()
    return Loaded(input_id, sources, quotations, reader.moved_series)


def _add_capture(database: Database, capture_id: int, loaded: Loaded, group: HostGroup) -> None:
    database.add((capture_id,), [CaptureOrigin(loaded.input_id, group.name, group.is_job)])
    own, headers = set(group.source_ids), loaded.sources.headers
    for source_id in group.source_ids:
        source = loaded.sources.entries[source_id].source
        if source.header_id is not None and source.header_id not in own:
            source = source._replace(header_id=None, boots_ago=None)  # Another host's header.
        database.add((capture_id, source_id), [source])
        if source_id in headers:
            database.add((capture_id, source_id), [headers[source_id]])


def _move_series(database: Database, loaded: list[Loaded]) -> None:
    moves = [(one.input_id, *move) for one in loaded for move in one.moved_series]
    if moves:
        names = ["capture_id", "source_id", "series_id", "new_id"]
        database.run_with(MOVE_SERIES, "moved", _table(moves, names))


def _move_rows(database: Database, homes: list[tuple[int, int, int]]) -> None:
    if not homes:
        return
    tables = [table.name for table in TABLES.values() if table.columns[:2] == SOURCE_KEY]
    filled = " UNION ALL ".join(f"(SELECT '{name}' AS name FROM {name} LIMIT 1)" for name in tables)
    script = "".join(MOVE_ROWS.format(table=row["name"]) for row in database.query(filled))
    database.run_with(script, "home", _table(homes, ["capture_id", "source_id", "home_id"]))


def _table(rows: Sequence[tuple[int, ...]], names: list[str]) -> pa.Table:
    return pa.table(list(map(list, zip(*rows, strict=True))), names=names)
