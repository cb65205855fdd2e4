"""What the parsers of InfiniBand and Ethernet tools share."""

import re
from collections.abc import Iterator

from ...base.values import Fields, number
from ...tables.network import UNNAMED_PORT, NetCounter, NetPort
from ...tables.schema import Row


class PortBlock(Fields):
    def __init__(self, port: str, line: int) -> None:
        super().__init__()
        self.port, self.line = port, line

    def row(self) -> NetPort:
        return NetPort(self.line, self.lines, self.port, **self.values)


def rdma_name(device: str, port: str) -> str:
    return device if port == "1" else f"{device}:{port}"


def named_in(hint: str) -> str:
    """The port in a command line or file name, for tools that do not print it."""
    own = hint.rpartition("/")[2][:200]
    name = re.search(r"ethtool[-_ ]+(?:[Sm][_ ])?(\w{2,15}?)(?:-counters|-module|\.txt|$)", own)
    name = name or re.search(r"(?<![a-z])(mlx\d_\d+|(?:en|eth|ib|bond)[a-z]*\d[a-z\d]*)", own)
    return name[1] if name else UNNAMED_PORT


def counter(line: int, port: str, name: str, text: str | None) -> Iterator[Row]:
    if text and re.fullmatch(r"\d{1,20}(\.\d+)?([eE]-\d{1,3})?", text.strip()):
        yield NetCounter(line, port, re.sub(r"[^a-z\d]", "", name.lower()), float(text))


def rate_gbps(text: str | None) -> float | None:
    rate = number(text)
    return rate / 1000 if rate and re.search(r"\d ?M", text or "") else rate
