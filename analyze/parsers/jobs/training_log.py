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


@table("collective_result")
class CollectiveResult(NamedTuple):
    """One message size in an nccl-tests run, out of place or in place."""

    line: Line
    run: Annotated[int, "Run number within the source"]
    test: Annotated[str | None, "The program, such as all_reduce_perf"]
    ranks: Annotated[int | None, "How many ranks the run listed"]
    size_bytes: Annotated[int, "Message size"]
    in_place: Annotated[bool, "The in-place half of the row"]
    time_us: Annotated[float, "Time for each operation"]
    algorithm_gb_s: Annotated[float, "Algorithm bandwidth, GB/s"]
    bus_gb_s: Annotated[float, "Bus bandwidth, GB/s"]
    wrong: Annotated[int | None, "Wrong values; NULL if unchecked, or if a rounding error is shown"]


@table("job_rank")
class JobRank(NamedTuple):
    """Where NCCL says that a rank ran."""

    line: Line
    rank: Annotated[int, "Rank in the first communicator that the process joined"]
    host: Host
    pid: Annotated[int | None, "Process id, as seen inside its container"]
    device: Annotated[int | None, "CUDA's device number, which need not be nvidia-smi's"]
    address: Annotated[str | None, "PCI address"]


KIND = "job_log"
STEP = r"iteration +(\d{1,12})/ *(\d{1,12}) \|"
STAMP = re.compile(r"\d{4}-\d\d-\d\d[ T]\d\d:\d\d:\d\d(?:[.,]\d{1,6})?")
# The prefixes of torchrun, srun --label and pdsh.
RANK_PREFIX = re.compile(r"\[(?:rank|default)(\d{1,7})\]|^ *(\d{1,7}): ")
HOST_PREFIX = re.compile(r"([A-Za-z][\w.-]*): ")
NUMBER = r"\d{1,15}(?:\.\d+)?(?:[eE][+-]?\d{1,3})?"
SIZE = r" *(\d{1,15}) +\d+ +(?:u?int|b?float|half|double|char|f8e)\w*(?: +[a-z]+)?"
# Older versions print no root, and a long time is a whole number too.
ROOT = r"(?: +(?:-1|\d{1,7}(?=$|[^\s\d.]| +[\d.]+ +\d+\.\d+ +\d+\.\d+ )))?"
HALF = rf" +({NUMBER}) +(\d{{1,9}}\.\d+) +(\d{{1,9}}\.\d+) +(N/A|{NUMBER})"
LAUNCHER = re.compile(r"\[\d+,\d+\]<stdout>:|^ *\d+: ")
LISTED_RANK = re.compile(
    r"# +Rank +(\d{1,7}) (?:Group +\d+ )?Pid +(\d{1,9}) on +(\S+) device +(\d{1,4}) \[(\S*)\]"
)
JOINED_RANK = re.compile(
    r"(?<![\w.-])([\w.-]+):(\d{1,9}):\d+ \[\d+\] NCCL INFO (?:\w+ )?comm \w+ rank (\d{1,7}) "
    r"nranks \d+ cudaDev (\d{1,4})(?: nvmlDev \d+)?(?: busId ([0-9a-f]{1,12}))?"
)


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


@parser(
    KIND, rf"# +Rank +\d+ .*Pid +\d+ on |^{SIZE}( +-?\d+)?{HALF}| NCCL INFO .* rank \d+ nranks "
)
def collectives(document: Document) -> Iterator[Row]:
    run, ranks, test = 0, 0, None
    size, row_line, halves = None, 0, 0
    joined: set[tuple[str, ...]] = set()
    for number, text in document:
        text = LAUNCHER.sub("", text, count=1) if ":" in text[:20] else text
        if " nranks " in text and (rank := JOINED_RANK.search(text)):
            if (process := (rank[1], rank[2], rank[4])) not in joined:
                joined.add(process)
                where = int(rank[2]), int(rank[4]), _bus_id(rank[5])
                yield JobRank(number, int(rank[3]), rank[1], *where)
        elif listed := LISTED_RANK.search(text):
            ranks += 1
            where = int(listed[2]), int(listed[4]), pci_address(listed[5])
            yield JobRank(number, int(listed[1]), listed[3], *where)
        elif "# nThread " in text:
            run, ranks = run + 1, 0
        elif "# Collective test starting: " in text:
            test = text.split()[-1]
        at = 0
        if start := re.match(SIZE + ROOT, text):
            size, row_line, halves, at = int(start[1]), number, 0, start.end()
        # With NCCL_DEBUG set, other lines come between the parts of a row.
        while size is not None and halves < 2 and (half := re.compile(HALF).match(text, at)):
            wrong = int(half[4]) if half[4].isdigit() else None
            timing = float(half[1]), float(half[2]), float(half[3])
            line = number if wrong else row_line
            yield CollectiveResult(line, run, test, ranks or None, size, halves > 0, *timing, wrong)
            halves, at = halves + 1, half.end()


def _number(values: dict[str, str], *keys: str) -> float | None:
    try:
        return float(next(filter(None, map(values.get, keys)), ""))
    except ValueError:
        return None


def _bus_id(text: str | None) -> str | None:
    """NCCL prints an address's digits as one hexadecimal number."""
    digits = (text or "").zfill(9)
    return text and pci_address(f"{digits[:-5]}:{digits[-5:-3]}:{digits[-3:-1]}.{digits[-1]}")
