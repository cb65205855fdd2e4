"""Split a source's lines by host. Parsers see one host's lines side by side, renumbered."""

import array
import tempfile
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import IO

import pyarrow as pa
import pyarrow.compute as pc

from .line_owners import Owners
from .text import CHUNK_BYTES, Chunk

IN_MEMORY_BYTES = 32 << 20


@dataclass
class LineNumbers:
    """Maps the line numbers that a parser saw back to those in the file."""

    start: int = 0  # Lines before this one kept their numbers.
    in_file: "array.array[int]" = field(default_factory=lambda: array.array("q"))

    def __bool__(self) -> bool:
        return bool(self.in_file)

    def of(self, line: int) -> int:
        index = line - self.start
        if index < 0 or not self.in_file:
            return line
        beyond = max(index - len(self.in_file) + 1, 0)
        return self.in_file[index - beyond] + beyond

    def of_column(self, lines: pa.ChunkedArray) -> pa.Array:
        return pa.array([line and self.of(line) for line in lines.to_pylist()], pa.int64())


@dataclass
class HostPart:
    chunks: Iterator[Chunk]
    numbers: LineNumbers
    owner: str | None = None  # The host. For the first part, it is set while the chunks are read.


class HostParts:
    """The first host's lines stream through. Other hosts' lines wait in a temporary file."""

    def __init__(self, chunks: Iterable[Chunk], owners: Owners) -> None:
        self._chunks = chunks
        self._owners = owners
        self._first_line = 0
        self._numbers: dict[str, LineNumbers] = {}
        self._spooled: defaultdict[str, list[tuple[int, int]]] = defaultdict(list)

    def __iter__(self) -> Iterator[HostPart]:
        with tempfile.SpooledTemporaryFile(IN_MEMORY_BYTES) as waiting:
            first = HostPart(iter(()), LineNumbers())
            first.chunks = self._first_hosts_lines(first, waiting)
            yield first
            for _ in first.chunks:
                pass
            for owner, numbers in self._numbers.items():
                yield HostPart(self._replay(owner, waiting), numbers, owner)

    def _first_hosts_lines(self, part: HostPart, waiting: IO[bytes]) -> Iterator[Chunk]:
        for chunk in self._chunks:
            self._first_line = self._first_line or chunk.first_line
            labelled = self._owners.label(chunk)
            if labelled is None:
                yield chunk
                continue
            if part.owner is None:
                has_begun = chunk.first_line > self._first_line
                earlier = self._owners.first_owner if has_begun else None
                part.owner = earlier or labelled[0][0].as_py()
                part.numbers.start = chunk.first_line
            for owner, numbers, data in _by_owner(*labelled, chunk.first_line):
                if owner == part.owner:
                    line = part.numbers.start + len(part.numbers.in_file)
                    part.numbers.in_file.extend(numbers)
                    yield Chunk(line, data)
                else:
                    self._numbers.setdefault(owner, LineNumbers(self._first_line))
                    self._numbers[owner].in_file.extend(numbers)
                    self._spooled[owner].append((waiting.tell(), len(data)))
                    waiting.write(data)

    def _replay(self, owner: str, waiting: IO[bytes]) -> Iterator[Chunk]:
        line, data = self._first_line, bytearray()
        for place in self._spooled[owner]:
            waiting.seek(place[0])
            data += waiting.read(place[1])
            if len(data) >= CHUNK_BYTES or place is self._spooled[owner][-1]:
                yield Chunk(line, bytes(data))
                line += data.count(b"\n")
                data.clear()


def _by_owner(
    owners: pa.Array, lines: pa.Array, first_line: int
) -> Iterator[tuple[str, list[int], bytes]]:
    encoded = owners.dictionary_encode()
    order = pc.sort_indices(encoded.indices).cast(pa.int64())  # The sort is stable.
    ends = pc.run_end_encode(encoded.indices.take(order)).run_ends.to_pylist()
    runs = pa.ListArray.from_arrays([0, *ends], lines.take(order))
    texts = pc.binary_join(runs, "\n").cast(pa.binary()).to_pylist()
    numbers = pc.add(order, first_line).to_pylist()
    for owner, start, end, text in zip(
        encoded.dictionary.to_pylist(), [0, *ends], ends, texts, strict=False
    ):
        yield owner, numbers[start:end], text + b"\n"
