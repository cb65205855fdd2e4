"""A training job's progress: Megatron-style steps, nccl-tests results, and where each rank ran."""

import re
from collections.abc import Iterator
from datetime import datetime
from typing import Annotated, NamedTuple

from ...base.values import integer, parse_time, pci_address
from ...tables.schema import IDENTIFYING, Row, table
from ...tables.sources import Line
from .. import parser
from ..document import Document
from ..proof import nccl_tests

Host = Annotated[str | None, "The host that the line names", IDENTIFYING]


@table("training_step")
class TrainingStep(NamedTuple):
    """One logged step of a training run."""

    line: Line
    step: Annotated[int, "Step number"]
    total_steps: Annotated[int | None, "Steps planned"]
    wall: Annotated[datetime | None, "Its own stamp, or the last since the step before; no zone"]
    host: Host
    rank: Annotated[int | None, "The rank that logged it"]
    duration_s: Annotated[float | None, "Time for each step since the last logged one"]
    samples_per_s: Annotated[float | None, "Throughput"]
    tflops: Annotated[float | None, "TFLOP/s for each GPU"]
    loss: Annotated[float | None, "Language-model loss; it may be NaN"]
    batch_size: Annotated[int | None, "Global batch size"]
    sequence_length: Annotated[int | None, "Sequence length"]
    skipped_steps: Annotated[int | None, "Steps skipped"]
    nan_steps: Annotated[int | None, "Steps whose loss was NaN"]
    progress_per_s: Annotated[float | None, "The rate that a site's own pattern read"] = None


@table("job_rank")
class JobRank(NamedTuple):
    """Where NCCL says that a rank ran."""

    line: Line
    rank: Annotated[int, "Rank in the first communicator that the process joined"]
    host: Host
    pid: Annotated[int | None, "Process id, as seen inside its container"]
    device: Annotated[int | None, "CUDA's device number, which need not be nvidia-smi's"]
    address: Annotated[str | None, "PCI address"]


@table("job_address")
class JobAddress(NamedTuple):
    """An address that NCCL says that a host uses. A peer's errors name the host by it."""

    line: Line
    host: Host
    ip: Annotated[str, "The IPv4 or IPv6 address", IDENTIFYING]


KIND = "job_log"
STEP = r"iteration +(\d{1,12})/ *(\d{1,12}) \|"
STAMP = re.compile(r"\d{4}-\d\d-\d\d[ T]\d\d:\d\d:\d\d(?:[.,]\d{1,6})?")
# The prefixes of torchrun, srun --label and pdsh.
RANK_PREFIX = re.compile(r"\[(?:rank|default)(\d{1,7})\]|^ *(\d{1,7}): ")
HOST_PREFIX = re.compile(r"([A-Za-z][\w.-]*): ")
JOINED_RANK = re.compile(
    r"(?<![\w.-])([\w.-]+):(\d{1,9}):\d+ \[\d+\] NCCL INFO (?:\w+ )?comm \w+ rank (\d{1,7}) "
    r"nranks \d+ cudaDev (\d{1,4})(?: nvmlDev \d+)?(?: busId ([0-9a-f]{1,12}))?"
)
NCCL_START = r" NCCL INFO (.* rank \d+ nranks |[\w/]+ ?: Using )"
# NCCL's bootstrap.cc, and the `Using` lines of transport/net_socket.cc and net_ib.
USING = re.compile(r"(?<![\w.-])([\w.-]+):\d+:\d+ \[\d+\] NCCL INFO [\w/]+ ?: Using (.*)")
INTERFACE = re.compile(r"[\w.-]{1,32}:([\d.]{7,15}|[\da-f:]{3,39})(?:%[\w.-]+)?<\d+>")


@parser(KIND, STEP)
def steps(document: Document) -> Iterator[Row]:
    wall = None
    for number, text in document:
        if stamp := STAMP.search(text, 0, 120):
            wall = parse_time(stamp[0])
        if "iteration " not in text or not (step := re.search(STEP, text)):
            continue
        prefix = text[: step.start()]
        pairs = (cell.rpartition(":") for cell in text[step.end() :].split("|"))
        values = {key.strip().lower(): value.strip() for key, _, value in pairs}
        in_ms = _number(values, "elapsed time per iteration (ms)")
        rank, host = RANK_PREFIX.search(prefix), HOST_PREFIX.match(prefix)
        yield TrainingStep(
            line=number,
            step=int(step[1]),
            total_steps=int(step[2]),
            wall=wall,
            host=host[1] if host else None,
            rank=int(rank[1] or rank[2]) if rank else None,
            duration_s=in_ms / 1000 if in_ms else _number(values, "elapsed time per iteration (s)"),
            samples_per_s=_number(values, "samples per second", "samples/sec"),
            tflops=_number(values, "tflops", "throughput per gpu (tflop/s/gpu)"),
            loss=_number(values, "lm loss", "lm_loss", "loss"),
            batch_size=integer(values.get("global batch size")),
            sequence_length=integer(values.get("actual seqlen")),
            skipped_steps=integer(values.get("number of skipped iterations")),
            nan_steps=integer(values.get("number of nan iterations")),
        )
        wall = None


@parser(KIND, rf"# +Rank +\d+ .*Pid +\d+ on |{nccl_tests.ROW}|{NCCL_START}")
def collectives(document: Document) -> Iterator[Row]:
    joined: set[tuple[str, ...]] = set()
    addresses: set[tuple[str, str]] = set()
    for number, text in document:
        if ": Using " in text and (using := USING.search(text)):
            new = {(using[1], ip) for ip in INTERFACE.findall(using[2])} - addresses
            addresses |= new
            yield from (JobAddress(number, *pair) for pair in sorted(new))
        rank = JOINED_RANK.search(text) if " nranks " in text else None
        if rank and (process := (rank[1], rank[2], rank[4])) not in joined:
            joined.add(process)
            where = int(rank[2]), int(rank[4]), _bus_id(rank[5])
            yield JobRank(number, int(rank[3]), rank[1], *where)
    for run in nccl_tests.runs(document):
        for number, listed in run.ranks.values():
            where = int(listed[2]), int(listed[4]), pci_address(listed[5])
            yield JobRank(number, int(listed[1]), listed[3], *where)
        yield from run.results


def _number(values: dict[str, str], *keys: str) -> float | None:
    try:
        return float(next(filter(None, map(values.get, keys)), ""))
    except ValueError:
        return None


def _bus_id(text: str | None) -> str | None:
    """NCCL prints an address's digits as one hexadecimal number."""
    digits = (text or "").zfill(9)
    return text and pci_address(f"{digits[:-5]}:{digits[-5:-3]}:{digits[-3:-1]}.{digits[-1]}")
