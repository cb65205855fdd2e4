"""Lambda's bug report: an nvidia-bug-report, with logs and tools' output beside it."""

import re
from collections.abc import Iterator
from datetime import datetime, timedelta

from ...tables.sources import HostReading
from .base import NO_LOG, NOTED, PARSED, SKIPPED, Layout, Role

HOST_PATHS = {
    "grub/grub.txt": "/etc/default/grub",
    "grub/proc_cmdline.txt": "/proc/cmdline",
    "drives-and-storage/mdstat.txt": "/proc/mdstat",
    "drives-and-storage/mounts.txt": "/proc/mounts",
}
COMMANDS = {
    "bmc-info/ipmi-elist.txt": "ipmitool sel elist",
    "bmc-info/ipmi-sdr.txt": "ipmitool sdr",
    "ibstat.txt": "ibstat",
    "nvidia-smi.txt": "nvidia-smi",
    "system-logs/dmesg-errors.txt": "dmesg -Tl err",
}
SETTINGS = re.compile(r"(repos-and-packages|networking|grub)/.*|(top|sysctl-all|hw-list)\.txt")


class LambdaReport(Layout):
    kind = "lambda_report"
    marker = r"(?:bmc-info|gpu-memory-errors|drives-and-storage|repos-and-packages)/"
    top_folder = "lambda-bug-report/"
    is_of_one_host = True

    def __init__(self, root: str) -> None:
        super().__init__(root)
        self._reading = HostReading()
        self._booted: datetime | None = None

    def role(self, name: str) -> Role:
        if name in HOST_PATHS:
            return Role(host_path=HOST_PATHS[name])
        if drive := re.fullmatch(r"drives-and-storage/smartctl-(\w+)\.txt", name):
            return Role(parsed=True, command=f"smartctl -x /dev/{drive[1]}")
        if name in COMMANDS:
            return Role(parsed=True, command=COMMANDS[name])
        if name == "gpu-serials.txt":  # Grepped from `nvidia-smi -q`, it would look cut off.
            return SKIPPED
        return NOTED if name == "uptime.txt" else NO_LOG if SETTINGS.fullmatch(name) else PARSED

    def note(self, name: str, text: str) -> None:
        try:
            self._booted = datetime.strptime(text.split("since")[-1].strip(), "%Y-%m-%d %H:%M:%S")
        except ValueError:
            self._booted = None

    def note_report(self, reading: HostReading) -> None:
        self._reading = reading

    def headers(self) -> Iterator[tuple[str, HostReading]]:
        reading = self._reading
        if self._booted and reading.collected_at:
            local = reading.collected_at + timedelta(seconds=reading.utc_offset_s or 0)
            uptime_s = (local - self._booted).total_seconds()
            reading = reading._replace(uptime_s=uptime_s if uptime_s > 0 else None)
        yield "", reading
