"""Cut a file at its headings, as it streams past."""

import itertools
from collections.abc import Callable, Iterable, Iterator
from typing import TypeVar

from .text import Chunk

Heading = TypeVar("Heading")
# Takes whole lines, and yields each heading's start, end and content.
Finder = Callable[[bytes], Iterable[tuple[int, int, Heading]]]


def split(
    chunks: Iterable[Chunk], find: Finder[Heading], opening: Heading
) -> Iterator[tuple[Heading, Iterator[Chunk]]]:
    """Each heading with its body; read them in order. `opening` heads any text before the first."""
    pieces = _pieces(chunks, find, opening)
    for (_, heading), body in itertools.groupby(pieces, lambda piece: piece[0]):
        yield heading, (chunk for _, chunk in body if chunk.data)


def _pieces(
    chunks: Iterable[Chunk], find: Finder[Heading], heading: Heading
) -> Iterator[tuple[tuple[int, Heading], Chunk]]:
    count = 0  # Tells apart two equal headings in a row.
    for chunk in chunks:
        start, line = 0, chunk.first_line
        for heading_start, heading_end, found in find(chunk.data):
            yield (count, heading), Chunk(line, chunk.data[start:heading_start])
            line += chunk.data.count(b"\n", start, heading_end)
            start, heading, count = heading_end, found, count + 1
        yield (count, heading), Chunk(line, chunk.data[start:])


def unless_blank(chunks: Iterator[Chunk]) -> Iterator[Chunk] | None:
    """The chunks from the first that holds any text, or None if none does."""
    first = next((chunk for chunk in chunks if chunk.data and not chunk.data.isspace()), None)
    return itertools.chain([first], chunks) if first else None
