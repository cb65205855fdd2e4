"""A source held in memory, seen as numbered lines or as JSON whose values know their lines."""

import json
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import lru_cache

from ..base.values import integer
from ..inputs.text import QUOTED_CHARACTERS, Chunk
from ..tables.sources import SourceLine

CONTEXT_LINES = 2
LONGEST_LINE = 20_000
JSON_START = re.compile(r"^[ \t]*[{\[]\s*[\"{]", re.MULTILINE)
JSON_TOKEN = re.compile(r'("(?:[^"\\]|\\.)*")(\s*:)?|[\[\]{}\n]|[^\s,\[\]{}"]+')


class Document:
    def __init__(self, chunk: Chunk, hint: str = "", prompt: bytes = b"") -> None:
        """A pasted prompt is the first line. `text` has a blank line for it, to stay valid JSON."""
        self.hint = hint  # The section's title or the path, which may name a device or a tool.
        self.first_line = chunk.first_line - bool(prompt)
        self.text = "\n" * bool(prompt) + chunk.data.decode("utf-8", "replace")
        self._lines = self.text.split("\n")
        self._lines[0] += prompt.decode("utf-8", "replace").rstrip("\n")
        self._pointers: dict[int, str] = {}

    def __iter__(self) -> Iterator[tuple[int, str]]:
        return enumerate((text[:LONGEST_LINE] for text in self._lines), self.first_line)

    def names(self, tool: str, line: int | None = None) -> bool:
        """Whether a tool is named in the title, or in the text: anywhere, or just above a line.

        Words that several tools print count as one tool's only where it is named.
        """
        title = self.hint if " " in self.hint else self.hint.rpartition("/")[2]
        near = self._lines
        if line is not None:
            end = line - self.first_line
            near = [text for text in near[max(end - 4, 0) : end] if text.strip()][-1:]
        return any(re.search(tool, text, re.IGNORECASE) for text in (title, "\n".join(near)))

    def without(self, runs: re.Pattern[str]) -> Iterator[tuple[int, str]]:
        """The lines, less those that the pattern matches from their start to their newline."""
        index = position = 0
        for run in (*runs.finditer(self.text), None):
            start = run.start() if run else len(self.text)
            end = index + self.text.count("\n", position, start) + (run is None)
            for place in range(index, end):
                yield self.first_line + place, self._lines[place][:LONGEST_LINE]
            if run:
                index, position = end + run[0].count("\n"), run.end()

    def json(self) -> Iterator["Node"]:
        """Each JSON value that starts a line. Raises ValueError at one that is malformed."""
        position = 0
        while start := JSON_START.search(self.text, position):
            begin = start.end() - len(start[0].lstrip())
            value, position = json.JSONDecoder().raw_decode(self.text, begin)
            yield Node(value, "", self.places_of(value, self.text[begin:position], begin))

    def places_of(self, value: object, text: str, begin: int) -> dict[str, int]:
        """The line of each part of a JSON value, whose text starts at the offset `begin`."""
        line = self.first_line + self.text.count("\n", 0, begin)
        if "\n" in text.rstrip():
            return locate(text, line)
        # JSON on one line cannot be cited by line. Append an indented copy, and cite pointers.
        text, line = json.dumps(value, indent=2), self.first_line + len(self._lines)
        self._lines += text.split("\n")
        places = locate(text, line)
        self._pointers |= {number: pointer for pointer, number in places.items()}
        return places

    def excerpts(self, cited: set[int]) -> Iterator[SourceLine]:
        spread = range(-CONTEXT_LINES, CONTEXT_LINES + 1)
        for line in sorted({line + step for line in cited for step in spread}):
            if 0 <= line - self.first_line < len(self._lines):
                text = self._lines[line - self.first_line][:QUOTED_CHARACTERS]
                yield SourceLine(line, text, self._pointers.get(line))


@dataclass(slots=True)
class Node:
    """A JSON value. Asking for what is absent or of another type gives None, never an error."""

    value: object
    step: str | int  # Its key or index in `parent`; with no parent, its whole pointer.
    places: Mapping[str, int]
    parent: "Node | None" = None

    @property
    def pointer(self) -> str:
        if self.parent is None:
            return str(self.step)
        step = escape(self.step) if isinstance(self.step, str) else self.step
        return f"{self.parent.pointer}/{step}"

    def __getitem__(self, key: str) -> "Node":
        value = self.value.get(key) if isinstance(self.value, dict) else None
        return Node(value, key, self.places, self)

    def __iter__(self) -> Iterator["Node"]:
        for index, item in enumerate(self.value if isinstance(self.value, list) else ()):
            yield Node(item, index, self.places, self)

    def __bool__(self) -> bool:
        return self.value is not None

    def fields(self) -> Iterator[tuple[str, "Node"]]:
        for key in self.value if isinstance(self.value, dict) else ():
            yield key, self[key]

    @property
    def line(self) -> int:
        return self.places.get(self.pointer, self.places[""])

    @property
    def text(self) -> str | None:
        if isinstance(self.value, str) and self.value.isascii():
            return self.value
        if isinstance(self.value, (str, int, float)):
            return str(self.value).encode(errors="replace").decode()
        return None

    @property
    def integer(self) -> int | None:
        return integer(self.text)

    @property
    def flag(self) -> bool | None:
        return self.value if isinstance(self.value, bool) else None


def locate(text: str, line: int) -> dict[str, int]:
    """The line on which each value of a valid JSON text starts, by JSON pointer."""
    places: dict[str, int] = {}
    path: list[str | int] = []
    for match in JSON_TOKEN.finditer(text):
        token = match[0]
        if token == "\n":
            line += 1
        elif token in "]}":
            path.pop()
        elif match[2]:
            path[-1] = escape(json.loads(match[1]))
            places["".join(f"/{step}" for step in path)] = line
            line += token.count("\n")
        else:
            if path and isinstance(path[-1], int):
                path[-1] += 1
            places.setdefault("".join(f"/{step}" for step in path), line)
            if token in "[{":
                path.append(-1 if token == "[" else "")
    return places


@lru_cache(maxsize=4096)
def escape(key: str) -> str:
    return key.encode(errors="replace").decode().replace("~", "~0").replace("/", "~1")
