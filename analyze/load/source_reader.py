"""Read one source: split it by host, offer it to the parsers, and queue their rows."""

import contextlib
import itertools
import tempfile
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import pyarrow.compute as pc

from ..base.errors import InquestError, refuse_full_disk
from ..base.linear_regex import without_groups
from ..inputs import commands, line_owners
from ..inputs.host_parts import HostParts, LineNumbers
from ..inputs.limits import Limits
from ..inputs.selected_lines import SelectedLines
from ..inputs.streams import BLOCK_BYTES, Stream
from ..inputs.text import Chunk, ChunkCopy
from ..inputs.threads import read_ahead
from ..parsers import PARSERS, Batch, Parser, SourceKind, starts_a_list
from ..parsers.bmc import redfish
from ..parsers.document import Document
from ..parsers.jobs import flight_recorder, training_log
from ..parsers.logs.log_signatures import KERNEL_LOG, SIGNATURES
from ..store.database import Database
from ..tables.gpus import GpuSighting
from ..tables.metrics import MetricSample, MetricSeries
from ..tables.schema import Row
from ..tables.sources import ParseIssue, Source, SourceLine
from . import series_hosts
from .line_keeper import LineKeeper
from .recognition import matching_parsers
from .source_list import Entry, NameOrigin, SourceList

MAX_ISSUES = 20
DUMPS_IN_A_BATCH = 512
UNKNOWN_FORMAT = "it is in no format that this version reads"
CLUSTER_KINDS = ("kubernetes", "slurm")
ROWS_BETWEEN_CHECKS = 1024
JOB_PARSERS = [p for p in PARSERS if p.read_document and p.kind == training_log.KIND]
TELLING_CHUNKS = 3  # These show whether a long text is a log, metrics or a list.


@dataclass(frozen=True)
class ParseTask:
    """How one source is to be read."""

    source: Source
    parsers: Sequence[Parser]
    command: str | None = None
    prompt: bytes = b""  # The line above the text, which may name its columns or its device.
    of_one_host: bool = False
    in_pieces: bool = False  # Each chunk is a document, since the whole is too large.
    numbers: LineNumbers = field(default_factory=LineNumbers)


