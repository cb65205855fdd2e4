import json
from datetime import datetime

import pytest

from tests.support import FALL, SAMPLES, findings_of, rules_fired, tarball, write_input, xids
from tests.support.batches import analyse_each, cited, zipped

TOP = "sosreport-sim-2026-03-02-abcdefg"
TAILED = "sos_strings/kernel/var.log.kern.log.tailed"
CARD = "sys/devices/pci0000:18/0000:19:00.0"
FAILED_DRIVE = "SMART overall-health self-assessment test result: FAILED!\n"
RUNS = [
    {"exec": "nvidia-smi -q", "filepath": "sos_commands/nvidia/nvidia-smi_-q", "return_code": 124},
    {"exec": "dmesg", "filepath": "sos_commands/kernel/dmesg", "return_code": 0, "truncated": True},
]
MENTIONS = {
    "usr/share/doc/nvidia/README": FALL,
    "etc/rsyslog.d/gpu.conf": f':msg, contains, "{FALL}"',
    "sos_commands/process/ps_auxwww": f"root 9 0.0 grep {FALL}",
    "var/log/nvidia-installer.log": f"[  311.000001] {FALL}",
    "var/log/auth.log": f"Mar  2 03:00:00 sim sudo[9]: COMMAND=/bin/grep {FALL}",
}
SOS = {
    **MENTIONS,
    "proc/cmdline": "BOOT_IMAGE=/vmlinuz pcie_aspm=off\n",
    "proc/stat": "cpu 1 2 3\nbtime 1772434800\n",
    "proc/kallsyms": "ffff T startup\n",
    "sos_commands/date/date": "Mon Mar  2 10:14:00 CET 2026\n",
    "sos_commands/date/date_--utc": "Mon Mar  2 09:14:01 UTC 2026\n",
    "sos_commands/kernel/uname_-a": "Linux sim 6.8.0-45-generic #45 SMP x86_64 GNU/Linux\n",
    "sos_commands/kernel/dmesg": "[    4.000000] eth0: link is up\n",
    "sos_commands/logs/journalctl_--no-pager_--boot_-1": "Mar 01 03:00:00 sim kernel: eth0: up\n",
    "sos_commands/nvidia/nvidia-smi_-q": "",
    "sos_commands/selinux/sestatus": "SELinux status: disabled\n",
    "sos_reports/manifest.json": json.dumps(
        {
            "end_time": "2026-03-02 10:16:00.000000",
            "components": {"report": {"case_id": "0042", "plugins": {"all": {"commands": RUNS}}}},
        }
    ),
}
QUIET_SOS = {name: text for name, text in SOS.items() if "nvidia-smi" not in name}
SICK_SOS = SOS | {
    TAILED: f"Mar  2 09:00:00 sim kernel: {FALL}\n",
    "sos_commands/ata/smartctl_-a_.dev.sdb": FAILED_DRIVE,
    f"{CARD}/current_link_width": "16\n",
    f"{CARD}/net/eth0/operstate": "up\n",
    "proc/77/net/snmp": "Tcp: RetransSegs\n",
}
LINKS = {
    "var/log/kern.log": f"../../{TAILED}",
    "sys/bus/pci/devices/0000:19:00.0": f"../../../../{CARD}",
    "sys/class/net/eth0": f"../../../{CARD}/net/eth0",
    "proc/self": "77",
    "proc/net": "self/net",
    "var/log/syslog": "/var/log/syslog",
}


def sos_archive(files, links):
    contents = {f"{TOP}/{name}": text.encode() for name, text in files.items()}
    return tarball(contents, "w:xz", [(f"{TOP}/{name}", to) for name, to in links.items()])


REPORT = (SAMPLES / "bug-report.log").read_text()
RULE = "_" * 44
INPUTS = {
    "sos": sos_archive(SICK_SOS, LINKS),
    "quiet_sos_archive": sos_archive(QUIET_SOS, {}),
    "quiet_sos_folder": QUIET_SOS,
    "quiet_sos_zip": zipped({f"renamed/{name}": text for name, text in QUIET_SOS.items()}),
    "lambda": {
        "nvidia-bug-report.log": REPORT,
        "uptime.txt": "up 2 hours, 15 minutes since 2026-01-03 08:00:00\n",
        "grub/proc_cmdline.txt": "BOOT_IMAGE=/vmlinuz\n",
        "gpu-serials.txt": "    Serial Number : 1650000000001\n        Bus Id : 00000000:19:00.0\n",
        "bmc-info/ipmi-sdr.txt": "No IPMI SDR data available. This machine may not have IPMI.\n",
        "drives-and-storage/smartctl-sda.txt": FAILED_DRIVE,
    },
    "troubleshoot": {
        "analysis.json": json.dumps([{"insight": {"detail": f"look for {FALL}"}}]),
        "host-collectors/system/hostos_info.json": '{"name": "sim", "kernelVersion": "6.8.0"}',
        "host-collectors/run-host/ring.txt": "[    4.000000] eth0: link is up\n",
        "host-collectors/run-host/ring-info.json": '{"command": "/bin/dmesg", "exitCode": "0"}',
        "host-collectors/run-host/gpus.txt": "",
        "host-collectors/run-host/gpus-info.json": '{"command": "nvidia-smi", "exitCode": "127"}',
    },
    "bug_report": REPORT.replace(
        "dmesg:\n",
        f"*** /proc/cmdline\n*** ls: -r--r--r-- 1 root root 0 /proc/cmdline\nquiet\n\n{RULE}\n\n"
        f"Skipping lspci output (lspci not found)\n\n{RULE}\n\ndmesg:\n",
    ),
    "loose_mentions": {
        "dmesg": "[    4.000000] eth0: link is up\n",
        "README.md": f"Look for `{FALL}`.",
        "check": f"#!/bin/sh\ndmesg | grep '{FALL}'\n",
        "watch.py": f"BAD = '{FALL}'",
        "alerts.yaml": f"rules:\n  - alert: Fall\n    summary: '{FALL}'\n",
        ".DS_Store": b"\0\0\0\1Bud1",
    },
}


