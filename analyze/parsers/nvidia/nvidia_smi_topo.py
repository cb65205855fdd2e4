"""`nvidia-smi topo -m`: how each GPU reaches every other GPU and network adapter."""

import re
from collections.abc import Iterator
from typing import Annotated, NamedTuple

from ...tables.gpus import GpuName, GpuSighting
from ...tables.schema import Row, table
from ...tables.sources import Line, ParseIssue
from .. import parser
from ..document import Document

PATH = r"X|NV\d{1,2}|SYS|SOC|NODE|PHB|PXB|PIX"
ROW = rf"^\s*GPU(\d{{1,3}})[ \t]+(?:{PATH})(?:[ \t]|$)"
UNDERLINE = re.compile(r"\x1b?\[\d+m")


@table("gpu_path")
class GpuPath(NamedTuple):
    """One cell of the topology matrix."""

    line: Line
    gpu: GpuName
    peer: Annotated[str, "The column's heading, such as GPU1 or NIC0"]
    path: Annotated[str, "X (itself), NV and a count of NVLinks, or the farthest PCIe hop"]
    nvlinks: Annotated[int, "NVLinks on that path"]


@parser("nvidia_smi", ROW, sections=r"nvidia-smi topo")
def matrix(document: Document) -> Iterator[Row]:
    headings: list[str] = []
    for number, text in document:
        cells = UNDERLINE.sub("", text).split()
        if row := re.match(ROW, text):
            yield (sighting := GpuSighting(number, gpu_index=int(row[1])))
            paths = [cell for cell in cells[1:] if re.fullmatch(PATH, cell)]
            if len(paths) < sum(bool(re.fullmatch(r"GPU\d+", peer)) for peer in headings):
                yield ParseIssue(number, "a row of the topology matrix is cut off")
                continue
            # With no headings, only an NVLink shows that a column is a GPU's.
            peers = headings or [f"GPU{at}" * (p[:2] == "NV") for at, p in enumerate(paths)]
            for peer, path in zip(peers, paths, strict=False):
                if peer:
                    nvlinks = int(path[2:]) if path.startswith("NV") else 0
                    yield GpuPath(number, sighting.name, peer[:40], path, nvlinks)
        elif cells[:1] == ["GPU0"]:
            headings = cells
