"""The tables of sacct, squeue and sinfo: aligned or delimited, with any columns or no header."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from ...base.linear_regex import linear
from ...tables.schedulers import EmptyListing
from ...tables.schema import Row
from ...tables.sources import ParseIssue
from .. import parser
from ..document import Document
from . import slurm_fields
from .slurm_fields import JOB_ID, JOB_STATES, KIND, field_name, job_state

TITLES = r"(?:[A-Z][\w:()/]*[ \t|#,;]+)*"
HEADER = (
    rf"^[ \t]*{TITLES}(?:JobID(?:Raw)?|JOBID|NODELIST|HOSTNAMES)"
    r"(?:[ \t|#,;]+[A-Z][\w:()/]*)*[ \t|#,;]*$"
)
STATES = "|".join(JOB_STATES.values())
CODES = "|".join(JOB_STATES)
WALL = r"\d{4}-\d\d-\d\dT[\d:]{8}"
# With --noheader, or after grep, the default layouts are known by shape.
BARE_ACCOUNTING = (
    rf"^{JOB_ID}\|(?:.*\|)?(?:{STATES})(?: by \d+)?(?:\||$)"
    rf"|^[ \t]*{JOB_ID} .* (?:{STATES}|OUT_OF_ME)\+? +\d+:\d+(?: |$)"
)
HEADERLESS_TABLES = {
    rf"^[ \t]*{JOB_ID} +\S+ +\S+ +\S+ +(?:{CODES}) +[\d-]*\d:[\d:]+ +\d+ +\S": (
        "JOBID PARTITION NAME USER ST TIME NODES NODELIST(REASON)"
    ),
    r"^[ \t]*\S+ +(?:up|down|drain|inact) +(?:infinite|[\d:-]{4,}) +\d+ +[a-z]+\W? +\S+ *$": (
        "PARTITION AVAIL TIMELIMIT NODES STATE NODELIST"
    ),
    rf"^\S.{{19}} [a-z][\w -]{{8}} {WALL} [a-z][\w.,\[\]-]* *$": "REASON USER TIMESTAMP NODELIST",
}
ERROR = r"^(?:sacct|squeue|sinfo|scontrol): (?:error|fatal): |^slurm_load_\w+(?: error)?: "
SIGNATURE = "|".join([HEADER, BARE_ACCOUNTING, *HEADERLESS_TABLES, ERROR])
SLURM_TITLES = {
    *("jobid", "jobidraw", "jobname", "nodelist", "hostnames", "nodelist(reason)", "partition"),
    *("state", "st", "exitcode", "reason", "timestamp", "elapsed", "alloctres", "submit"),
}
CELL = re.compile(r"\(.{0,500}?\)(?!\S)|None assigned|CANCELLED by \d+|\S+")
FREE_TEXT = ("reason", "jobname", "name", "comment", "nodelist(reason)")
NODE_STATE = re.compile(r"[a-z_+&]+[*~#!%$@^-]?|[A-Z_+]+\*?")
MOST_COLUMNS = 300
LONGEST_RECORD = 50  # Lines. A submit line or a comment may hold line breaks.


@parser(KIND, SIGNATURE)
def tables(document: Document) -> Iterator[Row]:
    return slurm_fields.bounded(_tables(document))


def _tables(document: Document) -> Iterator[Row]:
    table: _Table | None = None
    bare: list[tuple[int, list[str]]] = []
    for number, text in document:
        if linear(HEADER).match(text) and (found := _Table.of(number, text)):
            yield from table.close() if table else ()
            table = found
        elif table and "-" in text and not text.strip(" -"):
            table.rule = [dashes.span() for dashes in re.finditer(r"-+", text)]
        elif table and (rows := table.read(number, text)) is not None:
            yield from rows
        elif re.match(ERROR, text):
            yield ParseIssue(number, text[:300], failed_capture=True)
        elif header := next(
            (h for row, h in HEADERLESS_TABLES.items() if linear(row).match(text)), ""
        ):
            yield from _Table(number, header.lower().split()).read(number, text) or ()
        elif linear(BARE_ACCOUNTING).match(text):
            bare.append((number, text.split("|") if "|" in text else CELL.findall(text)))
    yield from table.close() if table else ()
    yield from _bare_accounting(bare)


@dataclass
class _Table:
    line: int
    names: list[str]
    delimiter: str | None = None
    spans: list[tuple[int, int]] = field(default_factory=list)  # Where each title is.
    rule: list[tuple[int, int]] = field(default_factory=list)  # Where sacct's dashes are.
    held: list[tuple[int, str]] = field(default_factory=list)
    empty: bool = True

    @staticmethod
    def of(line: int, header: str) -> "_Table | None":
        mark = re.search(r"[|,;][|#]*", header)
        names = [field_name(title) for title in header.split(mark[0] if mark else None)]
        spans = [title.span() for title in re.finditer(r"\S+", header)]
        if len(SLURM_TITLES.intersection(names)) < 2 or len(names) > MOST_COLUMNS:
            return None
        return _Table(line, names, mark[0] if mark else None, spans)

    def read(self, number: int, text: str) -> list[Row] | None:
        """The rows of this line, or None if the line does not belong to this table."""
        if self.delimiter is None:
            return self._rows(number, self._aligned(text))
        width = len(self.names) - (self.names[-1] == "")
        if text.count(self.delimiter) + 1 >= width:
            return [*self._drop_held(), *(self._rows(number, self._delimited(text)) or ())]
        if not self.held and self.delimiter not in text:
            return None
        self.held.append((number, text))
        whole = " ".join(part for _, part in self.held)
        if whole.count(self.delimiter) + 1 < width:
            return self._drop_held() if len(self.held) > LONGEST_RECORD else []
        number, self.held = self.held[0][0], []
        return self._rows(number, self._delimited(whole))

    def _drop_held(self) -> list[Row]:
        held, self.held = self.held, []
        return [ParseIssue(held[0][0], "a record has too few fields")] if held else []

    def close(self) -> list[Row]:
        subject = "jobs" if "jobid" in self.names else "nodes"
        return self._drop_held() or ([EmptyListing(self.line, subject)] if self.empty else [])

    def _rows(self, number: int, cells: list[str]) -> list[Row] | None:
        rows = self._convert(number, cells)
        self.empty = self.empty and not rows
        return rows

    def _convert(self, number: int, cells: list[str]) -> list[Row] | None:
        # `sinfo -o %all` has two STATE columns, and the first has the flags.
        record = dict(reversed(list(zip(self.names, map(str.strip, cells), strict=False))))
        if "jobid" in self.names or "jobidraw" in self.names:
            job = slurm_fields.job(number, record)
            return [job] if job and (job.state or len(cells) >= len(self.names) - 1) else None
        if "timestamp" in record and not re.fullmatch(rf"{WALL}|Unknown", record["timestamp"]):
            return None
        if not re.fullmatch(r"\d+", record.get("nodes", "0")) or len(cells) < len(self.names) - 1:
            return None
        if "state" in record and not NODE_STATE.fullmatch(record["state"]):
            return None
        # With only a reason to go by, a row must be shaped like one, and prose is not.
        has_reason = record.get("reason", "none") != "none" and re.search(
            r"\d", record.get("nodelist", "")
        )
        if "state" not in record and "timestamp" not in record and not has_reason:
            return None
        return list(slurm_fields.nodes(number, record))

    def _delimited(self, text: str) -> list[str]:
        mark = self.delimiter or ""
        cells = text.split(mark)
        if len(cells) > len(self.names) and not cells[-1].strip():
            cells.pop()
        return self._joined(cells, mark)

    def _aligned(self, text: str) -> list[str]:
        gaps = (text[end : end + 1] for _, end in self.rule)
        if len(self.rule) == len(self.names) and not "".join(gaps).strip():
            return [text[start:end] for start, end in self.rule]
        found = list(CELL.finditer(text))
        if len(found) >= len(self.names) or not self.spans:
            return self._joined([cell[0] for cell in found], " ")
        if len(found) * 2 < len(self.names):
            return []
        cells = [""] * len(self.names)  # Some are blank, so each goes under the nearest title.
        for cell in found:
            distances = [max(a - cell.end(), cell.start() - b) for a, b in self.spans]
            cells[distances.index(min(distances))] = cell[0]
        return cells

    def _joined(self, cells: list[str], mark: str) -> list[str]:
        """Cells beyond the header's count come from free text that holds the delimiter."""
        extra = len(cells) - len(self.names)
        at = next((self.names.index(name) for name in FREE_TEXT if name in self.names), None)
        if extra <= 0 or at is None:
            return cells
        return [*cells[:at], mark.join(cells[at : at + extra + 1]), *cells[at + extra + 1 :]]


