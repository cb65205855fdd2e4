"""Read a storm's lines by position, since a regex that captures takes microseconds on each.

Lines that differ only in hexadecimal digits have one shape. One line of each shape is matched in
full, and the others are cut where it was.
"""

import re
from functools import cache
from typing import NamedTuple

import pyarrow as pa
import pyarrow.compute as pc
import stringzilla

from ...base.linear_regex import linear, without_groups
from .log_patterns import Keywords, Pattern, patterns
from .text_spans import Cutter, Span, packed

TO_SHAPE = bytes.maketrans(b"123456789abcdef", b"0" * 15)
CLOCK = re.compile(
    rb"(?<![\d:])(?P<wall>\d\d:\d\d:\d\d)(?:[.,]\d+)?(?!:)|^(?P<epoch>\d{10})\.\d{6}\b"
    rb"|(?:^|(?<=\[)) *+(?P<uptime>\d{1,9}\.\d{3,9})(?:\]| <[ \d.]*>\])"
)
STORM_LINES = 1000  # In one chunk. Fewer are cheaper to read one by one.
LINES_TO_A_SHAPE = 4
LONGEST_PREFIX = 200
MOST_LAYOUTS = 5000
NOWHERE = (0, 0)


class LineLayout(NamedTuple):
    """Where the lines of one shape keep their parts, in bytes."""

    pid: Span
    uptime: Span
    wall: Span
    epoch: Span
    key: list[Span]  # The prefix without its clocks, and all that the pattern picks out but pid.


class Shaped:
    """A chunk's lines by shape. Keywords are sought in each shape, not in each line."""

    def __init__(self, lines: pa.Array) -> None:
        self.lines = lines
        self.shapes = shapes_of(lines).dictionary_encode()
        self._keywords = _shaped_keywords()
        self._present = self._keywords.among(self.shapes.dictionary)
        any_keyword = self._keywords.any_of(self._present)
        self._has_keyword = pc.match_substring_regex(self.shapes.dictionary, any_keyword)
        # The indexes of the lines that may match a pattern.
        self.candidates = pc.indices_nonzero(self._has_keyword.take(self.shapes.indices))

    @property
    def is_storm(self) -> bool:
        return len(self.candidates) >= max(
            STORM_LINES, LINES_TO_A_SHAPE * self._has_keyword.true_count
        )

    def examples(self) -> bytes:
        """The first line of each shape, which is far less text to search."""
        return b"\n".join(self.lines.take(first_of_each(self.shapes)).view(pa.binary()).to_pylist())

    def matching(self, indexes: pa.Array) -> pa.Array:
        """Those of these lines that match a pattern."""
        tried = indexes.filter(self._has_keyword.take(self.shapes.indices.take(indexes)))
        if not len(tried):
            return tried
        any_pattern = without_groups(patterns()[number].regex for number in self._present)
        return tried.filter(pc.match_substring_regex(self.lines.take(tried), any_pattern))

    def pattern_numbers(self) -> pa.Array:
        """Each candidate's pattern. Lines are matched, not shapes: a digit may decide the kind."""
        lines, shapes = self.lines.take(self.candidates), self._candidate_shapes
        numbers = pa.nulls(len(lines), pa.int64())
        for number in self._present:
            has_keyword = pc.match_substring(shapes.dictionary, self._keywords.all[number])
            is_tried = pc.and_(has_keyword.take(shapes.indices), numbers.is_null())
            if is_tried.true_count:
                tried = lines.filter(is_tried) if is_tried.false_count else lines
                matches = pc.match_substring_regex(tried, patterns()[number].regex)
                numbers = pc.replace_with_mask(numbers, is_tried, pc.if_else(matches, number, None))
        return numbers

    @property
    def _candidate_shapes(self) -> pa.DictionaryArray:
        used = self.shapes.indices.take(self.candidates).dictionary_encode()
        return pa.DictionaryArray.from_arrays(
            used.indices, self.shapes.dictionary.take(used.dictionary)
        )


