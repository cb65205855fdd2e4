"""ethtool and its -S and -m forms, `ip -s link`, and TCP totals from nstat or netstat."""

import re
from collections.abc import Iterator

from ...tables.network import OpticReading
from ...tables.schema import Row
from .. import parser
from ..document import Document
from .port_fields import PortBlock, counter, named_in, rate_gbps

QUEUE = re.compile(r"queue|^(rx|tx|ch)\d")
OPTIC_MEASURES = {
    "Module temperature": r"Module temperature",
    "Laser rx power": r"(Receiver|Rcvr) signal av\w+ optical power",
    "Laser output power": r"Laser output power|Transmit avg optical power",
}


@parser("nic", r"^\s*NIC statistics:|^\s+rx_(crc_errors\w*|packets): \d+$")
def statistics(document: Document) -> Iterator[Row]:
    port, listings = named_in(document.hint), 0
    for number, text in document:
        if "NIC statistics:" in text:
            listings += 1
            port = named_in(document.hint) + (f" #{listings}" if listings > 1 else "")
        elif (field := re.fullmatch(r"([a-z][\w.]*): (\d+)", text.strip())) and not QUEUE.search(
            field[1]
        ):
            yield from counter(number, port, field[1], field[2])


@parser("nic", r"^Settings for \S+:$")
def settings(document: Document) -> Iterator[Row]:
    blocks: list[PortBlock] = []
    for number, text in document:
        key, _, value = text.strip().partition(": ")
        if header := re.fullmatch(r"Settings for (\S+):", key):
            blocks.append(PortBlock(header[1], number))
        elif blocks and key == "Speed":
            blocks[-1].set("rate_gbps", rate_gbps(value), number)
        elif blocks and key == "Duplex":
            blocks[-1].set("duplex", value, number)
        elif blocks and key == "Link detected":
            blocks[-1].set("state", "Up" if value.startswith("yes") else "Down", number)
    yield from (block.row() for block in blocks)


@parser("nic", r"^\s*Module temperature high alarm threshold\s*:")
def module(document: Document) -> Iterator[Row]:
    lanes: dict[str, list[tuple[float, int]]] = {measure: [] for measure in OPTIC_MEASURES}
    limits: dict[str, float] = {}
    for number, text in document:
        key, _, value = (part.strip() for part in text[:200].partition(":"))
        if not (figure := re.search(r"(-?\d+(?:\.\d+)?|-inf) (?:dBm|degrees C)", value)):
            continue
        if key.endswith("threshold"):
            limits[key] = float(figure[1])
            continue
        for measure, pattern in OPTIC_MEASURES.items():
            if re.match(pattern, key):
                lanes[measure].append((float(figure[1]), number))
    for measure, values in lanes.items():
        low, high = (limits.get(f"{measure} {end} alarm threshold") for end in ("low", "high"))
        if values and low is not None and high is not None:
            (lowest, line), highest = min(values), max(values)[0]
            yield OpticReading(line, named_in(document.hint), measure, lowest, highest, low, high)


LINK = r"^\d+: ([^\s:@]+)(@\S+)?: <[A-Z_,-]*> mtu \d+(?:.*? state (\w+))?"


@parser("nic", LINK)
def ip_link(document: Document) -> Iterator[Row]:
    port, names = None, list[str]()
    for number, text in document:
        if link := re.match(LINK, text):
            port = link[1]
            block = PortBlock(port, number)
            block.set("state", link[3], number)
            yield block.row()
        elif heading := re.match(r"\s*(RX|TX)(?: errors)?:((?: +[a-z]+)+)\s*$", text):
            names = [heading[1] + name for name in heading[2].split()]
            continue
        elif port and names:
            for name, value in zip(names, text.split(), strict=False):
                yield from counter(number, port, name, value)
        names = []


TCP_TOTALS = {
    "TcpOutSegs": re.compile(r"TcpOutSegs +(\d+)|(\d+) segments sen[td] out"),
    "TcpRetransSegs": re.compile(r"TcpRetransSegs +(\d+)|(\d+) segments retransmit"),
}


@parser("nic", r"^TcpRetransSegs +\d|^\s+\d+ segments retransmit")
def tcp_totals(document: Document) -> Iterator[Row]:
    for number, text in document:
        for name, pattern in TCP_TOTALS.items():
            if total := pattern.match(text.strip()):
                yield from counter(number, "tcp", name, total[1] or total[2])
