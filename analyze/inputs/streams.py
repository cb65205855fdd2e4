"""Forward-only byte streams that end quietly at damage, and remember that they did."""

import bz2
import gzip
import hashlib
import lzma
import sys
import zipfile
import zlib
from collections.abc import Callable, Iterator
from typing import Any

from . import gzip_reader

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

BLOCK_BYTES = 1 << 16

DECOMPRESSORS: dict[bytes, Callable[[Any], Any]] = {
    b"\xfd7zXZ\x00": lzma.LZMAFile,
    **{b"BZh%d1AY&SY" % level: bz2.BZ2File for level in range(1, 10)},
    b"\x28\xb5\x2f\xfd": zstd.ZstdFile,
    b"\x50\x2a\x4d\x18": zstd.ZstdFile,  # pzstd starts with a skippable frame.
}
MAGICS = (gzip_reader.MAGIC, *DECOMPRESSORS)
CORRUPTIONS = (
    gzip.BadGzipFile,
    gzip_reader.InflateError,
    zlib.error,
    lzma.LZMAError,
    zstd.ZstdError,
    zipfile.BadZipFile,
)
CUT_SHORT = "it is cut short"

Meter = Callable[[int], None]


def in_small_steps(file: Any) -> Callable[[int], bytes]:
    """Read a compressed file in small blocks, since a read that meets damage loses all its data."""
    return lambda count: file.read1(min(count, BLOCK_BYTES))


class Stream:
    def __init__(
        self, read_some: Callable[[int], bytes], size: int | None = None, meter: Meter | None = None
    ) -> None:
        self.damage: str | None = None
        self._read_some = read_some
        self._remaining = size
        self._meter = meter
        self._buffer = b""
        self._start = 0  # The offset of the buffer's first unread byte.
        self._position = 0
        self._ended = False
        self._digest: hashlib._Hash | None = None

    def peek(self, count: int) -> bytes:
        missing = count - (len(self._buffer) - self._start)
        if missing > 0 and not self._ended:
            rest = [memoryview(self._buffer)[self._start :]] if missing < count else []
            self._buffer, self._start = b"".join([*rest, *self._blocks(missing)]), 0
        return self._buffer[self._start : self._start + count]

    def read(self, count: int) -> bytes:
        missing = count - (len(self._buffer) - self._start)
        if missing <= 0 or self._ended:
            data = self._buffer[self._start : self._start + count]
            self._start += len(data)
        else:  # The last block becomes the buffer, so that each byte is copied once.
            *blocks, last = memoryview(self._buffer)[self._start :], *self._blocks(missing)
            self._buffer, self._start = last, min(count - sum(map(len, blocks)), len(last))
            data = b"".join([*blocks, memoryview(last)[: self._start]])
        self._position += len(data)
        return data

    def tell(self) -> int:
        return self._position

    def seek(self, position: int) -> None:
        while self._position < position and self.read(min(BLOCK_BYTES, position - self._position)):
            pass

    def drain(self) -> None:
        """Read to the end, where a compressed stream keeps its checksum."""
        while self.read(BLOCK_BYTES):
            pass

    def start_digest(self) -> None:
        """Call it before the first read."""
        self._digest = hashlib.sha256(self._buffer)

    @property
    def sha256(self) -> str | None:
        return self._digest.hexdigest() if self._digest else None

    def decompressed(self, meter: Meter) -> "Stream | None":
        head = self.peek(16)
        if not head.startswith(MAGICS):
            return None
        if head.startswith(gzip_reader.MAGIC):
            return Stream(gzip_reader.GzipReader(self.read).read, meter=meter)
        opener = next(DECOMPRESSORS[magic] for magic in MAGICS if head.startswith(magic))
        return Stream(in_small_steps(opener(self)), meter=meter)

    def _blocks(self, missing: int) -> Iterator[bytes]:
        while missing > 0 and not self._ended:
            block = self._next_block(max(missing, BLOCK_BYTES))
            missing -= len(block)
            yield block

    def _next_block(self, size: int) -> bytes:
        wanted = size if self._remaining is None else min(size, self._remaining)
        block = b""
        try:
            block = self._read_some(wanted) if wanted else b""
        except EOFError:
            self.damage = CUT_SHORT
        except CORRUPTIONS as error:
            self.damage = f"its compressed data is corrupt ({error})"
        except OSError as error:
            self.damage = f"it could not be read ({error.strerror or error})"
        if self._meter:
            self._meter(len(block))
        if self._digest:
            self._digest.update(block)
        self._ended = not block
        if self._remaining:
            self._remaining -= len(block)
            if self._ended:
                self.damage = self.damage or CUT_SHORT
        return block
