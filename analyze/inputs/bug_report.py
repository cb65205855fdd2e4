"""Split nvidia-bug-report.log into its sections, and read what its header says of the host."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from datetime import datetime, timedelta

from dateutil.parser import parse as parse_date

from ..tables.sources import HostReading
from . import sections
from .text import Chunk

KIND = "bug_report"
START = "Start of NVIDIA bug report log file"
END = "End of NVIDIA bug report log file"
BEFORE = "before the report"

# A line of underscores and the title under it, or a subtitle in a section of several commands.
HEADING = re.compile(
    rb"\n(?=[_/nimSE]|  [/j])"  # For speed: the first character of each form below.
    rb"(?:_{44}(?:[ \t]*+\n)+(?:\*\*\* )?(?!_{44})([^\n]*)(?:\n\*\*\* ls: [^\n]*)?"
    rb"|  (/var/log/\S+|journalctl -b -\d+):[ \t]*"
    rb"|((?:/\S*/)?nvidia-smi (?:-|nvlink|conf-compute|topo)[^\n]*"
    rb"|(?:/\S*/)?(?:ibstat|ibstatus|ibv_devinfo|ibdev2netdev|ibnetdiscover|iblinkinfo|mst|mlxlink"
    rb"|nvidia-imex-ctl)(?: [^\n:]*)?:? *|/\S*bin/(?:systemctl|journalctl|lspci) [^\n]*"
    rb"|(?:Start|End) of NVIDIA bug report log file[^\n]*))(?=\n)"
)
LISTED_TIME = re.compile(
    rb"\*\*\* ls: [^\n]{0,80}? (2[01]\d\d-\d\d-\d\d \d\d:\d\d:\d\d)\.\d+ ([+-]\d{4}) /(?:proc|sys)/"
)
SKIPPED = re.compile(r"(?:Skipping:?|Error:) (\S+)")


@dataclass(frozen=True)
class Section:
    title: str
    listed: tuple[bytes, bytes] | None = None  # The time and zone in its `ls` line.

    @property
    def is_outside(self) -> bool:
        """Text pasted before or after the report may be in any format."""
        return self.title == BEFORE or self.title.startswith(END)

    @property
    def boots_ago(self) -> int | None:
        journal = re.fullmatch(r"journalctl -b -(\d{1,4})", self.title)
        return int(journal[1]) if journal else 0 if self.title == "dmesg" else None

    @property
    def host_path(self) -> str | None:
        is_file = self.title.startswith("/") and " " not in self.title
        return self.title.replace("/./", "/") if is_file else None

    @property
    def skipped_tool(self) -> str | None:
        skipped = SKIPPED.match(self.title)
        return skipped[1] if skipped else None


def is_bug_report(chunk: Chunk) -> bool:
    return chunk.matches(f"^{START}")


def split(chunks: Iterable[Chunk]) -> Iterator[tuple[Section, Iterator[Chunk]]]:
    return sections.split(_keep_headings_whole(chunks), _find_headings, Section(BEFORE))


def _find_headings(data: bytes) -> Iterator[tuple[int, int, Section]]:
    for heading in HEADING.finditer(b"\n" + data):
        title = (heading[1] or heading[2] or heading[3] or b"")[:200].decode(errors="replace")
        listed = LISTED_TIME.search(heading[0])
        section = Section(title.strip().removesuffix(":"), listed and (listed[1], listed[2]))
        yield heading.start(), heading.end(), section


class BugReport:
    """What the sections of one report say about its host."""

    def __init__(self, preamble: bytes) -> None:
        self.complete = False
        self._preamble = preamble[:4000].decode(errors="replace")
        self._listed: list[tuple[bytes, bytes]] = []

    def note(self, section: Section) -> None:
        self.complete = self.complete or section.title.startswith(END)
        if section.listed:
            self._listed.append(section.listed)

    def host_reading(self) -> HostReading:
        uname = re.search(r"^uname: \S+ (\S+) (\S+)", self._preamble, re.MULTILINE)
        host, kernel = uname.groups() if uname else (None, None)
        # `Date:` is localised and its zone is ambiguous. Files in /proc and /sys are stamped when
        # first opened, so the newest listing gives the time of the run, with a numeric zone.
        try:
            listed = datetime.strptime(
                b" ".join(max(self._listed)).decode(), "%Y-%m-%d %H:%M:%S %z"
            )
        except ValueError:
            return HostReading(host, kernel)
        offset = listed.utcoffset() or timedelta()
        local = max(listed.replace(tzinfo=None), self._stated_date() or datetime.min)
        return HostReading(host, kernel, local - offset, int(offset.total_seconds()))

    def _stated_date(self) -> datetime | None:
        date = re.search(r"^Date: (.*\b2[01]\d\d\b.*)", self._preamble, re.MULTILINE)
        try:
            return parse_date(date[1], ignoretz=True, default=datetime.min) if date else None
        except (ValueError, OverflowError):
            return None


def _keep_headings_whole(chunks: Iterable[Chunk]) -> Iterator[Chunk]:
    """Move a line of underscores near a chunk's end to the next chunk, where its title is."""
    held = None
    for chunk in chunks:
        if held:
            rule = held.data.rfind(b"\n" + b"_" * 44, -1000) + 1
            if rule:
                tail = held.data[rule:]
                held = Chunk(held.first_line, held.data[:rule])
                chunk = Chunk(chunk.first_line - tail.count(b"\n"), tail + chunk.data)
            yield held
        held = chunk
    if held:
        yield held
