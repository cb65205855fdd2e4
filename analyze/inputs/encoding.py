"""Bytes to text. A file is UTF-8, unless it starts with the byte-order mark of UTF-16."""

import codecs
import re
from pathlib import Path

from ..base.errors import InquestError

UTF8 = "utf-8-sig"
LARGEST_FILE = 4 << 20
WIDE_CHARACTERS = re.compile(r"(?:[\t-~]\0{1,3}){12}")
WIDE_TEXT = "it is UTF-32, or UTF-16 with no byte-order mark; save it as UTF-8"


def encoding_of(head: bytes) -> str:
    """The name of a codec that reads the mark, and drops it."""
    return "utf-16" if head.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)) else UTF8


def is_wide_text(head: bytes) -> bool:
    """Whether NULs follow its letters. It would decode without an error, and be misread."""
    return bool(WIDE_CHARACTERS.search(head[:128].decode(encoding_of(head), "replace")))


def read_text(path: Path) -> str:
    """A file that a person wrote, in which a bad byte is an error. The caller names the file."""
    try:
        with path.open("rb") as file:
            data = file.read(LARGEST_FILE + 1)
    except OSError as error:
        raise InquestError(f"cannot be read ({error.strerror})") from error
    if len(data) > LARGEST_FILE:
        raise InquestError(f"it is larger than {LARGEST_FILE >> 20} MiB")
    if is_wide_text(data):
        raise InquestError(WIDE_TEXT)
    try:
        return re.sub(r"\r\n?", "\n", data.decode(encoding_of(data)))
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise InquestError(f"line {line}: this is not UTF-8; save the file as UTF-8") from error
