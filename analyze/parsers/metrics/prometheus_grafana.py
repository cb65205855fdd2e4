"""A Grafana panel's CSV: a time column and a column for each series, or Series, Time, Value."""

import csv
import re
from collections.abc import Iterable, Iterator
from datetime import UTC, datetime
from functools import partial
from itertools import permutations

import pyarrow as pa
import pyarrow.compute as pc

from ...base.linear_regex import linear
from ...inputs.text import Chunk
from ...tables.metrics import MetricSample, MetricSeries
from ...tables.schema import Row
from ...tables.sources import ParseIssue
from .. import Batch, stream_parser
from .prometheus_landmarks import Landmarks, Quote
from .prometheus_series import (
    GPU_METRICS,
    KIND,
    CitedSeries,
    describe,
    in_seconds,
    last_samples,
    split_selector,
)

TIME = r'"?(?:\d{10,13}(?:\.\d+)?"? *[,;\t]|\d{4}-\d\d-\d\d[ T]\d\d:\d\d)'
LONG_COLUMNS = ["series", "time", "value"]
LONG_HEADER = "|".join(
    "[,;]".join(f' *"? *(?i:{name}) *"? *' for name in order)
    for order in permutations(LONG_COLUMNS)
)
# Other tools' CSV has a column called time too, so another spelling needs a metric's name.
METRIC_TITLE = r'[,;\t] *"? *(?:(?i:DCGM_)|node_|[a-zA-Z_:][\w:]*\{|\{\w+=)'
ANY_TIME = r' *"? *(?i:time) *"? *'
SIGNATURE = (
    rf'^"?Time"?[,;\t].*\n{TIME}|^(?:{LONG_HEADER})$'
    rf"|^{ANY_TIME}(?:[,;\t].*)?{METRIC_TITLE}.*\n *{TIME}"
    rf'|^ *"?(?:DCGM_|node_|\{{\w+=).*[,;\t]{ANY_TIME}(?:[,;\t].*)?\n'
    rf'(?:.*[,;\t])? *{TIME[:-1]}|\d{{10,13}}"?$)'
)
HEADER = rf"^{ANY_TIME}([,;\t])|([,;\t]){ANY_TIME}(?:[,;\t]|$)"
READING = r"^\s*(?P<number>[+-]?\d[\d,]*(?:\.\d+)?(?:[eE][+-]?\d{1,3})?|NaN) ?(?P<unit>[^\d.]*)$"
BLANK = pa.array(["", "null", "undefined", "-"])
UNIT = re.compile(r"([nµumkKMGTP]i?)(B|b|B/s|b/s|W|Wh|J|Hz|s)")
POWERS = {"n": -3, "µ": -2, "u": -2, "m": -1, "k": 1, "K": 1, "M": 2, "G": 3, "T": 4, "P": 5}
WORDS = {
    "K": (1e3, ""),
    "Mil": (1e6, ""),
    "Bil": (1e9, ""),
    "Tri": (1e12, ""),
    "min": (60.0, "s"),
    "hour": (3600.0, "s"),
    "day": (86400.0, "s"),
}
# Grafana reformats values, but the rules need the metric's own unit: shown unit, own unit, factor.
OWN_UNITS = {
    r"DCGM_FI_DEV_FB_(USED|FREE|TOTAL|RESERVED)": ("B", "MiB", 2.0**-20),
    r"DCGM_FI_DEV_\w+_CLOCK": ("Hz", "MHz", 1e-6),
    r"DCGM_FI_PROF_\w+_ACTIVE|DCGM_\w+_RATIO": ("%", "", 0.01),
}
BATCH_CELLS = 100_000

Cell = tuple[int, int, float, str]  # Line, series, stamp and text.


@stream_parser(KIND, SIGNATURE)
def panel(chunks: Iterable[Chunk]) -> Iterator[Batch | Row]:
    sheet = _Sheet()
    latest: dict[int, CitedSeries] = {}
    landmarks = Landmarks()
    for chunk in chunks:
        lines = chunk.data.decode("utf-8", "replace").split("\n")
        for cells in sheet.batches(enumerate(lines, chunk.first_line)):
            rows = sheet.samples(cells)
            yield Batch(MetricSample, rows, records=len(rows))
            of_gpus = {n for n, title in enumerate(sheet.titles) if title.startswith(GPU_METRICS)}
            landmarks.note(rows, of_gpus, partial(_quote, lines, chunk.first_line))
            for last in last_samples(rows.sort_by("stamp")).to_pylist():
                series_id, line, stamp = last["series_id"], last["line"], last["stamp"]
                if series_id in latest and (latest[series_id].series.last_stamp or 0) > stamp:
                    continue
                metric, labels = split_selector(sheet.titles[series_id])
                series = MetricSeries(line, series_id, metric, labels, None, last["value"], stamp)
                series = series._replace(unit=last["unit"] or None, local_time=sheet.local_time)
                latest[series_id] = CitedSeries(series, lines[line - chunk.first_line])
    if sheet.unread:
        yield ParseIssue(
            sheet.unread[0], f"rows or cells that hold no reading: {len(sheet.unread)}"
        )
    marks = landmarks.by_series
    yield from describe([cited._replace(landmarks=marks.get(n, {})) for n, cited in latest.items()])