class SourceReader:
    def __init__(
        self,
        database: Database,
        input_id: int,
        sources: SourceList,
        limits: Limits,
        site_parsers: Sequence[Parser] = (),
        keeps_lines: bool = False,
    ) -> None:
        self.moved_series: list[tuple[int, int, int]] = []  # Source, series, and its new source.
        self._database = database
        self._input_id = input_id
        self._sources = sources
        self._limits = limits
        self._site_parsers = site_parsers
        self._series_count = 0
        self._keeper = LineKeeper(database, input_id, sources) if keeps_lines else None

    def read(self, task: ParseTask, chunks: Iterator[Chunk]) -> list[Entry]:
        """Parse the text, and return the entries that it added to the source list: at least one."""
        start = self._sources.next_id
        first = next(chunks, Chunk(1, b""))
        chunks = itertools.chain([first], chunks)
        if not task.parsers:
            with self.keeping(chunks, task.numbers):
                self._sources.add(task.source._replace(detail=UNKNOWN_FORMAT))
        elif line_owners.has_shell_prefixes(first, task.command, matching_parsers):
            self._read_hosts(task, chunks, line_owners.ShellPrefixes())
        else:
            self._read_hosts(task, chunks, line_owners.SyslogHosts(task.of_one_host))
        return self._sources.entries[start:]

    def read_dump(self, source: Source, stream: Stream) -> None:
        """Read a Flight Recorder dump, which has no lines and may not be text."""
        data = bytearray()
        while len(data) <= self._limits.document and (block := stream.read(BLOCK_BYTES)):
            data += block
        if len(data) > self._limits.document:
            self._sources.add(source._replace(detail=self._limits.excess("document"), damaged=True))
            return
        rows = list(flight_recorder.rows(source.path, bytes(data)))
        issues = [row for row in rows if isinstance(row, ParseIssue)]
        records = 0 if issues else sum(not isinstance(row, SourceLine) for row in rows)
        source = source._replace(kind=flight_recorder.KIND, records=records)
        self._add(_with_issues(source, issues), rows)
        if not self._sources.next_id % DUMPS_IN_A_BATCH:
            self._database.flush_while_reading()

    def keeping(
        self, chunks: Iterator[Chunk], numbers: LineNumbers
    ) -> contextlib.AbstractContextManager[Iterator[Chunk]]:
        """If every line is wanted, store these under the source that is added meanwhile."""
        if self._keeper:
            return self._keeper.keeping(chunks, numbers)
        return contextlib.nullcontext(chunks)

    def _read_hosts(
        self, task: ParseTask, chunks: Iterator[Chunk], owners: line_owners.Owners
    ) -> None:
        for part in HostParts(chunks, owners):
            start = self._sources.next_id
            with self.keeping(part.chunks, part.numbers) as own:
                self._read_part(replace(task, numbers=part.numbers), own)
            for _ in part.chunks:  # Other hosts' lines may follow.
                pass
            names = owners.names(part.owner)
            for entry in self._sources.entries[start:]:
                if names and (part.numbers or not entry.names):
                    entry.names, entry.name_origin = (
                        names,
                        NameOrigin.LINES if part.numbers else NameOrigin.LOG,
                    )

    def _read_part(self, task: ParseTask, chunks: Iterator[Chunk]) -> None:
        """Give the text to every parser that knows it, since a paste may hold several formats."""
        held: list[Chunk] = []
        known = {p for p in matching_parsers(Chunk(0, task.prompt)) if p.read_document}
        size, may_stream = 0, False
        unsearched: list[Chunk] = []  # If the text is streamed, their formats do not matter.
        for chunk in chunks:
            size += len(chunk.data)
            held.append(chunk)
            if may_stream and len(held) > TELLING_CHUNKS:
                unsearched.append(chunk)
            else:
                known |= matching_parsers(chunk, task.parsers)
            parsers = [parser for parser in task.parsers if parser in known]
            streaming = [p for p in parsers if p.read_stream and not p.list_start]
            too_large = size > self._limits.document
            lister = starts_a_list(held[0], parsers) if too_large or held[1:] else None
            may_stream = bool(lister or streaming)
            is_plain = len(held) >= TELLING_CHUNKS and len(parsers) == 1
            if (too_large and may_stream) or (streaming and is_plain):
                unsearched.clear()
                if lister:
                    self._read_list(task, lister, _draining(held, chunks))
                else:
                    by_line = [*(JOB_PARSERS if _is_a_job(held) else ()), *self._site_parsers]
                    self._read_stream(task, streaming[0], by_line, _draining(held, chunks))
                return
            if too_large:
                held.clear()
        if size > self._limits.document:
            detail = self._limits.excess("document")
            if any(parser.kind == "kubernetes" for parser in known):
                detail += ", or save it with kubectl get -o json, which is read at any size"
            self._sources.add(task.source._replace(detail=detail))
            return
        known.update(*(matching_parsers(chunk, task.parsers) for chunk in unsearched))
        parsers = [parser for parser in task.parsers if parser in known and held]
        parsers += self._site_parsers_of(held)
        others = held
        if any(parser.kind == redfish.KIND for parser in parsers):
            others = [redfish.blanked(held)]
        read = [self.parse(task, p, held if p.kind == redfish.KIND else others) for p in parsers]
        if not any(read):
            self._add_unread(task, held[0] if held else Chunk(1, b""))

    def _site_parsers_of(self, chunks: list[Chunk]) -> list[Parser]:
        return [p for p in self._site_parsers if any(c.matches(p.signature) for c in chunks)]

    def _read_stream(
        self, task: ParseTask, parser: Parser, by_line: list[Parser], chunks: Iterator[Chunk]
    ) -> None:
        """Stream a log, then give the `by_line` parsers their lines, such as a job's steps."""
        if not by_line:
            self.parse(task, parser, chunks)
            return
        with tempfile.TemporaryFile() as file:
            selected = SelectedLines(file, [other.signature for other in by_line], task.numbers)
            self.parse(task, parser, map(selected.add, chunks))
            task = replace(task, in_pieces=True, numbers=selected.numbers)
            for other in by_line:
                self.parse(task, other, filter(other.matches, selected))

    def _read_list(self, task: ParseTask, parser: Parser, chunks: Iterator[Chunk]) -> None:
        """An object's message may quote a log, and `cluster-info dump` appends whole ones."""
        logs = [other for other in task.parsers if other.kind == KERNEL_LOG]
        by_line = [*JOB_PARSERS, *self._site_parsers]
        of_a_log = without_groups(other.signature for other in (*logs, *by_line))
        with tempfile.TemporaryFile() as file:
            copy = ChunkCopy(file)

            def copied(chunk: Chunk) -> Chunk:
                return copy.add(chunk) if chunk.matches(of_a_log) else chunk

            with contextlib.closing(read_ahead(map(copied, chunks))) as searched:
                self.parse(task, parser, searched)
            for log in logs:
                self._read_stream(task, log, by_line, iter(copy))

    def _add_unread(self, task: ParseTask, start: Chunk) -> None:
        failure = commands.as_failure(task.source, start.data, task.command)
        if failure:
            blank_lines = start.data.count(b"\n", 0, -len(start.data.lstrip()))
            line = task.numbers.of(start.first_line + blank_lines)
            message = failure.detail or ""
            rows = [ParseIssue(line, message, failed_capture=True), SourceLine(line, message)]
            self._database.add((self._input_id, self._sources.next_id), rows)
        detail = UNKNOWN_FORMAT if start.data.strip() else "it is empty"
        self._sources.add(failure or task.source._replace(detail=detail))

    def parse(self, task: ParseTask, parser: Parser, chunks: Iterable[Chunk]) -> bool:
        """Queue the parser's rows, and return whether it found anything."""
        keys = (self._input_id, self._sources.next_id)
        issues: list[ParseIssue] = []
        series: list[MetricSeries] = []
        sightings: list[GpuSighting] = []
        records, kind = 0, parser.kind
        counts_rows = bool(parser.read_document or parser.list_start)
        for item in _guarded(_items(parser, chunks, task)):
            if task.numbers:
                item = _renumbered(item, task.numbers)
            if isinstance(item, Batch):
                if item.row_type is MetricSample:
                    self._check_series(pc.max(item.rows["series_id"]).as_py() or 0, task)
                self._database.add_batch(keys, item.row_type, item.rows)
                records += item.records
                if item.records:
                    self._flush_if_full()
            elif isinstance(item, SourceKind):
                kind = item.kind
            elif isinstance(item, ParseIssue):
                issues.append(item)
            elif isinstance(item, GpuSighting):
                sightings.append(item)
            elif isinstance(item, MetricSeries):
                series.append(item)
                self._check_series(len(series), task)
            else:
                self._database.add(keys, [item])
                records += counts_rows and not isinstance(item, SourceLine)
                if (parser.list_start or task.in_pieces) and records % ROWS_BETWEEN_CHECKS == 1:
                    self._flush_if_full()
        if parser.read_document:
            records += len(series) + len(_distinct(sightings))
        if not records and not issues:
            return False
        self._database.add(keys, issues[:MAX_ISSUES])
        source = _with_issues(task.source._replace(kind=kind, records=records), issues)
        self._add_with_series(source, series, sightings)
        return True

    def _flush_if_full(self) -> None:
        if self._database.is_full:
            self._database.flush_while_reading()

    def _add_with_series(
        self, source: Source, series: list[MetricSeries], sightings: list[GpuSighting]
    ) -> None:
        self._series_count += len(series)
        source_id = self._sources.next_id
        shares = series_hosts.by_host(series)
        if len(shares) == 1:
            entry = self._add(source, [*sightings, *series])
            entry.names, entry.name_origin = shares[0].best_last, NameOrigin.EXPORTER
            entry.of_cluster = (source.kind or "").startswith(CLUSTER_KINDS) or (
                not entry.names and any(one.name.startswith("kube_") for one in series)
            )
            return
        # Series of no host come first, so they keep the source id that the cluster's rows have.
        for share in sorted(shares, key=lambda share: bool(share.names)):
            moves = ((source_id, one.series_id, self._sources.next_id) for one in share.series)
            self.moved_series += moves if source_id != self._sources.next_id else ()
            entry = self._add(source._replace(records=len(share.series)), list(share.rows()))
            entry.names, entry.name_origin = share.best_last, NameOrigin.LINES
            entry.of_cluster = not share.names and not entry.cards

    def _add(self, source: Source, rows: list[Row]) -> Entry:
        sightings = _distinct(row for row in rows if isinstance(row, GpuSighting))
        others = [row for row in rows if not isinstance(row, GpuSighting)]
        self._database.add((self._input_id, self._sources.next_id), [*sightings, *others])
        entry = self._sources.add(source)
        entry.cards = {s.uuid: s.address or f"gpu{s.gpu_index}" for s in sightings if s.uuid}
        return entry

    def _check_series(self, count: int, task: ParseTask) -> None:
        self._limits.check("series", self._series_count + count, task.source.path)


