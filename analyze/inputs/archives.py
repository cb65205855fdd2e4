"""List the entries of a tar or zip archive in one pass, as far as it can be read."""

import stat
import struct
import tarfile
import zipfile
import zlib
from collections.abc import Iterator
from typing import IO, NamedTuple, cast

from .streams import BLOCK_BYTES, CUT_SHORT, Meter, Stream, in_small_steps

END_BLOCK = bytes(tarfile.BLOCKSIZE)
LARGEST_TAR_HEADER = 16 << 20
CORRUPT_INDEX = "its index is corrupt"

ZIP_MAGIC = b"PK\x03\x04"
ZIP_HEADER = struct.Struct("<6xHH4xIIIHH")
ZIP_ENCRYPTED, ZIP_SIZE_FOLLOWS = 1, 8
ZIP_ERRORS = (zipfile.BadZipFile, NotImplementedError, ValueError, OSError, struct.error)


class Entry(NamedTuple):
    """A file, a link, or the reason why a file cannot be opened."""

    name: str
    content: Stream | None = None
    size: int = 0
    link: str | None = None  # The link's target, relative to the link's folder.
    fault: str | None = None


def is_tar(stream: Stream) -> bool:
    header = stream.peek(tarfile.BLOCKSIZE)
    if header[257:262] == b"ustar":
        return True
    if header[99:100] != b"\0":
        return False
    try:  # The oldest tar format has no magic, only a checksum.
        tarfile.TarInfo.frombuf(header, "utf-8", "replace")
    except tarfile.HeaderError:
        return False
    return True


def tar_entries(stream: Stream) -> Iterator[Entry]:
    while is_tar(stream) and not stream.damage:  # Archives may be joined end to end.
        yield from _one_tar(stream)
        while blocks := _leading_zeros(stream.peek(BLOCK_BYTES)) // tarfile.BLOCKSIZE:
            stream.read(blocks * tarfile.BLOCKSIZE)
    if stream.peek(tarfile.BLOCKSIZE).strip(b"\0"):
        stream.damage = stream.damage or "other data follows the end of the archive"


def _leading_zeros(data: bytes) -> int:
    return len(data) - len(data.lstrip(b"\0"))


class _HeaderReader:
    """The stream with a cap on reads: tarfile would load a header of any stated size."""

    def __init__(self, stream: Stream) -> None:
        self._stream = stream
        self.tell, self.seek = stream.tell, stream.seek

    def read(self, count: int) -> bytes:
        if not 0 <= count <= LARGEST_TAR_HEADER:
            raise tarfile.ReadError(CORRUPT_INDEX)
        return self._stream.read(count)


def _one_tar(stream: Stream) -> Iterator[Entry]:
    try:
        archive = tarfile.TarFile(fileobj=cast(IO[bytes], _HeaderReader(stream)), encoding="utf-8")
        while entry := archive.next():
            name = entry.name.removeprefix("./")
            if entry.issym():
                yield Entry(name, link=entry.linkname)
            elif entry.islnk():
                yield Entry(name, link="../" * name.count("/") + entry.linkname)
            elif entry.isfile():
                # Skip a sparse file's holes: they are NULs, which the text reader drops anyway.
                pieces = cast(list[tuple[int, int]] | None, entry.sparse)
                size = max(entry.size if pieces is None else sum(size for _, size in pieces), 0)
                # Not extractfile, which drops the last bytes of a member that is cut short.
                yield Entry(name, Stream(stream.read, size), size)
        # tarfile takes a missing or bad header for the end, but a true end is a run of zeros.
        if stream.peek(tarfile.BLOCKSIZE) != END_BLOCK:
            corrupt = stream.peek(1) not in (b"", b"\0")
            stream.damage = stream.damage or (CORRUPT_INDEX if corrupt else CUT_SHORT)
    except (tarfile.TarError, ValueError, IndexError, RecursionError):
        stream.damage = stream.damage or (CORRUPT_INDEX if stream.peek(1) else CUT_SHORT)


def open_zip(file: IO[bytes]) -> zipfile.ZipFile | None:
    """The archive, or None if its index, at the end of the file, is lost."""
    try:
        archive = zipfile.ZipFile(file)
    except ZIP_ERRORS:
        return None
    # In a cut archive the last index may be that of another zip stored inside it.
    return archive if any(not info.header_offset for info in archive.infolist()) else None


def zip_name(stored: str) -> str:
    return stored.replace("\\", "/").removeprefix("./")


def zip_entries(archive: zipfile.ZipFile, meter: Meter) -> Iterator[Entry]:
    for info in archive.infolist():
        name = zip_name(info.filename)
        if name.endswith("/"):
            continue
        if info.flag_bits & ZIP_ENCRYPTED:
            yield Entry(name, fault="it is encrypted; unpack the archive first")
            continue
        try:
            member = cast(zipfile.ZipExtFile, archive.open(info))
        except ZIP_ERRORS as error:
            yield Entry(name, fault=f"it could not be unpacked ({error})")
            continue
        with member:
            content = Stream(in_small_steps(member), meter=meter)
            if stat.S_ISLNK(info.external_attr >> 16):
                yield Entry(name, link=content.read(4096).decode(errors="replace"))
            else:
                yield Entry(name, content, info.file_size)


def salvaged_zip_entries(stream: Stream, meter: Meter) -> Iterator[Entry]:
    """Walk a zip that has lost its index, by the header in front of each member."""
    while len(header := stream.read(ZIP_HEADER.size)) == ZIP_HEADER.size:
        flags, method, _, size, _, name_size, extra_size = ZIP_HEADER.unpack(header)
        if not header.startswith(ZIP_MAGIC) or flags & ZIP_ENCRYPTED:
            return
        name = zip_name(stream.read(name_size).decode(errors="replace"))
        stream.read(extra_size)
        if method == zipfile.ZIP_DEFLATED:
            content = Stream(_Inflater(stream).read, meter=meter)
        elif method == zipfile.ZIP_STORED:
            content = Stream(stream.read, size)
        else:
            return
        if not name.endswith("/"):
            yield Entry(name, content)
        content.drain()
        if flags & ZIP_SIZE_FOLLOWS:
            stream.read(max(stream.peek(32).find(ZIP_MAGIC), 0))


class _Inflater:
    """Takes from the stream only the bytes that belong to one deflated member."""

    def __init__(self, stream: Stream) -> None:
        self._stream = stream
        self._inflate = zlib.decompressobj(-zlib.MAX_WBITS)

    def read(self, count: int) -> bytes:
        data = b""
        while not data and not self._inflate.eof:
            packed = self._stream.peek(BLOCK_BYTES)
            data = self._inflate.decompress(packed, min(count, BLOCK_BYTES))
            unused = self._inflate.unused_data or self._inflate.unconsumed_tail
            self._stream.read(len(packed) - len(unused))
            if not packed and not data:
                raise EOFError
        return data
