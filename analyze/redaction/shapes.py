"""A large log repeats a few lines with other stamps and pids, so each shape is searched once."""

import re
from collections.abc import Callable

import pyarrow as pa
import pyarrow.compute as pc

from ..parsers.logs.log_shapes import first_of_each

# A time of day, an uptime, or a number that stands alone. The one digit first makes it quick.
NUMBER = re.compile(
    r"\d(?:(?<![^\s\[T]\d)\d:\d\d:\d\d(?:[.,]\d+)?(?![^\WZ]|:\w)|(?<=[\s\[]\d)\d*\.\d{6}(?=\])"
    r"|(?<=[\s\[(=:/]\d)(?:\d{2,7}|x[0-9a-f]{1,11}(?:_[0-9a-f]{8})?)(?=[\s,\])/]|$))"
)
GAP = "\0"
MOST_SHAPES = 50_000
LONGEST_LINE = 1000
UNCHANGED = ""
# Those of the numbers that no name can hold, in a form that Arrow can match.
STAMP_OR_PID = r"\[ *\d+\.\d{6}\]|[ T]\d\d:\d\d:\d\d(?:\.\d+)?[ +Z]| pid=\d+,"
MANY_TEXTS = 1000


def one_of_each(texts: pa.Array) -> pa.Array:
    """Of many texts that differ only in their stamps and pids, one shows all the names."""
    if len(texts) < MANY_TEXTS:
        return texts
    texts = texts.sort()
    shapes = pc.replace_substring_regex(texts, STAMP_OR_PID, GAP)
    return texts.take(first_of_each(shapes.dictionary_encode()))


class Shapes:
    def __init__(self) -> None:
        self._seen: set[str] = set()
        self._templates: dict[str, str] = {}
        # The shapes of names, such as `run 2048`, that hold such a number: up to that number.
        self._numbered_names: set[str] = set()

    def note_name(self, name: str) -> None:
        """A new name may be in any line that was rewritten before."""
        self._templates.clear()
        if number := NUMBER.search(name):
            self._numbered_names.add(name[: number.start()].lower())

    def once(self, line: str, search: Callable[[str], None]) -> bool:
        """Search the line, and say so, unless one of its shape has been."""
        if (shape := NUMBER.sub(GAP, line)) in self._seen:
            return False
        search(line)
        if self._stands_for_its_shape(line):
            if len(self._seen) >= MOST_SHAPES:
                self._seen.clear()
            self._seen.add(shape)
        return True

    def rewritten(self, line: str, rewrite: Callable[[str], str]) -> str:
        shape = NUMBER.sub(GAP, line)
        if (template := self._templates.get(shape)) is not None and GAP not in line:
            return line if template == UNCHANGED else template % tuple(NUMBER.findall(line))
        new = rewrite(line)
        if self._stands_for_its_shape(line) and NUMBER.findall(new) == NUMBER.findall(line):
            if len(self._templates) >= MOST_SHAPES:
                self._templates.clear()
            template = NUMBER.sub(GAP, new).replace("%", "%%").replace(GAP, "%s")
            self._templates[shape] = UNCHANGED if new == line else template
        return new

    def _stands_for_its_shape(self, line: str) -> bool:
        if len(line) > LONGEST_LINE or GAP in line:
            return False
        return not any(map(line.lower().__contains__, self._numbered_names))
