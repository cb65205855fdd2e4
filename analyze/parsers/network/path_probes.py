"""ping, mtr (report, CSV and JSON), traceroute and tracepath."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from ...base.values import integer, number
from ...tables.network import PathHop, PathProbe
from ...tables.schema import Row
from .. import parser
from ..document import Document

UNNAMED_TARGET = "an unnamed host"
TOTALS = r"^\s*(\d{1,9}) packets transmitted, (\d{1,9}) (?:packets )?received"
UNRESOLVED = (
    r"^(?:ping|mtr|tracepath): (?:unknown host (\S+)|(\S+): (?:Temporary failure in name resolution"
    r"|Name or service not known))"
)


@parser("path_probe", rf"{TOTALS}|{UNRESOLVED}")
def ping(document: Document) -> Iterator[Row]:
    target = UNNAMED_TARGET
    probes: list[PathProbe] = []
    for line, text in document:
        if named := re.match(r"\s*(?:PING (\S+?)[ (]|--- (\S+) ping statistics)", text):
            target = named[1] or named[2]
        elif failed := re.match(UNRESOLVED, text):
            yield PathProbe(line, failed[1] or failed[2], "ping", unresolved=True)
        elif (totals := re.match(TOTALS, text)) and (sent := int(totals[1])):
            loss = max(0, 100 - 100 * int(totals[2]) / sent)
            probes.append(PathProbe(line, target, "ping", sent, loss, duplicates="dupl" in text))
        elif probes and (times := re.match(r"\s*(?:rtt|round-trip) min/\S+ = (\S+)", text)):
            best, mean, _, jitter, *_ = [*map(number, times[1].split("/")), None, None, None]
            probes[-1] = probes[-1]._replace(min_ms=best, avg_ms=mean, jitter_ms=jitter)
    yield from probes


class _MtrHop(NamedTuple):
    line: int
    hop: int | None
    address: str
    cells: dict[str, str | None]  # By mtr's own headings.


@parser("path_probe", r"Loss% +Snt |^Mtr_Version,")
def mtr(document: Document) -> Iterator[Row]:
    headings: list[str] = []
    hops: list[_MtrHop] = []
    target = None
    for line, text in document:
        if "Loss%" in text:
            yield from _mtr_rows(hops, target)
            is_csv = text.startswith("Mtr_Version")
            headings = text.split(",") if is_csv else text[text.index("Loss%") :].split()
            hops, target = [], None
        elif text.startswith("MTR."):
            cells: dict[str, str | None] = dict(zip(headings, text.split(","), strict=False))
            target = cells.get("Host")
            hops.append(_MtrHop(line, integer(cells.get("Hop")), cells.get("Ip") or "???", cells))
        elif headings and (row := re.match(r"\s*(\d{1,3})\.(?:\|--)? +(\S+)( .*)", text)):
            values = row[3].split()[-len(headings) :]
            hops.append(
                _MtrHop(line, int(row[1]), row[2], dict(zip(headings, values, strict=False)))
            )
    yield from _mtr_rows(hops, target)


@parser("path_probe", r'"hubs" ?: ?\[')
def mtr_json(document: Document) -> Iterator[Row]:
    for report in (root["report"] for root in document.json()):
        hops = [
            _MtrHop(
                hub["Loss%"].line,
                hub["count"].integer,
                hub["host"].text or "???",
                {key: value.text for key, value in hub.fields()},
            )
            for hub in report["hubs"]
        ]
        yield from _mtr_rows(hops, report["mtr"]["dst"].text)


def _mtr_rows(hops: list[_MtrHop], target: str | None) -> Iterator[Row]:
    if not hops:
        return
    last = hops[-1]
    figures = (number(last.cells.get(name)) for name in ("Loss%", "Best", "Avg", "StDev"))
    loss, best, mean, jitter = figures
    name = target or (UNNAMED_TARGET if last.address == "???" else last.address)
    yield PathProbe(
        last.line, name, "mtr", integer(last.cells.get("Snt")), loss, best, mean, jitter
    )
    for hop in hops:
        addresses = [] if hop.address == "???" else [hop.address]
        yield PathHop(hop.line, last.line, hop.hop or 0, addresses, number(hop.cells.get("Loss%")))


@parser("path_probe", r"^\s*traceroute6? to \S+ \(|^ 1\?: +\[LOCALHOST\]")
def traceroute(document: Document) -> Iterator[Row]:
    start = None
    for line, text in document:
        if header := re.match(r"\s*traceroute6? to (\S+)| 1\?: +\[LOCALHOST\]", text):
            start = line
            yield PathProbe(line, header[1] or UNNAMED_TARGET, "traceroute")
        elif start and (hop := re.match(r"\s{0,2}(\d{1,2}):? {2}(.{0,500})", text)):
            words = (word.strip("()") for word in hop[2].split())
            addresses = {w for w in words if re.fullmatch(r"\d+(\.\d+){3}|[\da-f]*:[\da-f:]+", w)}
            yield PathHop(line, start, int(hop[1]), sorted(addresses))
        elif not text.startswith(" "):
            start = None
