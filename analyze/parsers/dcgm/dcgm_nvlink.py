"""`dcgmi nvlink`: link states with `-s`, and error counts with `-e` as a table or JSON."""

import re
from collections.abc import Iterator

from ...tables.gpus import GpuSighting
from ...tables.schema import Row
from .. import parser
from ..document import Document
from ..nvidia.nvidia_smi_nvlink import NvlinkCounter, NvlinkStatus

GPU_ID = r"^[ \t]*gpuId (\d{1,3}):"
STATES = {"U": "active", "D": "inactive"}  # DCGM itself ignores X (disabled) and _ (unsupported).
COUNTS = r"(?i:NVLINK Error Counts)"
HEADING = re.compile(r"\| (?:GPU (?P<gpu>\d{1,3})|Link (?P<link>\d{1,3})|Error Detail) ")
COUNT = re.compile(r"\| +-> (\w[\w ]{0,40}?) +\| (\S+)")
NUMBER = re.compile(r"\d{1,18}(?:\.\d{1,300})?(?:[eE]-\d{1,3})?")


@parser("dcgm_nvlink", rf"{GPU_ID}\s+[UDX_] [UDX_]")
def link_states(document: Document) -> Iterator[Row]:
    gpu = None
    for number, text in document:
        letters = text.split()
        if named := re.match(GPU_ID, text):
            gpu = GpuSighting(number, gpu_index=int(named[1]))
        elif gpu and letters:
            if set(letters) <= set("UDX_"):
                yield gpu
                yield from [
                    NvlinkStatus(number, gpu.name, link, STATES[letter])
                    for link, letter in enumerate(letters)
                    if letter in STATES
                ] or [NvlinkStatus(number, gpu.name, None, "unsupported")]
            gpu = None


@parser("dcgm_nvlink", rf"^[ \t]*\| {COUNTS}")
def error_table(document: Document) -> Iterator[Row]:
    gpu = link = None
    for number, text in document:
        if heading := HEADING.match(text.lstrip()):
            link = int(heading["link"]) if heading["link"] else None
            if heading["gpu"]:
                gpu = GpuSighting(number, gpu_index=int(heading["gpu"]))
        elif gpu and (count := COUNT.match(text.lstrip())):
            yield from _counter(number, gpu, link, count[1], count[2])


@parser("dcgm_nvlink", rf'"{COUNTS}"')
def error_json(document: Document) -> Iterator[Row]:
    for top in document.json():
        titles = " ".join(title.text or "" for title in top["header"])
        if named := re.search(rf"{COUNTS} GPU (\d{{1,3}})", titles):
            gpu = GpuSighting(top["header"].line, gpu_index=int(named[1]))
            for title, section in top["body"].fields():
                numbered = re.fullmatch(r"Link (\d{1,3})", title)
                link = int(numbered[1]) if numbered else None
                for counter, node in section["children"].fields():
                    yield from _counter(node["value"].line, gpu, link, counter, node["value"].text)


def _counter(
    line: int, gpu: GpuSighting, link: int | None, counter: str, value: str | None
) -> Iterator[Row]:
    # DCGM's markers for no value have 19 digits.
    if value and NUMBER.fullmatch(value):
        yield gpu
        yield NvlinkCounter(line, gpu.name, link, counter, float(value))
