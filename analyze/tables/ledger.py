"""The records that the ledgers read, and the ledgers themselves."""

from datetime import datetime
from typing import Annotated, NamedTuple

from .schema import CAPTURE_KEY, IDENTIFYING, table
from .sources import Line

Job = Annotated[str | None, "Job", IDENTIFYING]
Offset = Annotated[int | None, "The zone written with it; NULL means the host's"]
Swappable = Annotated[bool | None, "It was read day first, and could be month first"]


@table("allocation_record")
class AllocationRecord(NamedTuple):
    """A row of an allocations CSV."""

    line: Line
    job: Job
    node: Annotated[str | None, "Node", IDENTIFYING]
    device: Annotated[str | None, "The UUID of a GPU or MIG slice, an index or a PCI address"]
    kind: Annotated[str, "gpu, mig or slot"]
    start_wall: Annotated[datetime, "When the job got the device, as written"]
    start_offset_s: Offset
    start_swappable: Swappable
    end_wall: Annotated[datetime | None, "When the job released it; NULL if it has not"]
    end_offset_s: Offset
    end_swappable: Swappable
    queued_wall: Annotated[datetime | None, "When the job was queued"]
    queued_offset_s: Offset
    queued_swappable: Swappable


@table("completion_record")
class CompletionRecord(NamedTuple):
    """A row of a completions CSV."""

    line: Line
    job: Job
    id: Annotated[str | None, "The output's id, which a retry repeats", IDENTIFYING]
    status: Annotated[str, "Its status, in lower case", IDENTIFYING]
    latency_s: Annotated[float | None, "How long it took"]
    time_wall: Annotated[datetime, "When it ended, as written"]
    time_offset_s: Offset
    time_swappable: Swappable


@table("date_example")
class DateExample(NamedTuple):
    """The first date in a CSV that shows its order of day and month, or that fits both."""

    line: Line
    fits: Annotated[str, "day-first, month-first or either"]
    written: Annotated[str, "The date as written"]


@table("ledger_terms", CAPTURE_KEY, temporary=True)
class TermsRow(NamedTuple):
    """The window and the site's terms, for a capture that has workload records."""

    since_s: Annotated[float | None, "--since, in epoch seconds"]
    until_s: Annotated[float | None, "--until"]
    asked: Annotated[bool, "The operator gave a window or terms"]
    reference_rate: Annotated[float | None, "As in the site file"]
    cost_per_gpu_hour: Annotated[float | None, "As in the site file"]
    stated_gpus: Annotated[int | None, "The site file's `gpus`"]
    reserve_gpus: Annotated[float, "As in the site file"]
    counter: Annotated[str | None, "As in the site file"]
    failed_counter: Annotated[str | None, "As in the site file"]
    latency_objective_s: Annotated[float | None, "As in the site file"]
    latency_histogram: Annotated[str | None, "As in the site file"]
    wanted_labels: Annotated[dict[str, str], "The site file's `labels`"]
    date_order: Annotated[str | None, "As in the site file"]


@table("ledger_maintenance", (), temporary=True)
class MaintenanceRow(NamedTuple):
    """A maintenance window of the site file."""

    position: Annotated[int, "Its place in the file"]
    pattern: Annotated[str | None, "A host's name or glob, in lower case; NULL for the pool"]
    gpus: Annotated[int | None, "How many GPUs; NULL for all"]
    start_at: Annotated[datetime, "UTC"]
    end_at: Annotated[datetime, "UTC"]


@table("ledger", CAPTURE_KEY)
class Ledger(NamedTuple):
    """Capacity, allocation and completion in one window, where there are workload records."""

    since: Annotated[datetime | None, "The window's start, UTC"]
    until: Annotated[datetime | None, "Its end, UTC"]
    window_stated: Annotated[bool, "The operator gave both ends"]
    asked: Annotated[bool, "The operator gave a window, terms or a CSV"]
    nodes: Annotated[int | None, "Nodes in the pool"]
    gpus: Annotated[int | None, "Physical GPUs in the pool"]
    capacity_gpu_hours: Annotated[float | None, "The pool's GPUs times the window's hours"]
    allocated_gpu_hours: Annotated[float | None, "Hours in which a physical GPU had any holder"]
    failed_gpu_hours: Annotated[float | None, "Hours out of service through a fault"]
    failed_allocated_gpu_hours: Annotated[float | None, "Failed hours still held by a job"]
    maintenance_gpu_hours: Annotated[float | None, "Unheld hours in maintenance or drained"]
    idle_gpu_hours: Annotated[float | None, "The rest of the capacity"]
    reserve_gpu_hours: Annotated[float | None, "Idle hours within the declared reserve"]
    stranded_gpu_hours: Annotated[float | None, "Further idle hours that queued work asked for"]
    no_demand_gpu_hours: Annotated[float | None, "The remaining idle hours"]
    allocation_basis: Annotated[str | None, "The records that the allocation comes from"]
    device_hours: Annotated[float | None, "Hours in which a GPU was held whole"]
    mig_partition_hours: Annotated[float | None, "Hours of MIG partitions"]
    slot_hours: Annotated[float | None, "Hours of sharing slots"]
    completion_basis: Annotated[str | None, "The records that the output comes from", IDENTIFYING]
    accepted: Annotated[int | None, "Accepted outputs, each once"]
    duplicates: Annotated[int | None, "Further acceptances of the same outputs"]
    retried: Annotated[int | None, "Accepted outputs that also have a lost attempt"]
    lost: Annotated[int | None, "Attempts that were not accepted, or were late"]
    accepted_per_allocated_gpu_hour: Annotated[float | None, "Outputs per allocated GPU-hour"]
    accepted_per_available_gpu_hour: Annotated[float | None, "Outputs per GPU-hour of capacity"]
    reference_rate: Annotated[float | None, "The site's outputs for each allocated GPU-hour"]
    shortfall: Annotated[float | None, "Share of reference_rate not reached; negative if above"]
    latency_objective_s: Annotated[float | None, "The site's latency objective"]
    cost_per_gpu_hour: Annotated[float | None, "The site's cost, charged on capacity"]
    cost: Annotated[float | None, "The cost of the capacity"]
    cost_per_accepted: Annotated[float | None, "`cost` divided by `accepted`"]


@table("ledger_holder", CAPTURE_KEY)
class LedgerHolder(NamedTuple):
    """What each workload held in the window."""

    holder: Annotated[str, "The job or pod", IDENTIFYING]
    device_hours: Annotated[float, "Hours of whole GPUs"]
    mig_partition_hours: Annotated[float, "Hours of MIG partitions"]
    slot_hours: Annotated[float, "Hours of sharing slots"]


@table("ledger_loss", CAPTURE_KEY)
class LedgerLoss(NamedTuple):
    """Work that was spent and lost in the window."""

    status: Annotated[str, "Its status, or late if it missed the latency objective", IDENTIFYING]
    attempts: Annotated[int, "How many"]


@table("ledger_note", CAPTURE_KEY)
class LedgerNote(NamedTuple):
    """What limits a ledger's figures."""

    kind: Annotated[str, "A word for programs, such as ambiguous_date"]
    is_problem: Annotated[bool, "A figure is missing or may be wrong until it is mended"]
    text: Annotated[str, "What was found, and the fix", IDENTIFYING]
