"""Slurm's jobs and nodes, in the same columns whichever command printed them."""

from datetime import datetime
from typing import Annotated, NamedTuple

from .schema import IDENTIFYING, table
from .sources import Line

Clock = Annotated[str, "The zone of its times: host (local time) or utc"]


@table("slurm_job")
class SlurmJob(NamedTuple):
    """One run of a job, or one step of it."""

    line: Line
    job_id: Annotated[str, "Job id as printed, such as 4711 or 4711_3"]
    raw_id: Annotated[str | None, "The plain number of an array's task, which its cgroup has"]
    step: Annotated[str | None, "batch, extern or a number; NULL for the job itself"]
    name: Annotated[str | None, "Job name", IDENTIFYING]
    user_name: Annotated[str | None, "Its owner", IDENTIFYING]
    account: Annotated[str | None, "The account that it is charged to", IDENTIFYING]
    partition: Annotated[str | None, "Partition", IDENTIFYING]
    state: Annotated[str | None, "State, by its long name"]
    reason: Annotated[str | None, "Why it waits, or last waited", IDENTIFYING]
    exit_code: Annotated[int | None, "Exit code"]
    signal: Annotated[int | None, "The signal that ended it"]
    nodes: Annotated[list[str], "Its nodes, as far as they are printed", IDENTIFYING]
    node_count: Annotated[int | None, "How many nodes it has or asks for"]
    failed_node: Annotated[str | None, "The node whose failure ended it", IDENTIFYING]
    gpus: Annotated[int | None, "GPUs that it has or asks for, over all its nodes"]
    gpu_type: Annotated[str | None, "The GRES type, such as a100 or 1g.5gb; or shard or mps"]
    gpu_indexes: Annotated[dict[str, str], "Each node's GPU indexes, as 0,1,4", IDENTIFYING]
    submitted_wall: Annotated[datetime | None, "When it was submitted, as written"]
    eligible_wall: Annotated[datetime | None, "When it became free to start"]
    started_wall: Annotated[datetime | None, "When it started"]
    ended_wall: Annotated[datetime | None, "When it ended"]
    elapsed_s: Annotated[int | None, "How long it has run"]
    clock: Clock


@table("slurm_node")
class SlurmNode(NamedTuple):
    """A node's state. sinfo repeats a node for each of its partitions."""

    line: Line
    name: Annotated[str, "Node name", IDENTIFYING]
    states: Annotated[list[str], "Its state and flags by their long names, such as IDLE and DRAIN"]
    reason: Annotated[str | None, "Why it is out of service", IDENTIFYING]
    reason_wall: Annotated[datetime | None, "When that reason was set, as written"]
    gpus: Annotated[int | None, "GPUs that it is configured with"]
    gpus_allocated: Annotated[int | None, "GPUs that jobs hold"]
    clock: Clock
