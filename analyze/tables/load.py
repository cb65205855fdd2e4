"""How busy and how full the host is."""

from datetime import datetime
from typing import Annotated, NamedTuple

from .schema import IDENTIFYING, table
from .sources import Line

Averaged = Annotated[bool, "It may cover all the time since boot, or sums up other samples"]
Wall = Annotated[datetime | None, "The end of the interval by the host's clock, if it was printed"]


@table("disk_sample")
class DiskSample(NamedTuple):
    """One block device over one interval, from iostat or sar."""

    line: Line
    device: Annotated[str, "Device name, such as sda", IDENTIFYING]
    averaged: Averaged
    iops: Annotated[float | None, "Reads and writes completed each second"]
    wait_ms: Annotated[float | None, "Mean time of a request, with its time in the queue"]
    queue: Annotated[float | None, "Mean number of requests in flight"]
    busy_pct: Annotated[float | None, "Share of the time with a request in flight"]
    read_kib_s: Annotated[float | None, "Data read"] = None
    write_kib_s: Annotated[float | None, "Data written"] = None
    wall: Wall = None


@table("host_sample")
class HostSample(NamedTuple):
    """The CPUs and memory over one interval, from vmstat, iostat, sar or free."""

    line: Line
    averaged: Averaged = False
    iowait_pct: Annotated[float | None, "CPU time idle and waiting for I/O"] = None
    steal_pct: Annotated[float | None, "CPU time taken by the hypervisor"] = None
    swap_in_kib_s: Annotated[float | None, "Read from swap"] = None
    swap_out_kib_s: Annotated[float | None, "Written to swap"] = None
    available_pct: Annotated[float | None, "Memory that is free or can be reclaimed"] = None
    idle_pct: Annotated[float | None, "CPU time idle, and not waiting for I/O"] = None
    wall: Wall = None


@table("filesystem_usage")
class FilesystemUsage(NamedTuple):
    """A row of df."""

    line: Line
    device: Annotated[str, "What is mounted", IDENTIFYING]
    type: Annotated[str | None, "File system type"]
    mount: Annotated[str, "Mount point", IDENTIFYING]
    resource: Annotated[str, "space or inodes"]
    size: Annotated[float | None, "Bytes or inodes in all"]
    available: Annotated[float | None, "Bytes or inodes left"]
    used_pct: Annotated[int | None, "Share used"]