class StormReader:
    def __init__(self) -> None:
        self._layouts: dict[tuple[int, bytes], LineLayout] = {}

    def describe(self, shaped: Shaped) -> pa.Table | None:
        """The lines that match a pattern, as `log_runs` takes them, numbered from 0."""
        lines, shapes, numbers = shaped.lines, shaped.shapes, shaped.pattern_numbers()
        indexes = shaped.candidates.filter(numbers.is_valid()).cast(pa.int64())
        count = len(shapes.dictionary)
        pairs = pc.add(pc.multiply(numbers.drop_null(), count), shapes.indices.take(indexes))
        pairs = pairs.dictionary_encode()
        examples = indexes.take(first_of_each(pairs))
        used = [pair // count for pair in pairs.dictionary.to_pylist()]
        texts = lines.take(examples).view(pa.binary()).to_pylist()
        layouts = [self._layout(number, text) for number, text in zip(used, texts, strict=True)]
        cutter = _Cutter(lines, indexes, pairs.indices)
        try:
            uptimes = cutter.numbers([layout.uptime for layout in layouts])
            epochs = cutter.numbers([layout.epoch for layout in layouts])
        except pa.ArrowInvalid:  # A line has a hex letter where others of its shape have a digit.
            return None
        walls = _seconds_of_day(cutter.cut([layout.wall for layout in layouts]))

        def each(values: list[object], kind: pa.DataType) -> pa.Array:
            return pa.array(values, kind).take(pairs.indices)

        found = [patterns()[number] for number in used]
        stands_alone = [pattern.may_be_boot or pattern.follows_another for pattern in found]
        names = [None if alone else b"%d" % n for n, alone in zip(used, stands_alone, strict=True)]
        pieces = [
            cutter.cut([layout.key[n] if layout.key[n:] else NOWHERE for layout in layouts])
            for n in range(max((len(layout.key) for layout in layouts), default=0))
        ]
        # Layouts are padded to the longest in their chunk, which must not show in the key.
        keys = pc.binary_join_element_wise(each([*names], pa.binary()), *pieces, b"\n")
        keys = keys.dictionary_encode()
        trimmed = pc.ascii_rtrim(keys.dictionary.view(pa.string()), "\n")
        columns = {
            "line": indexes,
            "key": pa.DictionaryArray.from_arrays(keys.indices, trimmed),
            "pid": cutter.cut([layout.pid for layout in layouts]).view(pa.string()),
            "uptime_s": uptimes,
            "wall_s": pc.coalesce(epochs, walls),
            "gap_s": each([pattern.gap_s for pattern in found], pa.float64()),
            "is_timeless": each([pattern.is_timeless for pattern in found], pa.bool_()),
            "may_be_boot": each([pattern.may_be_boot for pattern in found], pa.bool_()),
        }
        return pa.table(columns)

    def _layout(self, number: int, line: bytes) -> LineLayout:
        key = number, line.translate(TO_SHAPE)
        if (layout := self._layouts.get(key)) is None:
            if len(self._layouts) > MOST_LAYOUTS:
                self._layouts.clear()
            layout = self._layouts[key] = _layout(patterns()[number], line)
        return layout


def shapes_of(lines: pa.Array) -> pa.Array:
    _, offsets, text = lines.buffers()
    shaped = pa.py_buffer(stringzilla.translate(memoryview(text), TO_SHAPE))
    return pa.Array.from_buffers(pa.string(), len(lines), [None, offsets, shaped], 0, lines.offset)


@cache
def _shaped_keywords() -> Keywords:
    return Keywords(one.keyword.encode().translate(TO_SHAPE).decode() for one in patterns())


def _layout(pattern: Pattern, line: bytes) -> LineLayout:
    regex = linear(pattern.whole_line.encode())
    match = regex.match(line)
    spans: dict[str | None, Span] = {
        name.decode(): max(match.span(index), NOWHERE) for name, index in regex.groupindex.items()
    }
    prefix_end = spans.pop("message")[0]
    del spans["prefix"]
    pid = spans.pop("pid", NOWHERE)
    clocks: dict[str | None, Span] = {}
    between, at = [], 0
    for clock in CLOCK.finditer(line, 0, min(prefix_end, LONGEST_PREFIX)):
        if clock.lastgroup not in clocks:
            clocks[clock.lastgroup] = clock.span(clock.lastindex or 0)
            between.append((at, clock.start()))
            at = clock.end()
    words = [span for span in (*between, (at, prefix_end)) if line[slice(*span)].strip(b" [")]
    uptime, wall, epoch = (clocks.get(name, NOWHERE) for name in ("uptime", "wall", "epoch"))
    return LineLayout(pid, uptime, wall, epoch, [*spans.values(), *words])


class _Cutter:
    """Cuts a span from each of some lines, as its layout says."""

    def __init__(self, lines: pa.Array, indexes: pa.Array, layout_numbers: pa.Array) -> None:
        self._cutter = Cutter(lines, indexes)
        self._layout_numbers = layout_numbers

    def cut(self, spans: list[Span]) -> pa.Array:
        if all(start == end for start, end in spans):
            return pa.repeat(b"", len(self._layout_numbers))
        return self._cutter.cut(packed(spans).take(self._layout_numbers))

    def numbers(self, spans: list[Span]) -> pa.Array:
        texts = self.cut(spans)
        return pc.if_else(pc.equal(texts, b""), None, texts).cast(pa.float64())


def first_of_each(encoded: pa.DictionaryArray) -> pa.Array:
    """Where each value first appears. `dictionary_encode` numbers them in that order."""
    highest = pc.cumulative_max(encoded.indices)
    return pc.indices_nonzero(pc.greater(pc.pairwise_diff(highest), 0).fill_null(True))


def _seconds_of_day(times: pa.Array) -> pa.Array:
    encoded = times.view(pa.string()).dictionary_encode()
    parsed = pc.strptime(encoded.dictionary, "%H:%M:%S", "s", error_is_null=True)
    return parsed.cast(pa.int64()).cast(pa.float64()).take(encoded.indices)