def _bare_accounting(rows: list[tuple[int, list[str]]]) -> Iterator[Row]:
    """With no header, only fields whose shape is unmistakable are read."""
    node_columns = {
        len(cells): position
        for _, cells in rows
        for position, cell in enumerate(cells[1:], 1)
        if re.fullmatch(r"None assigned|[A-Za-z][\w.-]*\[\d[\d,-]*\]\S*", cell)
    }
    for number, cells in rows:
        state = next(filter(None, (job_state(cell) for cell in cells if len(cell) > 5)), "")
        record = {"jobid": cells[0], "state": state}
        if len(cells) in node_columns:
            record["nodelist"] = cells[node_columns[len(cells)]]
        for cell in reversed(cells):
            if re.fullmatch(r"\d{1,3}:\d{1,3}", cell) and not re.fullmatch(r"\d\d:\d\d", cell):
                record["exitcode"] = cell
            elif "cpu=" in cell and "node=" in cell:
                record["alloctres"] = cell
        times = sorted(cell for cell in cells if re.fullmatch(WALL, cell))
        latest_first = {"PENDING": [], "RUNNING": ["start"]}.get(state, ["end", "start"])
        if len(times) >= len(latest_first):
            record |= dict(zip(latest_first, reversed(times), strict=False))
        if len(times) > len(latest_first):
            record["submit"] = times[0]
        if job := slurm_fields.job(number, record):
            yield job
