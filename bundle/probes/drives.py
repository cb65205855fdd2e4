"""Drives and file systems."""

import re
from typing import Callable, Optional

from ..probe import CONTEXT, UNNEEDED, Answer, Answers, FollowUp, Probe, ProbeList
from ..scrub.text import keep_lines
from ..sources.command import Command
from ..sources.files import Files, scrubbed
from .common import example, slug

# The upper six bits of smartctl's exit code report on the drive.
SMART_ANSWERED = range(0, 256, 4)
ASLEEP = r"Device is in \w+ (\(OS\) )?mode"
_REAL_MOUNTS = keep_lines(
    rb"^\S+ (?!\S*/kubelet/)\S+ (?:ext\d|xfs|btrfs|zfs|nfs4?|lustre|gpfs|ceph) "
)


def probes() -> ProbeList:
    # -l, because asking a dead NFS server would hang.
    local = ["-l", "-x", "tmpfs", "-x", "devtmpfs", "-x", "overlay", "-x", "squashfs"]
    files = Files("/proc/mdstat", ("/proc/mounts", scrubbed(_REAL_MOUNTS)))
    blocks = Command("lsblk", "-o", "NAME,MAJ:MIN,SIZE,RO,ROTA,TYPE,FSTYPE,MODEL,SERIAL")
    scan = example("/dev/DEVICE -d scsi\n/dev/DEVICE -d TYPE\n/dev/DEVICE -d nvme")
    return [
        Probe("drives/mounts.txt", "mdstat", files, quick=True),
        Probe("drives/df.txt", "df", Command("df", "-hTP", *local), quick=True, calls=["df"]),
        Probe("drives/df-inodes.txt", "df", Command("df", "-iTP", *local), calls=["df"]),
        Probe("drives/lsblk.txt", CONTEXT, blocks),
        Probe(
            "drives/scan.txt",
            "smart_scan",
            Command("smartctl", "--scan"),
            follow_up=FollowUp(lambda answer: drive_probes(answer.text), scan),
        ),
        Probe(
            "drives/nvme-list.txt",
            CONTEXT,
            Command("nvme", "list"),
            root=True,
            follow_up=FollowUp(_nvme_probes, example("/dev/nvme0n1")),
        ),
    ]


def drive_probes(scan: str) -> ProbeList:
    """One probe for each drive that `smartctl --scan` lists."""
    probes = []
    for device, device_type in re.findall(r"^(/\S+) -d (\S+)", scan, re.MULTILINE):
        # A scan calls SATA disks "scsi", and forcing that type would hide their attributes.
        forced = [] if device_type == "scsi" else ["-d", device_type]
        subject = "{} [{}]".format(device, device_type) if "," in device_type else device
        command = Command(
            "smartctl",
            "-x",
            "-n",
            "standby",
            *forced,
            device,
            ok_codes=SMART_ANSWERED,
            absent=ASLEEP,
        )
        name = "drives/smartctl-{}.txt".format(slug(subject.replace("/dev/", "")))
        probes.append(Probe(name, "smart", command, root=True, calls=[device], subject=subject))
    return probes


def _nvme_probes(listing: Answer) -> ProbeList:
    """nvme-cli is often there when smartctl is not."""

    def smartctl_answered(controller: str) -> Callable[[Answers], Optional[str]]:
        name = "drives/smartctl-{}.txt".format(controller)
        return lambda answers: UNNEEDED if name in answers and answers[name].ok else None

    return [
        Probe(
            "drives/nvme-{}.txt".format(name),
            "smart",
            Command("nvme", "smart-log", "/dev/" + name),
            root=True,
            calls=["/dev/" + name],
            subject="/dev/" + name,
            skip_reason=smartctl_answered(name),
        )
        for name in sorted(set(re.findall(r"^/dev/(nvme\d+)", listing.text, re.MULTILINE)))
    ]
