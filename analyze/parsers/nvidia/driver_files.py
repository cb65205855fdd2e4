"""Files under /proc/driver/nvidia, which name the GPUs even when nvidia-smi cannot."""

import re
from collections.abc import Iterator
from typing import Annotated, NamedTuple

from ...base.values import name, pci_address
from ...tables.gpus import GpuSighting
from ...tables.schema import Row, table
from ...tables.sources import Line
from .. import parser
from ..document import Document

VERSION = r"^NVRM version: .*? (\d+\.\d+(?:\.\d+)?) "


@table("driver_module")
class DriverModule(NamedTuple):
    """The NVIDIA kernel module that was loaded at capture."""

    line: Line
    version: Annotated[str, "Its version"]


@parser("driver_info", VERSION, sections=r"^/proc/driver/nvidia/(\./)?version$")
def version(document: Document) -> Iterator[Row]:
    for number, text in document:
        if match := re.match(VERSION, text):
            yield DriverModule(number, match[1])


@parser("driver_info", r"^Bus Location:\s+[0-9a-f]{4}:", sections=r"^/proc/driver/.*/information$")
def information(document: Document) -> Iterator[Row]:
    fields: dict[str, str | None] = {}
    for number, text in document:
        key, _, value = text.partition(":")
        fields[key] = name(value)
        if key == "Bus Location":
            uuid = fields.get("GPU UUID")
            yield GpuSighting(
                number,
                pci_address(value),
                uuid=uuid if uuid and "?" not in uuid else None,
                model=fields.get("Model"),
                vbios=fields.get("Video BIOS"),
            )
            fields = {}
