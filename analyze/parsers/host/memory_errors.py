"""The counts of host memory errors that ras-mc-ctl, edac-util and `mcelog --client` print."""

import re
from collections.abc import Iterator
from typing import Annotated, NamedTuple

from ...base.linear_regex import linear
from ...base.values import integer
from ...tables.schema import Row, table
from ...tables.sources import Line, ParseIssue
from .. import parser
from ..document import Document


@table("dimm_count")
class DimmCount(NamedTuple):
    """How many errors a tool has counted for a memory module."""

    line: Line
    label: Annotated[str | None, "The module, as EDAC labels it; NULL if the tool names none"]
    corrected: Annotated[bool, "ECC corrected them"]
    errors: Annotated[int | None, "How many"]
    since_boot: Annotated[bool, "False if the count survives a reboot, and a change of module"]


RAS_HEADING = r"Label\s+CE\s+UE$"
RAS_ROW = r"(\S.*?)\s+(\d+)\s+(\d+)$"
RAS_SUMMARY = r"(Corrected|Uncorrected|Fatal) on DIMM Label\(s\): '(.*)'.*errors: (\d+)"
RAS_ERROR = (
    r"\d+ \d{4}-\d\d-\d\d .*? (\d+) (Corrected|Uncorrected|Fatal) error\(s\): .*? at (.*) location:"
)
EDAC_UTIL = r"mc\d+: (?:csrow\d+: )?(?:(\S.*): )?(\d+) (Corrected|Uncorrected) Errors"
NO_ERRORS = r"No Memory errors\.|edac-util: No errors to report"
MCELOG_COUNT = r"(un)?corrected memory errors:$"
TOOL_ERROR = r"(?:ras-mc-ctl|edac-util): .*(?:No DIMMs found|No memory controller|not loaded)"
FORMS = (RAS_HEADING, RAS_SUMMARY, RAS_ERROR, EDAC_UTIL, NO_ERRORS, MCELOG_COUNT, TOOL_ERROR)


@parser("edac", rf"^[ \t]*(?:{'|'.join(FORMS)})")
def counts(document: Document) -> Iterator[Row]:
    in_table = False
    for line, whole in document:
        text = whole.strip()
        if in_table and (row := linear(RAS_ROW).match(text)):
            yield DimmCount(line, row[1], True, integer(row[2]), True)
            yield DimmCount(line, row[1], False, integer(row[3]), True)
            continue
        in_table = bool(linear(RAS_HEADING).match(text))
        if row := linear(RAS_SUMMARY).match(text):
            yield DimmCount(line, row[2], row[1] == "Corrected", integer(row[3]), False)
        elif row := linear(RAS_ERROR).match(text):
            yield DimmCount(line, row[3], row[2] == "Corrected", integer(row[1]), False)
        elif row := linear(EDAC_UTIL).match(text):
            yield DimmCount(line, row[1], row[3] == "Corrected", integer(row[2]), True)
        elif re.match(NO_ERRORS, text):
            yield DimmCount(line, None, False, 0, True)
        elif linear(TOOL_ERROR).match(text):
            yield ParseIssue(line, text[:200], failed_capture=True)
    yield from _mcelog(document)


def _mcelog(document: Document) -> Iterator[DimmCount]:
    label = corrected = None
    for line, whole in document:
        text = whole.strip()
        if re.match(r"SOCKET \d+ CHANNEL ", text):
            label = None if "any" in text else text[:80]
        elif named := re.match(r'DMI_NAME "([^"]+)"', text):
            label = named[1]
        elif heading := re.match(MCELOG_COUNT, text):
            corrected = not heading[1]
        elif corrected is not None and re.match(r"\d+ total", text):
            yield DimmCount(line, label, corrected, integer(text), True)
            corrected = None
