"""`dcgmi health -c`, as a tree of rows, as DCGM 1's flat table, and as JSON."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from ...base.values import integer
from ...tables.diagnostics import DcgmResult
from ...tables.schema import Row
from .. import parser
from ..document import Document
from .dcgm_messages import by_gpu, for_gpu

STATUSES = {"Healthy": "pass", "Warning": "warn", "Failure": "fail", "Error": "fail"}
STATUS = f"({'|'.join(STATUSES)})"
OVERALL = rf"\| Overall Health(?::| +\|) +{STATUS}"
ENTITY = re.compile(rf"\| +(?:-> |(GPU) ID: )(\d{{1,4}}) +\| {STATUS}")
GROUP = re.compile(r"\| ([A-Z]\w*) +\| *\|")
WATCH = re.compile(rf"\| +(?:-> (\w[\w ]{{0,30}}?) +\||\| (\w+ system):) {STATUS}(?: - ([^|]*))?")
MORE = re.compile(r"\| +\| ([^|]*)")


@dataclass
class Incident:
    line: int
    gpu: int | None
    watch: str | None
    status: str
    message: str = ""

    def rows(self) -> Iterator[Row]:
        for named, message in by_gpu(self.message):
            result = DcgmResult(
                self.line, None, self.watch, STATUSES[self.status], None, message or None, "health"
            )
            yield from for_gpu(named if self.gpu is None else self.gpu, result)


@parser("dcgm_health", rf"{OVERALL}|\| +-> \w+ system +\| (Warning|Failure)")
def health_table(document: Document) -> Iterator[Row]:
    overall: list[Incident] = []
    incidents: list[Incident] = []
    group, gpu, incident = "GPU", None, None
    for number, raw in document:
        text = raw.strip()
        if row := re.match(OVERALL, text):
            overall.append(Incident(number, None, None, row[1]))
            incident = None
        elif row := ENTITY.match(text):
            gpu, incident = int(row[2]) if (row[1] or group) == "GPU" else None, None
        elif row := GROUP.match(text):
            group, gpu, incident = row[1], None, None
        elif row := WATCH.match(text):
            incident = Incident(number, gpu, row[1] or row[2], row[3], row[4] or "")
            incidents.append(incident)
        elif incident and (row := MORE.match(text)):
            incident.message += f" {row[1].strip()}"
        else:
            incident = None
    for found in incidents or overall:
        yield from found.rows()


@parser("dcgm_health", r'"Overall Health"\s*:\s*\{')
def health_json(document: Document) -> Iterator[Row]:
    for top in document.json():
        incidents = [
            Incident(
                watch.line,
                integer(entity_id) if group_name == "GPU" else None,
                watch_name,
                watch["value"].text or "",
                " ".join(part.text or "" for part in watch["overflow"]),
            )
            for group_name, group in top["body"].fields()
            for entity_id, entity in group["children"].fields()
            for watch_name, watch in entity["children"]["Errors"]["children"].fields()
        ]
        overall = top["body"]["Overall Health"]["value"]
        for found in incidents or [Incident(overall.line, None, None, overall.text or "")]:
            if found.status in STATUSES:
                yield from found.rows()