@pytest.fixture(scope="module")
def results(tmp_path_factory):
    found = analyse_each(tmp_path_factory.mktemp("layouts"), INPUTS)
    return {name: capture for name, (capture,) in found.items()}


def source(document, ending):
    (found,) = (row for row in document["source"] if row["path"].endswith(ending))
    return found


def host_files(document):
    return {row["path"]: row["text"] for row in document["file_line"]}


def test_a_sosreport_gives_its_host_and_clock(results):
    (reading,) = results["sos"]["host_reading"]
    assert (reading["host"], reading["kernel"]) == ("sim", "6.8.0-45-generic")
    assert reading["collected_at"] == datetime(2026, 3, 2, 9, 16)
    assert (reading["utc_offset_s"], reading["uptime_s"], reading["ticket"]) == (3600, 8160, "0042")


def test_a_sosreports_names_and_manifest_are_hints(results):
    sos = results["sos"]
    assert source(sos, "--boot_-1")["boots_ago"] == 1
    assert (source(sos, "/dmesg")["boots_ago"], source(sos, "/dmesg")["status"]) == (0, "partial")
    assert source(sos, ".dev.sdb")["subject"] == "/dev/sdb"
    hung = source(sos, "nvidia-smi_-q")
    assert (hung["kind"], hung["status"], hung["outcome"]) == (
        "nvidia_smi",
        "failed_capture",
        "timeout",
    )


def test_a_linked_log_is_read_once(results):
    assert cited(results["sos"], "xid/fell_off_bus") == [(f"{TOP}/{TAILED}", 1)]
    assert "outside the input" in source(results["sos"], "var/log/syslog")["detail"]


def test_host_files_are_found_by_their_path_or_a_links(results):
    files = host_files(results["sos"])
    assert files["/proc/cmdline"] == "BOOT_IMAGE=/vmlinuz pcie_aspm=off"
    assert files["/proc/net/snmp"] == "Tcp: RetransSegs"
    assert [text for path, text in files.items() if path.endswith("link_width")] == ["16"]
    assert files["/sys/class/net/eth0/operstate"] == "up"
    assert "/proc/kallsyms" not in files


@pytest.mark.parametrize("form", ["archive", "folder", "zip"])
def test_what_a_sosreport_always_holds_is_neither_evidence_nor_a_caveat(form, results):
    sos = results[f"quiet_sos_{form}"]
    assert (xids(sos), sos["verdict"], sos["host"]["name"]) == ([], "clear", "sim")
    assert "Not read" not in sos["headline"]
    assert source(sos, "sestatus")["status"] == "unrecognised"


def test_links_in_a_folder_stay_inside_it(tmp_path):
    write_input(tmp_path, {"private.log": f"[ 9.000000] {FALL}", "in/log": "[ 1.000000] eth0: up"})
    (tmp_path / "in/outside").symlink_to("../private.log")
    (tmp_path / "in/inside").symlink_to("log")
    (tmp_path / "in/loop").symlink_to(".")
    result = findings_of(tmp_path / "in")
    statuses = {one["path"]: one["status"] for one in result["sources"]}
    assert (statuses["log"], statuses["outside"], xids(result)) == ("read", "unrecognised", [])
    assert "inside" not in statuses


def test_lambdas_bundle(results):
    bundle = results["lambda"]
    assert {row["uptime_s"] for row in bundle["host_reading"]} == {None, 8102}
    assert source(bundle, "smartctl-sda.txt")["subject"] == "/dev/sda"
    assert source(bundle, "ipmi-sdr.txt")["status"] == "failed_capture"
    assert host_files(bundle)["/proc/cmdline"] == "BOOT_IMAGE=/vmlinuz"
    assert "evidence/gpu_listing_cut_off" not in rules_fired(bundle)


def test_a_troubleshoot_bundle_of_one_host(results):
    bundle = results["troubleshoot"]
    assert (bundle["host"]["name"], bundle["host"]["kernel"], xids(bundle)) == ("sim", "6.8.0", [])
    assert source(bundle, "ring.txt")["boots_ago"] == 0
    assert source(bundle, "gpus.txt")["outcome"] == "missing"


def test_a_bug_report_gives_host_files_and_says_what_it_skipped(results):
    assert host_files(results["bug_report"]) == {"/proc/cmdline": "quiet"}
    failed = [s["kind"] for s in results["bug_report"]["source"] if s["status"] == "failed_capture"]
    assert failed == ["lspci", "nvidia_smi"]


def test_a_mention_of_an_error_is_not_one(results):
    assert xids(results["loose_mentions"]) == []
    assert source(results["loose_mentions"], "README.md")["detail"] == "it is documentation"
