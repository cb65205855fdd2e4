"""Small files from /proc, /sys and /etc, each under a `==> PATH <==` line as `tail -v` prints."""

import re
from collections.abc import Iterator
from datetime import datetime
from functools import cache
from typing import Annotated, Any, NamedTuple

from ....rules import catalog
from ...base.linear_regex import linear_set
from ...base.values import utc_time
from ...tables.schema import IDENTIFYING, Row, table
from ...tables.sources import Line
from .. import Parser, parser
from ..document import Document


@table("file_line")
class FileLine(NamedTuple):
    """A line of a small file on the host. Views pick out the paths that they know."""

    line: Line
    path: Annotated[str, "The file's path on the host", IDENTIFYING]
    text: Annotated[str, "The line, trimmed; empty for a file with no content", IDENTIFYING]
    sampled_at: Annotated[datetime | None, "When it was read, UTC, if it was sampled"] = None


KIND = "host_files"
LONGEST_TEXT = 2000
HEADING = re.compile(r"==> (?:sampled (?P<time>\S+)|(?P<path>/.*)) <==")


@cache
def _known_paths() -> Any:
    return linear_set(catalog("host_file")["pattern"].to_pylist())


def is_known_path(path: str) -> bool:
    return bool(_known_paths().Match(path.encode()))


def one_file(path: str) -> Parser:
    """A parser of a file that was copied whole, as in a sosreport or a bug report."""

    def read(document: Document) -> Iterator[Row]:
        lines = [(number, text.strip()) for number, text in document if text.strip()]
        for number, text in lines or [(document.first_line, "")]:
            yield FileLine(number, path, text[:LONGEST_TEXT])

    return Parser(KIND, "", None, read_document=read)


@parser(KIND, r"^==> /(proc|sys|etc|usr/lib|lib|boot|run|var/run)/.* <==$")
def files(document: Document) -> Iterator[Row]:
    path = sampled_at = empty = None
    for number, text in document:
        if heading := HEADING.fullmatch(text):
            if empty:
                yield empty
            path = heading["path"]
            sampled_at = utc_time(heading["time"]) or sampled_at
            empty = FileLine(number, path, "", sampled_at) if path else None
        elif path and text.strip():
            empty = None
            yield FileLine(number, path, text.strip()[:LONGEST_TEXT], sampled_at)
    if empty:
        yield empty
