"""Kernel, service and job logs. Lines are classified once, here, by the log_pattern catalog."""

import re
from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

import pyarrow as pa
import pyarrow.compute as pc

from ...inputs.text import QUOTED_CHARACTERS, Chunk
from ...inputs.threads import in_parallel
from ...tables.logs import LogContext, LogExtent, LogHit
from ...tables.ranks import RankLine
from ...tables.schema import Row
from .. import Batch, SourceKind, stream_parser
from ..document import CONTEXT_LINES, LONGEST_LINE
from ..jobs.rank_lines import rank_lines
from .alarm_lines import AlarmFinder, AlarmReader, thin_alarms
from .log_forms import as_plain_lines
from .log_patterns import classify
from .log_runs import ROWS, as_rows, thin
from .log_shapes import Shaped, StormReader
from .log_signatures import KERNEL_LOG, SIGNATURE, SIGNATURES

STAMPED = re.compile(r".{0,60}(\d\d:\d\d|\d\.\d{6})|\d+,\d+,\d+,", re.ASCII)
# What people grep a log for.
GREPPED_FOR = r"(?i)nvrm|nvidia|xid|error|fail|aer:|^\s*$"
SECTIONS = (
    r"^(dmesg|journalctl -b -\d+"
    r"|/var/log/(messages|kern\.log|kernel\.log|dmesg|syslog|(fabricmanager|nvidia-imex)\.log))$"
)
STAMP_CHARACTERS = 120
ENOUGH_ROUTINE_LINES, ENOUGH_LINES = 1000, 100_000
HELD_ROWS = 16_000
PASTE_BYTES = 1 << 18  # A kernel log this short may have a job's lines pasted beside it.


class _Scan(NamedTuple):
    """The lines of one chunk that may match a pattern or be alarming, and those to quote."""

    rows: pa.Table  # As in `log_runs`.
    alarms: pa.Table  # As in `alarm_lines`.
    context: pa.Table
    lines: int
    ranks: pa.Table | None = None  # Rows of rank_line.
    kind: str | None = None  # Of log, by this chunk and the first.


@stream_parser(KERNEL_LOG, "|".join(SIGNATURES.values()), SECTIONS, quick_signature=SIGNATURE)
def kernel_log(chunks: Iterable[Chunk]) -> Iterator[Batch | Row]:
    scanner = _Scanner()
    held: list[_Scan] = []
    for scan in in_parallel(scanner.scan, map(scanner.survey, chunks)):
        scanner.kind = scan.kind if _is_surer(scan.kind, scanner.kind) else scanner.kind
        yield SourceKind(scanner.kind or KERNEL_LOG)
        if scan.ranks is not None:
            yield Batch(RankLine, scan.ranks)
        held.append(scan._replace(ranks=None))
        if _size(held) > HELD_ROWS:
            held = [_joined(held, scanner.described)]
            if _size(held) > HELD_ROWS // 2:
                yield from scanner.batches(held.pop())
    if held:
        yield from scanner.batches(_joined(held) if held[1:] else held[0])
    yield scanner.extent


class _Scanner:
    def __init__(self) -> None:
        self.kind: str | None = None
        self.extent = LogExtent(0, 0)
        self._first_line: int | None = None
        self._first_kind: str | None = None
        self._storms = StormReader()
        self._finder = AlarmFinder()
        self._alarms = AlarmReader()

    def survey(self, chunk: Chunk) -> Chunk:
        """Learn what kind of log it is, and whether it was filtered. Chunks come in order."""
        if self._first_line is None:
            self._first_line, self._first_kind = chunk.first_line, _kind_of(chunk, None)
        total, routine = self.extent
        if routine < ENOUGH_ROUTINE_LINES and total < ENOUGH_LINES:
            lines, _ = as_plain_lines(chunk)
            total += pc.match_substring_regex(lines, r"\S").true_count
            routine += pc.match_substring_regex(lines, GREPPED_FOR).false_count
            self.extent = LogExtent(total, routine)
        return chunk

    def scan(self, chunk: Chunk) -> _Scan:
        """Pick out a chunk's candidate lines. Several threads run this at once."""
        lines, quotable = as_plain_lines(chunk)
        lines = _shorten(lines, LONGEST_LINE)
        shaped = Shaped(lines)
        kind = self._first_kind
        may_change = kind != KERNEL_LOG and chunk.first_line != self._first_line
        if may_change and _kind_of(Chunk(0, shaped.examples()), kind) != kind:
            kind = _kind_of(chunk, kind)  # The examples alone join lines that were apart.
        if shaped.is_storm and (storm := self._storms.describe(shaped)) is not None:
            rows = thin(as_rows(dict(zip(storm.column_names, storm.columns, strict=True))))
            known = storm["line"].combine_chunks()
        else:
            rows = as_rows({"line": shaped.candidates})
            known = None
        alarms = self._finder.find(shaped, known, kind or KERNEL_LOG)
        rows = _with_edges(rows.cast(ROWS), lines)
        texts = lines.take(rows["line"])
        near = _context_lines(rows, alarms)
        near = near.filter(pc.and_(pc.greater_equal(near, 0), pc.less(near, len(lines))))
        context = {
            "line": pc.add(near, chunk.first_line),
            "text": _shorten(quotable.take(near), QUOTED_CHARACTERS),
        }
        rows = _replaced(rows, line=pc.add(rows["line"], chunk.first_line), text=texts)
        alarms = _replaced(alarms, line=pc.add(alarms["line"], chunk.first_line))
        is_paste = chunk.first_line < 1000 and len(chunk.data) < PASTE_BYTES
        may_be_job = self._first_kind in (None, "job_log") or kind == "job_log" or is_paste
        ranks = rank_lines(shaped, chunk.first_line) if may_be_job else None
        return _Scan(rows, alarms, pa.table(context), len(lines), ranks, kind)

    def batches(self, scan: _Scan) -> Iterator[Batch | Row]:
        alarms = self._alarms.hits(scan.alarms, self.kind or KERNEL_LOG)
        yield from self._alarms.new_alarms()
        # Context goes first: a flush that follows the hits needs it.
        yield Batch(LogContext, scan.context)
        hits = _hits(scan.rows, alarms)
        if self.kind == "imex_log":  # IMEX prints its errors in Fabric Manager's form.
            hits = _replaced(
                hits, kind=pc.replace_substring(hits["kind"], "fm_error", "imex_error")
            )
        yield Batch(LogHit, hits, scan.lines)

    def described(self, rows: pa.Table) -> pa.Table:
        """Add the keys that `thin` needs: faults sparse in each chunk may add up to a storm."""
        unknown = rows.filter(rows["key"].is_null())
        shaped = Shaped(unknown["text"].combine_chunks())
        if not shaped.is_storm or (storm := self._storms.describe(shaped)) is None:
            return rows
        columns = {name: storm[name] for name in storm.column_names if name != "line"}
        known = _replaced(unknown.take(storm["line"]), **columns).cast(ROWS)
        is_known = pc.is_in(rows["line"], value_set=known["line"].combine_chunks())
        stays = pc.or_(rows["key"].is_valid(), pc.and_not(rows["is_edge"], is_known))
        others = rows.filter(stays)
        is_bare_edge = others["key"].is_null()
        others = _replaced(others, may_be_boot=pc.and_not(others["may_be_boot"], is_bare_edge))
        return pa.concat_tables([others, known]).sort_by("line")