def _is_a_job(start: list[Chunk]) -> bool:
    """Its steps may begin long after its log does."""
    any_line = without_groups(parser.signature for parser in JOB_PARSERS)
    is_logged = start[0].matches(SIGNATURES[training_log.KIND])
    return is_logged or any(chunk.matches(any_line) for chunk in start)


def _distinct(sightings: Iterable[GpuSighting]) -> list[GpuSighting]:
    first: dict[Row, GpuSighting] = {}
    for sighting in sightings:
        first.setdefault(sighting[1:], sighting)
    return list(first.values())


def _with_issues(source: Source, issues: list[ParseIssue]) -> Source:
    if not issues:
        return source._replace(status="read")
    failure = next((issue for issue in issues if issue.failed_capture), None)
    return source._replace(
        status="failed_capture" if failure or not source.records else "partial",
        detail=(failure or issues[0]).message,
        damaged=any(issue.damaged for issue in issues),
    )


def _items(parser: Parser, chunks: Iterable[Chunk], task: ParseTask) -> Iterator[Batch | Row]:
    if parser.read_stream:
        # Leave out the prompt, or `dmesg | grep "Xid 79"` would itself be read as an error.
        yield from parser.read_stream(chunks)
    elif parser.read_document:
        if not task.in_pieces:
            parts = list(chunks)
            chunks = [Chunk(parts[0].first_line, b"".join(part.data for part in parts))]
        for text in chunks:
            document = Document(text, task.source.section or task.source.path, task.prompt)
            cited: set[int] = set()
            for row in _guarded(parser.read_document(document)):
                lines = getattr(row, "lines", None)
                cited.add(getattr(row, "line", None) or document.first_line)
                cited.update(lines.values() if isinstance(lines, dict) else ())
                yield row
            yield from document.excerpts(cited)