def _quote(lines: list[str], first_line: int, row: dict[str, float]) -> Quote:
    return int(row["line"]), lines[int(row["line"]) - first_line]


class _Sheet:
    def __init__(self) -> None:
        self.titles: list[str] = []
        self.unread: list[int] = []
        self.local_time = False
        self._delimiter = ""
        self._columns: list[int] | None = None  # None where each row names its series.
        self._time_column = 0
        self._order = [0, 1, 2]  # The position of each of LONG_COLUMNS.
        self._by_title: dict[str, int] = {}

    def batches(self, lines: Iterable[tuple[int, str]]) -> Iterator[list[Cell]]:
        cells: list[Cell] = []
        for number, text in lines:
            if "time" in text.lower() and (header := linear(HEADER).search(text)):
                self._begin(header[1] or header[2], text)
            elif self._delimiter and text.strip():
                cells += self._cells(number, self._split(text))
            if len(cells) >= BATCH_CELLS:
                yield cells
                cells = []
        if cells:
            yield cells

    def samples(self, cells: list[Cell]) -> pa.Table:
        lines, ids, stamps, texts = map(pa.array, zip(*cells, strict=True))
        if self._delimiter == ";":  # Such a spreadsheet has a decimal comma.
            texts = pc.replace_substring_regex(texts, r"^([+-]?\d+),(\d+\D*)$", r"\1.\2")
        parts = pc.extract_regex(texts, READING)
        odd = pc.and_not(parts.is_null(), pc.is_in(texts, value_set=BLANK))
        self.unread += lines.filter(odd).to_pylist()
        rows = pa.table({"line": lines, "series_id": ids, "stamp": in_seconds(stamps)})
        rows, parts = rows.filter(parts.is_valid()), parts.drop_null()
        ids = rows["series_id"].combine_chunks().cast(pa.string())
        written = pc.binary_join_element_wise(ids, parts.field("unit"), " ").dictionary_encode()
        pairs = (pair.partition(" ") for pair in written.dictionary.to_pylist())
        scales = [_scale(self.titles[int(number)], unit.strip()) for number, _, unit in pairs]
        factors = pa.array([factor for factor, _ in scales], pa.float64()).take(written.indices)
        units = pa.array([unit for _, unit in scales], pa.string()).take(written.indices)
        numbers = pc.replace_substring(parts.field("number"), ",", "").cast(pa.float64())
        rows = rows.append_column("value", pc.multiply(numbers, factors))
        return rows.append_column("unit", units).drop_null()

    def _begin(self, delimiter: str, header: str) -> None:
        self._delimiter = delimiter
        titles = self._split(header)
        names = [title.lower() for title in titles]
        self._columns, self._time_column = None, names.index("time") if "time" in names else 0
        if sorted(names) == LONG_COLUMNS:
            self._order = [names.index(name) for name in LONG_COLUMNS]
        else:  # Legends may repeat, so each column is a series of its own.
            del titles[self._time_column]
            self._columns = list(range(len(self.titles), len(self.titles) + len(titles)))
            self.titles += titles

    def _split(self, text: str) -> list[str]:
        cells = next(csv.reader([text], delimiter=self._delimiter, skipinitialspace=True))
        return [cell.strip() for cell in cells]

    def _cells(self, number: int, row: list[str]) -> list[Cell]:
        columns = self._columns
        if columns is None and len(row) == 3:
            title, *row = (row[place] for place in self._order)
            columns = [self._by_title.setdefault(title, len(self.titles))]
            if columns[0] == len(self.titles):
                self.titles.append(title)
        elif self._time_column < len(row):
            row.insert(0, row.pop(self._time_column))
        stamp, local_time = _stamp(row[0])
        if stamp is None or columns is None or len(row) > len(columns) + 1:
            self.unread.append(number)
            return []
        self.local_time |= local_time
        return [(number, n, stamp, text) for n, text in zip(columns, row[1:], strict=False)]


def _stamp(text: str) -> tuple[float | None, bool]:
    """The time in epoch units, and whether it was written with no zone."""
    if re.fullmatch(r"\d{10,13}(\.\d+)?", text):
        return float(text), False
    try:
        time = datetime.fromisoformat(text)
    except ValueError:
        return None, False
    return time.replace(tzinfo=time.tzinfo or UTC).timestamp(), time.tzinfo is None


def _scale(title: str, unit: str) -> tuple[float, str]:
    """The factor that turns a cell into its series' unit, and that unit."""
    factor, base = _without_prefix(unit)
    for metric, (shown, own, own_factor) in OWN_UNITS.items():
        if base == shown and re.fullmatch(metric, split_selector(title)[0]):
            return factor * own_factor, own
    return factor, base


def _without_prefix(unit: str) -> tuple[float, str]:
    """Grafana picks a prefix for each cell, so 900 MiB may follow 1.2 GiB."""
    if match := UNIT.fullmatch(unit):
        return (1024.0 if match[1].endswith("i") else 1000.0) ** POWERS[match[1][0]], match[2]
    return WORDS.get(unit) or WORDS.get(unit.removesuffix("s")) or (1.0, unit)
