"""mlxlink, as text or JSON: a port's link, its transceiver and its error counts."""

import re
from collections.abc import Iterable, Iterator

from ...tables.network import OpticReading
from ...tables.schema import Row
from .. import parser
from ..document import Document
from .port_fields import PortBlock, counter, named_in, rate_gbps

COUNTERS = re.compile(
    r"Effective Physical (BER|Errors)|Symbol (BER|Errors)|Link (Down|Error Recovery) Counter"
)
NUMBER = r"-?\d{1,6}(?:\.\d+)?"
WITH_LIMITS = re.compile(rf"({NUMBER}(?:,{NUMBER}){{0,15}}) \[({NUMBER})\.\.({NUMBER})\]")


@parser("nic", r'"(Operational Info|Physical Counters and BER Info)" ?:')
def as_json(document: Document) -> Iterator[Row]:
    for root in document.json():
        sections = (section for _, section in root["result"]["output"].fields())
        fields = [(v.line, key, v.text or "") for part in sections for key, v in part.fields()]
        yield from _rows(sorted(fields), named_in(document.hint))


@parser("nic", r"^\s*(Operational Info\s*$|Effective Physical (BER|Errors) +: )", "mlxlink")
def as_text(document: Document) -> Iterator[Row]:
    fields = ((number, *text.partition(" : ")[::2]) for number, text in document)
    yield from _rows(fields, named_in(document.hint))


def _rows(fields: Iterable[tuple[int, str, str]], name: str) -> Iterator[Row]:
    blocks: list[PortBlock] = []
    seen: set[str] = set()
    for line, padded_key, padded_value in fields:
        key, value = padded_key.strip(), padded_value.strip()
        if not value:
            continue
        if not blocks or (key in seen and key in ("State", "Effective Physical Errors")):
            blocks.append(PortBlock(f"{name} #{len(blocks) + 1}" if blocks else name, line))
            seen = set()
        block = blocks[-1]
        seen.add(key)
        if key == "State":
            block.set("state", value, line)
        elif key == "Speed":
            block.set("rate_gbps", rate_gbps(value), line)
        elif COUNTERS.fullmatch(key):
            yield from counter(line, block.port, key, value)
        elif measured := WITH_LIMITS.fullmatch(value):
            lanes = [float(lane) for lane in measured[1].split(",")]
            limits = float(measured[2]), float(measured[3])
            yield OpticReading(line, block.port, key, min(lanes), max(lanes), *limits)
    yield from (block.row() for block in blocks if "state" in block.values)
