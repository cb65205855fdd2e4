"""Keep the lines where a GPU's series peaks or changes, so that a finding can cite its sample."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable

import pyarrow as pa
import pyarrow.compute as pc

# A series with more values than this is a gauge, of which only the extremes are kept.
MOST_STATES = 12
FIRST_LOOK_ROWS = 4000
# DCGM's markers for no value would pass for the peak.
MARKERS = ((2147483632, 2147483647), (140737488355328, 140737488355343), (9.2e18, float("inf")))

Quote = tuple[int, str]  # A line's number and text.


class Landmarks:
    def __init__(self) -> None:
        self.by_series: defaultdict[int, dict[float, Quote]] = defaultdict(dict)
        self._gauges: set[int] = set()

    def note(
        self,
        rows: pa.Table,
        series_ids: Collection[int],
        quote: Callable[[dict[str, float]], Quote],
    ) -> None:
        """Record the new extremes and states of these series in a batch of samples."""
        if not series_ids:
            return
        rows = _readings(rows)
        extremes, states = set(), set()
        ranges = list(_ranges(rows))
        for series_id, low, high in ranges:
            if series_id not in series_ids:
                continue
            known = self.by_series[series_id]
            if low < high and series_id not in self._gauges:
                states.add(series_id)
            if not known or low < min(known):
                extremes.add((series_id, low))
            if not known or high > max(known):
                extremes.add((series_id, high))
            if low == high and low not in known and series_id not in self._gauges:
                states.add(series_id)
        if not extremes and not states:
            return
        rows = rows.append_column("place", pa.arange(0, len(rows)))
        if states:  # The first rows reveal most gauges, whose values then need no listing.
            self._first_places(rows.slice(0, FIRST_LOOK_ROWS))
        (series_id, low, high), *others = ranges
        if not others and (low == high or series_id in self._gauges):
            ends = {value for _, value in extremes} if low < high else {low}
            places = sorted(pc.index(rows["value"], end).as_py() for end in ends)
            firsts = rows.take(pa.array(places, pa.int64()))
        else:
            firsts = self._firsts(rows, extremes, states)
        for row in firsts.to_pylist():
            self._keep(row, quote)

    def _firsts(
        self, rows: pa.Table, extremes: set[tuple[int, float]], states: set[int]
    ) -> pa.Table:
        values = {value for _, value in extremes}

        def wanted(table: pa.Table) -> pa.Table:
            is_state = _among(table["series_id"], states - self._gauges)
            is_changed = _among(table["series_id"], {series_id for series_id, _ in extremes})
            return table.filter(
                pc.or_(is_state, pc.and_(is_changed, _among(table["value"], values)))
            )

        return rows.take(wanted(self._first_places(wanted(rows)))["place_min"].sort())

    def _first_places(self, rows: pa.Table) -> pa.Table:
        """Where each series first has each value. One with many is noted as a gauge."""
        firsts = _grouped(rows, ["series_id", "value"], [("place", "min")])
        for tally in pc.value_counts(firsts["series_id"]).to_pylist():
            if tally["counts"] > MOST_STATES:
                self._gauges.add(tally["values"])
        return firsts

    def _keep(self, row: dict[str, float], quote: Callable[[dict[str, float]], Quote]) -> None:
        series_id, value = int(row["series_id"]), row["value"]
        known = self.by_series[series_id]
        if value not in known:
            known[value] = quote(row)
        if len(known) > MOST_STATES:
            self._gauges.add(series_id)
            self.by_series[series_id] = {end: known[end] for end in (min(known), max(known))}


def _readings(rows: pa.Table) -> pa.Table:
    values = rows["value"]
    usable = pc.greater_equal(values, 0.0)
    if pc.any(pc.greater_equal(values, float(MARKERS[0][0]))).as_py():
        for first, last in MARKERS:
            usable = pc.and_(
                usable, pc.or_(pc.less(values, float(first)), pc.greater(values, float(last)))
            )
    return rows if pc.all(usable).as_py() else rows.filter(usable)


def _ranges(rows: pa.Table) -> Iterable[tuple[int, float, float]]:
    """Each series' lowest and highest value."""
    first, last = pc.min_max(rows["series_id"]).as_py().values()
    if len(rows) and first == last:
        return [(first, *pc.min_max(rows["value"]).as_py().values())]
    ranges = _grouped(rows, ["series_id"], [("value", "min"), ("value", "max")])
    return zip(*ranges.to_pydict().values(), strict=True)


def _grouped(rows: pa.Table, keys: list[str], aggregates: list[tuple[str, str]]) -> pa.Table:
    return rows.group_by(keys, use_threads=False).aggregate(aggregates)


def _among(column: pa.ChunkedArray, values: Collection[float]) -> pa.ChunkedArray:
    return pc.is_in(column, value_set=pa.array(list(values), column.type))
