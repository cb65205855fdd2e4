"""`dcgmi discovery -l`, which ties DCGM's GPU ids to addresses and UUIDs."""

import re
from collections.abc import Iterator

from ...base.values import Fields, name, pci_address
from ...tables.gpus import GpuSighting
from ...tables.schema import Row
from ...tables.sources import ParseIssue
from .. import parser
from ..document import Document

NONE_FOUND = r"^[ \t]*0 GPUs found"
ROW = re.compile(r"\| (\d{0,3}) *\| (Name|PCI Bus ID|Device UUID): ([^|]*)")


@parser("dcgm_discovery", rf"\| +\| PCI Bus ID: \w|{NONE_FOUND}[^\n]*\n[^\n]*\n[ \t]*\| GPU ID ")
def discovery(document: Document) -> Iterator[Row]:
    cards: list[Fields] = []
    for number, text in document:
        if re.match(NONE_FOUND, text):
            yield ParseIssue(number, "DCGM finds no GPU", failed_capture=True)
        if not (row := ROW.match(text.lstrip())):
            continue
        index, label, value = row.groups()
        if label == "Name":
            cards.append(Fields())
            cards[-1].set("gpu_index", int(index) if index else None, number)
            cards[-1].set("model", name(value), number)
        elif cards and label == "PCI Bus ID":
            cards[-1].set("address", pci_address(value), number)
        elif cards:
            cards[-1].set("uuid", name(value), number)
    for card in cards:
        if "address" in card.values:
            yield GpuSighting(min(card.lines.values()), **card.values)
