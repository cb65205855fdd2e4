"""What every layout tells the loader about its files."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import ClassVar

from ...tables.sources import HostReading, Source

# Logs that quote old or foreign errors, or whose lines hold what people typed.
MISLEADING_LOG = re.compile(
    r"(^|/)(nvidia-(un)?installer\.log|Xorg\.|auth\.log|secure\b|audit/|anaconda/|installer/|sudo)"
)


@dataclass(frozen=True)
class Role:
    """How one file is read. With neither `parsed` nor `noted`, only a host file is opened."""

    parsed: bool = False  # Every parser is offered it.
    may_be_log: bool = True  # False where an error's text would only be a mention.
    noted: bool = False  # The layout itself reads it.
    host_path: str | None = None  # Where it was on the host.
    command: str | None = None  # What printed it.
    expected: bool = True  # The layout always holds such files, so an unread one is no news.


LOOSE = Role(parsed=True, expected=False)
PARSED = Role(parsed=True)
NO_LOG = Role(parsed=True, may_be_log=False)
NOTED = Role(noted=True)
SKIPPED = Role()


@dataclass(frozen=True)
class Place:
    """The host that a path puts a file on."""

    host: str
    is_label: bool = False  # Whoever collected chose the name, so a header's name is better.


class Layout:
    """One tool's tree of files. Names count from `root`, which is empty or ends in `/`."""

    kind: ClassVar[str] = ""
    marker: ClassVar[str] = ""  # Matches a path from where the root ends.
    top_folder: ClassVar[str] = "(?!)"  # Tells it from the first member of an archive.
    is_of_one_host: ClassVar[bool] = False

    def __init__(self, root: str) -> None:
        self.root = root

    def role(self, name: str) -> Role:
        return LOOSE

    def place(self, name: str) -> Place | None:
        return None

    def note(self, name: str, text: str) -> None:
        """Take in a file whose role is `noted`."""

    def note_report(self, reading: HostReading) -> None:
        """Take in the header of a bug report in the tree."""

    def headers(self) -> Iterator[tuple[str, HostReading]]:
        """What it knows of each host, with the folder that this covers."""
        return iter(())

    def amend(self, name: str, source: Source) -> Source:
        """Add what its manifest says about the command that made a source."""
        return source
