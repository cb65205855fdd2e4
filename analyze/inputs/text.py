"""Turn a stream into chunks of whole, clean UTF-8 lines, without moving any line number."""

import codecs
import re
from collections.abc import Generator, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import IO

import pyarrow as pa
import stringzilla

from ..base.linear_regex import linear
from .limits import Limits
from .streams import CUT_SHORT, Stream

CHUNK_BYTES = 4 << 20
FEW_BYTES = 1 << 16
QUOTED_CHARACTERS = 400
SERIES_JSON = re.compile(rb'\}, ?"values?": ?\[\[?\d')

NOT_EVIDENCE = "it is an analyzer's output, not evidence"
# Colours, cursor moves, window titles and character sets.
TERMINAL_CODE = re.compile(
    rb"\x1b(?:\[[0-9;:?]{0,40}[A-Za-z]|\][^\x07\x1b\n]{0,300}(?:\x07|\x1b\\)|\([AB0]|[=>])"
)
UNSEEN = {"\xa0".encode(): b" ", "\ufeff".encode(): b"", "\u200b".encode(): b""}
# The little-endian mark of UTF-32 starts with that of UTF-16.
BYTE_ORDER_MARKS = {
    codecs.BOM_UTF32_LE: "utf-32",
    codecs.BOM_UTF32_BE: "utf-32",
    codecs.BOM_UTF16_LE: "utf-16",
    codecs.BOM_UTF16_BE: "utf-16",
}
NOT_TEXT = {
    b"\xff\xd8\xff": "a JPEG image",
    b"\x89PNG": "a PNG image",
    b"GIF8": "a GIF image",
    b"%PDF": "a PDF document",
    b"\x7fELF": "a program",
    b"7z\xbc\xaf": "a 7z archive; unpack it first",
    b"Rar!\x1a": "a RAR archive; unpack it first",
    b"\x04\x22\x4d\x18": "an LZ4 archive; unpack it first",
    b"\xd0\xcf\x11\xe0": "an office document; save it as text or CSV",
    b"{\\rtf": "a rich text document; save it as plain text",
    b"#!/": "a script",
    b"#! /": "a script",
    b"LPKSHHRH": "a binary journal; export it with journalctl --file",
}
OUR_OUTPUT = re.compile(
    rb'"generator"(: | content=)"gpu-inquest |\A.{8}DUCK'
    rb"|\A(### )?gpu-inquest (summary|claim|packet): ",
    re.DOTALL,
)


@dataclass(frozen=True)
class Chunk:
    first_line: int
    data: bytes

    @cached_property
    def newlines(self) -> int:
        return self.count(b"\n")

    def count(self, text: bytes) -> int:
        return int(stringzilla.count(self.data, text))

    def lines(self) -> pa.Array:
        """The lines as Arrow strings; line numbers are `first_line` plus the index."""
        whole = stringzilla.Str(self.data)[: len(self.data) - self.data.endswith(b"\n")]
        if len(whole) < FEW_BYTES:
            return pa.array(bytes(whole).split(b"\n"), pa.binary()).view(pa.string())
        lines = whole.split(b"\n")
        # Asking for the tape lays the lines out as Arrow does.
        text = pa.foreign_buffer(lines.tape_address, lines.tape_nbytes, lines)
        offsets = pa.foreign_buffer(lines.offsets_address, lines.offsets_nbytes, lines)
        return pa.Array.from_buffers(pa.string(), len(lines), [None, offsets, text])

    def matches(self, pattern: str) -> bool:
        """Search with RE2, which takes linear time on any input."""
        return bool(linear(f"(?m){pattern}".encode()).search(self.data))


class ChunkCopy:
    """Chunks kept in a file as they pass, to be read again."""

    def __init__(self, file: IO[bytes]) -> None:
        self._file = file
        self._places: list[tuple[int, int]] = []

    def add(self, chunk: Chunk) -> Chunk:
        self._places.append((chunk.first_line, self._file.write(chunk.data)))
        return chunk

    def __iter__(self) -> Iterator[Chunk]:
        self._file.seek(0)
        return (Chunk(line, self._file.read(size)) for line, size in self._places)


