"""lspci's forms for programs: `-m` and `-mm` on one line each, `-vm` and `-vmm` as records."""

import re
from collections.abc import Iterator

from ...base.values import Fields, integer, pci_address
from ...tables.pci import PciDevice
from ...tables.schema import Row
from .. import parser
from ..document import Document
from .lspci_devices import ADDRESS, with_gpus

ONE_LINE = rf'^[ \t]*({ADDRESS}) "([^"\n]*)" "([^"\n]*)" "([^"\n]*)"(?: -r(\w\w))?'
RECORD_START = rf"^[ \t]*(?:Slot|Device):[ \t]+({ADDRESS})[ \t\r]*$"
COLUMNS = {"Class": "class_name", "Rev": "revision", "Driver": "driver", "PhySlot": "slot"}


@parser("lspci", rf"{ONE_LINE}|{RECORD_START}\s+Class:")
def machine_readable(document: Document) -> Iterator[Row]:
    records: list[dict[str, tuple[int, str]]] = []
    record = None
    for line, text in document:
        if row := re.match(ONE_LINE, text):
            tags = zip(("Slot", "Class", "Vendor", "Device", "Rev"), row.groups(), strict=True)
            records.append({tag: (line, value) for tag, value in tags if value})
        elif start := re.match(RECORD_START, text):
            records.append(record := {"Slot": (line, start[1])})
        elif not text.strip():
            record = None
        elif record:
            tag, _, value = text.strip().partition(":")
            record.setdefault(tag, (line, value.strip()[:200]))
    yield from with_gpus([_device(record) for record in records if "Class" in record])


def _device(record: dict[str, tuple[int, str]]) -> PciDevice:
    line, address = record["Slot"]
    fields = Fields()
    fields.set("address", pci_address(address), line)
    fields.set("name", " ".join(record[t][1] for t in ("Vendor", "Device") if t in record), line)
    for tag, (number, value) in record.items():
        if tag in COLUMNS:
            fields.set(COLUMNS[tag], value, number)
        if tag == "IOMMUGroup":
            fields.set("iommu_group", integer(value), number)
        if (tag, value) == ("Rev", "ff"):
            fields.set("silent", True, number)
    return PciDevice(line, fields.lines, **fields.values)
