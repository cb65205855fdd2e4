"""A CSV with named columns, however a spreadsheet saved it, in Arrow batches."""

import csv
import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import NamedTuple

import pyarrow as pa
import pyarrow.compute as pc

from ...inputs.text import Chunk
from ...tables.ledger import DateExample
from ...tables.sources import ParseIssue
from .sheet_times import read_times

DELIMITERS = ",;\t|"
REMARK = r"(?: ?[(\[]\w{1,8}[)\]])?"  # A zone or a unit.
NO_VALUE = pa.array(["", "-", "N/A", "n/a", "#N/A", "NULL", "null", "None"])


@dataclass(frozen=True)
class Form:
    headings: Mapping[str, str]  # A pattern for each column's heading.
    required: tuple[str, ...]

    @property
    def signature(self) -> str:
        """Matches a header with as many known headings as are required, in any order."""
        cell = f""" *["']?(?:{"|".join(self.headings.values())}){REMARK} *"? *"""
        others = f"(?:.*[{DELIMITERS}])?"
        more = f"(?:[{DELIMITERS}]{others}{cell}){{{len(self.required) - 1}}}"
        return f"(?i)^{others}{cell}{more}(?:[{DELIMITERS}]|$)"

    def places(self, cells: list[str]) -> dict[str, int]:
        found: dict[str, int] = {}
        for place, cell in enumerate(cells):
            for column, pattern in self.headings.items():
                if re.fullmatch(f"(?i)'?(?:{pattern}){REMARK}", cell.strip()):
                    found.setdefault(column, place)
        return found


class _Header(NamedTuple):
    cells: list[str]
    places: dict[str, int]
    delimiter: str