def _kind_of(chunk: Chunk, so_far: str | None) -> str | None:
    if chunk.matches(SIGNATURE):  # Far cheaper than trying them all.
        return KERNEL_LOG
    surer = (kind for kind in SIGNATURES if _is_surer(kind, so_far))
    return next((kind for kind in surer if chunk.matches(SIGNATURES[kind])), so_far)


def _is_surer(kind: str | None, other: str | None) -> bool:
    kinds = [*SIGNATURES, None]
    return kinds.index(kind) < kinds.index(other)


def _with_edges(rows: pa.Table, lines: pa.Array) -> pa.Table:
    """Add the first and last stamped lines, which give the period that the log covers."""
    ends = [*range(min(10, len(lines))), *range(max(10, len(lines) - 10), len(lines))]
    stamped = [index for index in ends if STAMPED.match(lines[index].as_py())]
    edges = pa.array(sorted({*stamped[:1], *stamped[-1:]}), pa.int64())
    others = edges.filter(pc.invert(pc.is_in(edges, value_set=rows["line"].combine_chunks())))
    added = as_rows({"line": others, "may_be_boot": pa.repeat(False, len(others))})
    rows = pa.concat_tables([rows, added]).sort_by("line")
    return _replaced(rows, is_edge=pc.is_in(rows["line"], value_set=edges))


def _context_lines(rows: pa.Table, alarms: pa.Table) -> pa.Array:
    """The lines to quote: around each that may start a burst, here or in the next chunk."""
    is_wanted = pc.or_(pc.invert(rows["continues"]), rows["is_edge"])
    firsts = _lines_of(rows.filter(is_wanted), alarms)
    steps = range(-CONTEXT_LINES, CONTEXT_LINES + 1)
    return pa.concat_arrays([pc.add(firsts, step) for step in steps]).unique()


def _joined(scans: list[_Scan], describe: Callable[[pa.Table], pa.Table] | None = None) -> _Scan:
    rows = pa.concat_tables(scan.rows for scan in scans)
    rows = thin(describe(rows) if describe else rows)
    alarms = thin_alarms(pa.concat_tables(scan.alarms for scan in scans))
    context = pa.concat_tables(scan.context for scan in scans)
    context = context.filter(pc.is_in(context["line"], value_set=_context_lines(rows, alarms)))
    return _Scan(rows, alarms, context, sum(scan.lines for scan in scans))


def _size(scans: list[_Scan]) -> int:
    return sum(len(scan.rows) + len(scan.alarms) for scan in scans)


def _hits(candidates: pa.Table, alarms: pa.Table) -> pa.Table:
    """Rows of log_hit: the lines that match a pattern, the alarms, and the log's edges."""
    hits = classify(candidates["text"].combine_chunks())
    rows = candidates.take(hits["index"])
    if "pid" in hits.column_names:
        hits = _replaced(hits, pid=pc.coalesce(rows["pid"], hits["pid"]))
    for name in ("line", "lines", "continues", "goes_on"):
        hits = hits.append_column(name, rows[name])
    is_hit = pc.is_in(candidates["line"], value_set=_lines_of(rows, alarms))
    edges = candidates.filter(pc.and_not(candidates["is_edge"], is_hit))
    edges = edges.append_column("prefix", _shorten(edges["text"], STAMP_CHARACTERS))
    edges = edges.select(["line", "lines", "continues", "goes_on", "prefix"])
    edges = edges.append_column("kind", pa.repeat("edge", len(edges)))
    return pa.concat_tables([hits, alarms, edges], promote_options="default")


def _lines_of(*tables: pa.Table) -> pa.Array:
    return pa.concat_arrays([table["line"].combine_chunks() for table in tables])


def _replaced(table: pa.Table, **columns: pa.Array) -> pa.Table:
    for name, column in columns.items():
        table = table.set_column(table.column_names.index(name), name, column)
    return table


def _shorten(lines: pa.Array, characters: int) -> pa.Array:
    if (pc.max(pc.binary_length(lines)).as_py() or 0) <= characters:
        return lines
    return pc.utf8_slice_codeunits(lines, 0, characters)
