"""DCGM's messages. Before 3.3, one warning joins those about several GPUs."""

import re
from collections.abc import Iterator

from ...tables.diagnostics import DcgmResult
from ...tables.gpus import GpuSighting
from ...tables.schema import Row

BETWEEN_MESSAGES = re.compile(r"(?<=\.) ?, ?|, ?(?=GPU \d+ ?GPU )")
GPU_INDEX = re.compile(r"\bGPU ?(\d{1,3})(?![\d:]\d)(?!\d)")


def by_gpu(warning: str) -> list[tuple[int | None, str]]:
    """Each message, with the first GPU that it names."""
    return [(gpu_in(text), text) for text in BETWEEN_MESSAGES.split(" ".join(warning.split()))]


def gpu_in(message: str) -> int | None:
    named = GPU_INDEX.search(message)
    return int(named[1]) if named else None


def for_gpu(index: int | None, result: DcgmResult, serial: str | None = None) -> Iterator[Row]:
    """A result, given to the GPU with this index if there is one."""
    if index is None:
        yield result
    else:
        sighting = GpuSighting(result.line, gpu_index=index, serial=serial)
        yield sighting
        yield result._replace(gpu=sighting.name)