class Sheet:
    """`batches` gives trimmed text. The other methods turn its columns into values."""

    def __init__(self, form: Form) -> None:
        self.examples: dict[str, DateExample] = {}
        self._form = form
        self._header = _Header([], {}, ",")
        self._missing_column: ParseIssue | None = None
        self._left_out: tuple[int, str] | None = None  # The first line left out, and why.
        self._left_out_count = 0

    def batches(self, chunks: Iterable[Chunk]) -> Iterator[pa.Table]:
        for chunk in chunks:
            lines = chunk.lines()
            starts = pc.indices_nonzero(pc.match_substring_regex(lines, self._form.signature))
            position = 0
            for start in starts.to_pylist():  # Files that were joined repeat their header.
                if header := self._read_header(lines[start].as_py(), chunk.first_line + start):
                    yield from self._rows(lines[position:start], chunk.first_line + position)
                    self._header, position = header, start + 1
            yield from self._rows(lines[position:], chunk.first_line + position)

    def with_times(self, rows: pa.Table, column: str, *, required: bool) -> pa.Table:
        """Add COLUMN_wall, COLUMN_offset_s and COLUMN_swappable."""
        texts = rows[column].combine_chunks()
        wall, offsets, fits = read_times(pc.fill_null(texts, ""))
        for order in pc.unique(fits).drop_null().to_pylist():
            first = pc.index(fits, order).as_py()
            example = DateExample(rows["line"][first].as_py(), order, texts[first].as_py())
            self.examples[order] = min(self.examples.get(order, example), example)
        place = self._header.places.get(column)
        if place is not None and re.search("(?i)utc|gmt", self._header.cells[place]):
            offsets = pc.fill_null(offsets, 0)
        rows = rows.append_column(f"{column}_wall", wall)
        rows = rows.append_column(f"{column}_offset_s", offsets)
        rows = rows.append_column(f"{column}_swappable", pc.equal(fits, "either"))
        valid = wall.is_valid() if required else pc.or_(wall.is_valid(), texts.is_null())
        return self.keep(rows, valid, column, "a time such as 2026-03-02T08:00:00Z")

    def keep(self, rows: pa.Table, valid: pa.Array, column: str, wanted: str) -> pa.Table:
        """Keep the valid rows, and record why the others were left out."""
        invalid = rows.filter(pc.invert(valid))
        if not len(invalid):
            return rows
        value = invalid[column][0].as_py()
        found = f"{value!r:.60}" if value else "empty"
        self._leave_out(
            invalid["line"][0].as_py(), f"its {column} is {found}; write {wanted}", len(invalid)
        )
        return rows.filter(valid)

    def issues(self) -> Iterator[ParseIssue]:
        if self._left_out:
            line, why = self._left_out
            more = self._left_out_count - 1
            others = f" (and {more:,} more)" if more else ""
            yield ParseIssue(line, f"line {line}{others} was left out: {why}")
        if self._missing_column and not self._header.places:
            yield self._missing_column

    def _leave_out(self, line: int, why: str, count: int = 1) -> None:
        self._left_out = min(self._left_out or (line, why), (line, why))
        self._left_out_count += count

    def _read_header(self, text: str, line: int) -> _Header | None:
        for delimiter in DELIMITERS:
            cells = next(csv.reader([text[:20_000]], delimiter=delimiter, skipinitialspace=True))
            places = self._form.places(cells)
            missing = [column for column in self._form.required if column not in places]
            if not missing:
                return _Header(cells, places, delimiter)
            if len(places) > len(self._form.required):
                self._missing_column = ParseIssue(
                    line, f"line {line} has no column called {missing[0]}"
                )
        return None

    def _rows(self, lines: pa.Array, first_line: int) -> Iterator[pa.Table]:
        if not self._header.places or not len(lines):
            return
        numbers, cells = self._split(lines, first_line)
        columns = {"line": numbers}
        for column in self._form.headings:
            if (place := self._header.places.get(column)) is None:
                columns[column] = pa.nulls(len(numbers), pa.string())
                continue
            # A leading apostrophe is how a spreadsheet is told to keep text as it is.
            text = pc.utf8_trim(pc.list_element(cells, place), " \t'")
            columns[column] = pc.if_else(pc.is_in(text, NO_VALUE), None, text)
        if len(numbers):
            yield pa.table(columns)

    def _split(self, lines: pa.Array, first_line: int) -> tuple[pa.Array, pa.Array]:
        """Line numbers and cells. Plain rows, which may be millions, never reach Python."""
        headings, _, delimiter = self._header
        plain = rf'^[^"#{delimiter} ][^"{delimiter}]*(?:[{delimiter}][^"{delimiter}]*)'
        matched = pc.match_substring_regex(lines, f"{plain}{{{min(len(headings) - 1, 999)}}}$")
        if pc.all(matched).as_py():
            numbers = pa.arange(first_line, first_line + len(lines))
            return numbers, pc.split_pattern(lines, delimiter)
        records = list(self._records(lines.to_pylist(), first_line))
        return (
            pa.array([line for line, _ in records], pa.int64()),
            pa.array([cells for _, cells in records], pa.list_(pa.string())),
        )

    def _records(self, texts: list[str], first_line: int) -> Iterator[tuple[int, list[str]]]:
        """Split rows with the csv module. A quote that is never closed loses only its own line."""
        headings, places, delimiter = self._header
        needed = max(places[column] for column in self._form.required) + 1
        position = 0
        while position < len(texts):
            start = position
            rest = (texts[index] for index in range(start, len(texts)))
            reader = csv.reader(rest, delimiter=delimiter, skipinitialspace=True)
            try:
                for cells in reader:
                    line, end = first_line + position, start + reader.line_num
                    if end > position + 1 and not _is_one_row(texts[position:end], delimiter):
                        raise csv.Error
                    position = end
                    if len(cells) == len(headings) and (cells[0] or cells[needed - 1]):
                        yield line, cells
                    elif not any(map(str.strip, cells)) or cells[0].startswith("#"):
                        continue
                    elif len(cells) < needed - 1 or any(map(str.strip, cells[len(headings) :])):
                        why = f"it has {len(cells)} cells, and the header has {len(headings)}"
                        self._leave_out(line, why)
                    else:
                        yield line, cells + [""] * (len(headings) - len(cells))
            except csv.Error:
                self._leave_out(first_line + position, "a quote in it is never closed")
                position += 1


def _is_one_row(lines: list[str], delimiter: str) -> bool:
    """Whether a quoted cell over several lines ends as a cell should."""
    try:
        next(csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=True))
    except csv.Error:
        return False
    return True
