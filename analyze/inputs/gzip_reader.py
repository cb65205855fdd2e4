"""Read gzip with ISA-L, which is several times faster than zlib.

ISA-L's file class drops the last block before a cut or a bad checksum, and that block holds the
newest lines of a log. So the header and the trailer are read here, and ISA-L only inflates.
"""

import gzip
import struct
from collections.abc import Callable, Iterator
from typing import cast

from isal import igzip_lib, isal_zlib

MAGIC = b"\x1f\x8b"
HEADER, TRAILER = struct.Struct("<2xBB6x"), struct.Struct("<II")
DEFLATE = 8
HAS_CHECKSUM, HAS_EXTRA, HAS_NAME, HAS_COMMENT = 2, 4, 8, 16
# Corrupt data costs the output of one step, so steps start small and grow with the file.
SMALLEST_STEP, LARGEST_STEP, STEP_SHARE = 1 << 12, 1 << 20, 64

InflateError = cast(type[Exception], igzip_lib.IsalError)


class GzipReader:
    def __init__(self, read_packed: Callable[[int], bytes]) -> None:
        self._read_packed = read_packed
        self._unused = b""
        self._blocks = self._members()

    def read(self, _: int) -> bytes:
        """The next block, of any size; empty at the end."""
        return next(self._blocks, b"")

    def _members(self) -> Iterator[bytes]:
        while self._skip_padding():
            self._skip_header()
            inflate = igzip_lib.IgzipDecompressor(igzip_lib.DECOMP_DEFLATE)
            checksum = size = 0
            while not inflate.eof:
                step = min(max(size // STEP_SHARE, SMALLEST_STEP), LARGEST_STEP)
                packed = self._some(step // 4) if inflate.needs_input else b""
                is_starved = inflate.needs_input and not packed
                if block := inflate.decompress(packed, step):
                    checksum, size = isal_zlib.crc32(block, checksum), size + len(block)
                    yield block
                elif is_starved and not inflate.eof:
                    raise EOFError
            self._unused = inflate.unused_data + self._unused
            if TRAILER.unpack(self._exactly(TRAILER.size)) != (checksum, size & 0xFFFFFFFF):
                raise gzip.BadGzipFile("CRC check failed")

    def _skip_padding(self) -> bool:
        """Skip the zeros between gzip members, and return whether any data follows."""
        while data := self._some(SMALLEST_STEP):
            if data := data.lstrip(b"\0"):
                self._unused = data + self._unused
                return True
        return False

    def _skip_header(self) -> None:
        if any(self._exactly(1)[0] != byte for byte in MAGIC):
            raise gzip.BadGzipFile("other data follows its end")
        method, flags = HEADER.unpack(MAGIC + self._exactly(HEADER.size - len(MAGIC)))
        if method != DEFLATE:
            raise gzip.BadGzipFile("unknown method")
        if flags & HAS_EXTRA:
            self._exactly(int.from_bytes(self._exactly(2), "little"))
        for text in (HAS_NAME, HAS_COMMENT):
            while flags & text and self._exactly(1) != b"\0":
                pass
        if flags & HAS_CHECKSUM:
            self._exactly(2)

    def _some(self, count: int) -> bytes:
        data, self._unused = self._unused[:count], self._unused[count:]
        return data or self._read_packed(count)

    def _exactly(self, count: int) -> bytes:
        data = self._some(count) if count else b""
        if len(data) < count:
            data += self._read_packed(count - len(data))
        if len(data) < count:
            raise EOFError
        return data
