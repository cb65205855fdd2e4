"""`ps`, with any columns that include the state."""

import re
from collections.abc import Iterator
from typing import Annotated, NamedTuple

from ...base.values import integer, name
from ...tables.schema import IDENTIFYING, Row, table
from ...tables.sources import Line
from .. import parser
from ..document import Document


@table("process_state")
class ProcessState(NamedTuple):
    """A process in a listing. A row with no pid is the heading, so an empty listing counts."""

    line: Line
    pid: Annotated[int | None, "Process id"] = None
    parent_pid: Annotated[int | None, "Its parent's id"] = None
    state: Annotated[str | None, "State; D is a sleep that no signal ends"] = None
    waits_in: Annotated[str | None, "The kernel function in which it sleeps"] = None
    command: Annotated[str | None, "Its program, without arguments", IDENTIFYING] = None


HEADING = r"(?:\S+ +){0,4}PID +(?:\S+ +){0,9}STAT +(?:\S+ +){0,6}(?:COMMAND|CMD)$"
LONG_START = re.compile(r"\b[A-Z][a-z]{2} [A-Z][a-z]{2} +\d+ [\d:]{8} \d{4}|\b[A-Z][a-z]{2} \d\d\b")


@parser("process_list", rf"^ *{HEADING}")
def processes(document: Document) -> Iterator[Row]:
    headings: list[str] = []
    for line, whole in document:
        text = whole.strip()[:400]
        if re.match(HEADING, text):
            headings = text.split()
            yield ProcessState(line)
            continue
        words = LONG_START.sub("-", text).split()
        cells = dict(zip(headings, words, strict=False))
        if len(cells) == len(headings) > 0 and cells["PID"].isdigit():
            pid, parent = integer(cells["PID"]), integer(cells.get("PPID"))
            waits_in = name(cells.get("WCHAN"))
            yield ProcessState(line, pid, parent, cells["STAT"], waits_in, cells[headings[-1]])