def why_not_evidence(stream: Stream) -> str | None:
    head = stream.peek(512)
    if not head:
        return "it is empty"
    if OUR_OUTPUT.search(head):
        return NOT_EVIDENCE
    return next(
        (f"it is {what}" for magic, what in NOT_TEXT.items() if head.startswith(magic)), None
    )


class TextReader:
    def __init__(self, path: str, stream: Stream, limits: Limits) -> None:
        self.ends_lines_with_cr = False
        self._path = path
        self._stream = stream
        self._limits = limits

    def chunks(self) -> Generator[Chunk, None, None]:
        line, unfinished, is_series = 1, bytearray(), False
        for block in self._utf8_blocks():
            end = block.rfind(b"\n") + 1
            longest = len(unfinished) + (block.find(b"\n") if end else len(block))
            if not end and (is_series or SERIES_JSON.search(block)):
                # One line of query_range may be gigabytes, and its parser takes any cut.
                is_series, end = True, block.rfind(b"],") + 1
            if len(block) > self._limits.line:
                longest = max(longest, *map(len, block.split(b"\n")))
            self._limits.check("line", longest, self._path)
            if end:
                chunk = Chunk(line, _clean(b"".join((unfinished, memoryview(block)[:end]))))
                line += chunk.newlines
                yield chunk
                unfinished.clear()
            unfinished += block[end:]

    def _utf8_blocks(self) -> Iterator[bytes]:
        encoding = _wide_encoding(self._stream.peek(512))
        decoder = codecs.getincrementaldecoder(encoding)("replace") if encoding else None
        is_first = True
        while block := self._stream.read(CHUNK_BYTES):
            block = (decoder.decode(block).encode() if decoder else block).replace(b"\0", b"")
            if is_first:
                self.ends_lines_with_cr = block.find(b"\n", 0, -1) < 0 and b"\r" in block.rstrip()
                is_first = False
            if self.ends_lines_with_cr:
                block = block.replace(b"\r", b"\n")
            is_open = not block.endswith(b"\n") and not self._stream.peek(1)
            # A line that was cut may end in half a number, so it is left unfinished.
            was_cut = self._stream.damage == CUT_SHORT and b"\n" in block
            # Ending the last line here keeps it in the same chunk as the lines before it.
            yield block + b"\n" if is_open and not was_cut else block


def _wide_encoding(head: bytes) -> str | None:
    for mark, encoding in BYTE_ORDER_MARKS.items():
        if head.startswith(mark):
            return encoding
    if b"\0" not in head:
        return None
    # With no mark, UTF-16 shows as text in which every second byte is NUL.
    even, odd = (head[start::2].count(0) / len(head) * 2 for start in (0, 1))
    if min(even, odd) < 0.02 and max(even, odd) > 0.7:
        return "utf-16-be" if even > odd else "utf-16-le"
    return None


def _clean(data: bytes) -> bytes:
    if not data.isascii():
        # A lone 0xA0 is the no-break space of Windows code pages, which may group digits.
        if not _is_utf8(data):
            text = data.decode("utf-8", "surrogateescape").replace("\udca0", " ")
            data = text.encode("utf-8", "surrogateescape").decode("utf-8", "replace").encode()
        for unseen, plain in UNSEEN.items():
            if stringzilla.contains(data, unseen):
                data = data.replace(unseen, plain)
    if b"\x1b" in data:
        data = TERMINAL_CODE.sub(b"", data)
    return data.replace(b"\r", b"")


def _is_utf8(data: bytes) -> bool:
    try:
        pa.array([data], pa.binary()).cast(pa.string())
    except pa.ArrowInvalid:
        return False
    return True
