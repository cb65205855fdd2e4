"""Save what a second parser needs of a long text, while the first streams it."""

from collections.abc import Iterator, Sequence
from typing import IO

import pyarrow as pa
import pyarrow.compute as pc

from ..base.linear_regex import without_groups
from .host_parts import LineNumbers
from .text import Chunk, ChunkCopy

REACH_LINES = 20  # Enough for the lines to quote, and for a table's heading.
STAMPED = r"\d{4}-\d\d-\d\d[ T]\d\d:\d\d:\d\d"


class SelectedLines:
    """The lines that match any of the patterns, with those near them, side by side."""

    def __init__(self, file: IO[bytes], patterns: Sequence[str], given: LineNumbers) -> None:
        self.numbers = LineNumbers(1)
        self._copy = ChunkCopy(file)
        self._pattern = without_groups(patterns)
        self._given = given

    def add(self, chunk: Chunk) -> Chunk:
        if chunk.matches(self._pattern):
            lines = chunk.lines()
            indexes = pa.arange(0, len(lines))
            hits = pc.if_else(pc.match_substring_regex(lines, self._pattern), indexes, None)
            distance = pc.min_element_wise(
                pc.subtract(indexes, pc.fill_null_forward(hits)),
                pc.subtract(pc.fill_null_backward(hits), indexes),
            )
            dating = pc.is_in(indexes, _dating_lines(lines, hits.drop_null()))
            kept = indexes.filter(pc.or_(pc.less_equal(distance, REACH_LINES), dating))
            texts = lines.take(kept).view(pa.binary()).to_pylist()
            self._copy.add(Chunk(len(self.numbers.in_file) + 1, b"\n".join([*texts, b""])))
            numbers = pc.add(kept, chunk.first_line).to_pylist()
            self.numbers.in_file.extend(map(self._given.of, numbers) if self._given else numbers)
        return chunk

    def __iter__(self) -> Iterator[Chunk]:
        return iter(self._copy)


def _dating_lines(lines: pa.Array, hits: pa.Array) -> pa.Array:
    """A line with no stamp is dated by the last one above it, however far."""
    undated = hits.filter(pc.invert(pc.match_substring_regex(lines.take(hits), STAMPED)))
    if not len(undated):
        return undated
    stamped = pc.if_else(pc.match_substring_regex(lines, STAMPED), pa.arange(0, len(lines)), None)
    return pc.fill_null_forward(stamped).take(undated).drop_null()
