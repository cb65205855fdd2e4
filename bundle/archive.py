"""Write a bundle member by member, so that a host that dies midway leaves a readable start."""

import errno
import hashlib
import json
import os
import struct
import tarfile
import time
import zlib
from typing import Any, Collection, Dict, Iterable, List, NamedTuple

GZIP_HEADER = b"\x1f\x8b\x08\0\0\0\0\0\0\x03"
DISK_FULL_ERRORS = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)


class DiskFull(OSError):
    """The member did not fit, and the bundle is as it was before."""


class _Mark(NamedTuple):
    """A place between members, to which the gzip stream can be wound back."""

    offset: int = 0
    crc: int = 0
    length: int = 0


class BundleWriter:
    """Deflates each member apart within one gzip stream, so that the last can be removed."""

    def __init__(self, descriptor: int, folder: str, can_rewind: bool) -> None:
        self._descriptor = descriptor
        self._folder = folder
        self._can_rewind = can_rewind
        self._marks: List[_Mark] = [_Mark(self._write(GZIP_HEADER))]
        self.names: List[str] = []

    def add(self, name: str, blocks: Collection[bytes], last: bool = False) -> str:
        """Add a file, and return its SHA-256."""
        member = tarfile.TarInfo("{}/{}".format(self._folder, name))
        member.size = sum(map(len, blocks))
        member.mtime = int(time.time())
        member.mode = 0o600
        padding = bytes(-member.size % tarfile.BLOCKSIZE + (2 * tarfile.BLOCKSIZE if last else 0))
        try:
            self._deflate([member.tobuf(tarfile.PAX_FORMAT, "utf-8"), *blocks, padding], last)
        except OSError as error:
            if not self._can_rewind or error.errno not in DISK_FULL_ERRORS:
                raise
            self._rewind()
            raise DiskFull(error.errno, error.strerror) from error
        self.names.append(name)
        digest = hashlib.sha256()
        for block in blocks:
            digest.update(block)
        return digest.hexdigest()

    def add_json(self, name: str, document: Dict[str, Any], last: bool = False) -> None:
        self.add(name, [json.dumps(document, indent=2).encode() + b"\n"], last)

    def remove_last(self) -> str:
        """Remove the last member to make room, and return its name."""
        self._marks.pop()
        self._rewind()
        return self.names.pop()

    def _deflate(self, blocks: Iterable[bytes], last: bool) -> None:
        offset, crc, length = self._marks[-1]
        deflater = zlib.compressobj(6, zlib.DEFLATED, -zlib.MAX_WBITS)
        for block in blocks:
            crc, length = zlib.crc32(block, crc), length + len(block)
            offset += self._write(deflater.compress(block))
        offset += self._write(deflater.flush(zlib.Z_FINISH if last else zlib.Z_FULL_FLUSH))
        if last:
            offset += self._write(struct.pack("<II", crc, length % 2**32))
        self._marks.append(_Mark(offset, crc, length))

    def _rewind(self) -> None:
        os.ftruncate(self._descriptor, self._marks[-1].offset)
        os.lseek(self._descriptor, 0, os.SEEK_END)

    def _write(self, data: bytes) -> int:
        view = memoryview(data)
        while view:
            view = view[os.write(self._descriptor, view) :]
        return len(data)