def _draining(held: list[Chunk], rest: Iterator[Chunk]) -> Iterator[Chunk]:
    while held:
        yield held.pop(0)
    yield from rest


def _guarded(items: Iterator[Batch | Row]) -> Iterator[Batch | Row]:
    """Keep what a parser read before it failed: one bad file must not cost the rest."""
    try:
        yield from items
    except InquestError:
        raise
    except Exception as error:
        refuse_full_disk(error)
        yield ParseIssue(None, f"it could not be read to the end: {error}"[:300], damaged=True)


def _renumbered(item: Any, numbers: LineNumbers) -> Any:
    """Columns that hold line numbers are called `line`, `lines` or `..._line`."""
    if isinstance(item, Batch):
        rows = item.rows
        for index, column in enumerate(rows.column_names):
            if column == "line" or column.endswith("_line"):
                rows = rows.set_column(index, column, numbers.of_column(rows[column]))
        return item._replace(rows=rows)
    changes: dict[str, object] = {}
    for column, value in item._asdict().items():
        if (column == "line" or column.endswith("_line")) and isinstance(value, int):
            changes[column] = numbers.of(value)
        elif column == "lines" and isinstance(value, dict):
            changes[column] = {key: numbers.of(line) for key, line in value.items()}
    return item._replace(**changes)
