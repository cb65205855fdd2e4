import re

import pytest

from gpu_inquest.analyze.inputs import text
from tests.support import FALL, GPU, SAMPLES, findings_of, rules_fired, write_files, xids

BOOT = "Linux version 6.8.0 (simulated@example) #1 SMP"
LOAD = "NVRM: loading NVIDIA UNIX x86_64 Kernel Module  570.133.20  Release Build"


def events(folder, **files):
    return xids(findings_of(write_files(folder, **files)))


@pytest.mark.parametrize(
    ("prefix", "first", "basis"),
    [
        ("", None, "unknown"),
        ("[  900.000001] ", None, "unknown"),
        ("6,3964,206764307,-;", None, "unknown"),
        ("Mar  2 03:01:07 sim kernel: ", None, "unknown"),
        ("0000-01-01T00:00:00+0000 ", None, "unknown"),
        ("9999-12-31T23:59:59-1200 ", None, "unknown"),
        ("[Mon Mar  2 03:01:07 2026] ", "2026-03-02T03:01:07Z", "inferred"),
        ("2026-03-02T05:01:07,491363+02:00 ", "2026-03-02T03:01:07Z", "stated"),
        ("kern  :warn  : 2026-03-01T23:31:07,000000-03:30 ", "2026-03-02T03:01:07Z", "stated"),
        ("2026-03-02T04:01:07+0100 sim kernel: [  900.000001] ", "2026-03-02T03:01:07Z", "stated"),
    ],
)
def test_prefix(prefix, first, basis, tmp_path):
    (event,) = events(tmp_path, log=prefix + FALL)
    assert (event["component"], event["first"], event["time_basis"]) == (GPU, first, basis)


def test_a_bug_report_tells_each_fall_once_across_new_year():
    result = findings_of(SAMPLES / "bug-report.log")
    assert [(e["code"], e["boot"], e["first"]) for e in xids(result)] == [
        (79, 1, "2025-12-31T22:30:00Z"),
        (79, 2, "2026-01-03T09:00:00Z"),
    ]
    assert result["host"]["name"] == "sim-report"
    assert result["host"]["collected_at"] == "2026-01-03T09:15:02Z"
    assert rules_fired(result) == ["xid/returns_after_restart"]


def test_uptime_is_placed_by_a_line_that_another_log_dates(tmp_path):
    later = FALL.replace("19", "3b")
    found = events(
        tmp_path,
        dmesg=f"[  900.000000] {FALL}\n[ 4500.000000] {later}\n",
        journal=f"2026-03-02T03:00:00+0000 sim kernel: {FALL}\n",
    )
    assert [(event["first"], event["time_basis"]) for event in found] == [
        ("2026-03-02T03:00:00Z", "stated"),
        ("2026-03-02T04:00:00Z", "anchored"),
    ]


def test_a_burst_is_one_event_and_a_later_repeat_is_another(tmp_path):
    log = "".join(f"[{uptime:.6f}] {FALL}\n" for uptime in (900, 901, 1000, 5000))
    assert [event["lines"] for event in events(tmp_path, log=log, copy=log)] == [3, 1]


@pytest.mark.parametrize(
    ("log", "boots"),
    [
        (f"[900.000000] {FALL}\n[0.000000] {BOOT}\n[901.000000] {FALL}", [1, 2]),
        (f"[900.000000] {FALL}\n[850.000000] {FALL}", [1, 2]),
        (
            f"Mar 2 03:00:00 sim kernel: {FALL}\n-- Reboot --\nMar 2 03:02:00 sim kernel: {BOOT}\n"
            f"Mar 2 03:02:30 sim kernel: {FALL}",
            [1, 2],
        ),
        (
            f"Mar 2 03:00:00 sim kernel: [900.000000] {FALL}\n"
            f"Mar 4 03:00:00 sim kernel: [990.000000] {FALL}",
            [1, 2],
        ),
        (
            f"Mar 2 03:00:00 sim kernel: {FALL}\nMar 2 04:00:00 sim kernel: {LOAD}\n"
            f"Mar 2 05:00:00 sim kernel: {FALL}",
            [1, 2],
        ),
        (f"[900.000000] {FALL}\n[950.000000] {LOAD}\n[5000.000000] {FALL}", [1, 1]),
        (
            f"Mar 2 05:00:00 sim kernel: [8100.000000] {FALL}\n"
            f"Mar 2 03:00:00 sim kernel: [900.000000] {FALL}",
            [1, 1],
        ),
    ],
    ids=[
        "banner",
        "uptime-falls",
        "separator",
        "clocks-part",
        "driver-load",
        "reload",
        "newest-first",
    ],
)
def test_boots(log, boots, tmp_path):
    assert [event["boot"] for event in events(tmp_path, log=log)] == boots


def test_a_rotated_log_continues_its_boot(tmp_path):
    older = f"Mar 2 01:00:00 sim kernel: {BOOT}\nMar 2 03:00:00 sim kernel: {FALL}"
    found = events(tmp_path, newer=f"Mar 9 03:00:00 sim kernel: {FALL}", older=older)
    assert [event["boot"] for event in found] == [1, 1]


def test_chunk_and_batch_boundaries_change_nothing(tmp_path, monkeypatch):
    filler = "".join(f"[{100 + n:.6f}] eth0: renamed from veth{n}\n" for n in range(60))
    storm = "".join(f"[{200 + n:.6f}] {FALL}\n" for n in range(300))
    folder = write_files(tmp_path, log=filler + storm + filler.replace("[1", "[9"))
    whole = findings_of(folder)
    monkeypatch.setattr(text, "CHUNK_BYTES", 2000)
    monkeypatch.setattr("gpu_inquest.analyze.store.row_queue.BATCH_ROWS", 150)
    pieces = findings_of(folder)
    assert [event["lines"] for event in xids(pieces)] == [300]
    assert (pieces["events"], pieces["sources"]) == (whole["events"], whole["sources"])
    assert pieces["findings"][0]["evidence"][0]["line"] == 61


@pytest.mark.parametrize("size", [1500, 1777, 2100])
def test_a_bug_report_splits_the_same_in_small_chunks(size, monkeypatch):
    whole = findings_of(SAMPLES / "bug-report.log")
    monkeypatch.setattr(text, "CHUNK_BYTES", size)
    assert findings_of(SAMPLES / "bug-report.log") == whole


REPORT = (SAMPLES / "bug-report.log").read_text()


@pytest.mark.parametrize(
    "edit",
    [
        lambda report: report,
        lambda report: re.sub(r"kernel: \[.*?\] ", "kernel: ", report),
        lambda report: re.sub(r"\n\[    [04]\..*", "", report),
    ],
    ids=["both-clocks", "wall-clock-only", "wrapped-ring-buffer"],
)
def test_with_no_journal_dmesg_is_still_the_end_of_kern_log(edit, tmp_path):
    report = edit(re.sub(r"  journalctl.*?\n\n", "", REPORT, flags=re.DOTALL))
    assert [(event["boot"], event["first"]) for event in events(tmp_path, report=report)] == [
        (1, "2025-12-31T22:30:00Z"),
        (2, "2026-01-03T09:00:00Z"),
    ]


def test_two_bug_reports_tell_of_a_fall_once(tmp_path):
    later = (
        REPORT.partition("Scanning")[0].replace("Sat 03", "Fri 09")
        + f"Scanning\n\n  journalctl -b -0:\nJan 09 08:00:04 sim-report kernel: {LOAD}\n\n"
        + REPORT[REPORT.index("  journalctl -b -0") : REPORT.index("  journalctl -b -1")].replace(
            "-0", "-1"
        )
        + REPORT[REPORT.index("_" * 44 + "\n\n*** /proc") :].replace("2026-01-03", "2026-01-09")
    )
    result = findings_of(write_files(tmp_path, earlier=REPORT, later=later))
    assert [event["boot"] for event in xids(result)] == [1, 2]
    assert result["findings"][0]["state"] == "untested"


def test_an_upgrade_in_two_package_logs_is_one_event(tmp_path):
    dpkg = "2026-03-02 03:04:00 upgrade nvidia-driver-570:amd64 570.86.15-0 570.133.20-0\n"
    apt = (
        "Start-Date: 2026-03-02  03:00:00\n"
        "Upgrade: nvidia-driver-570:amd64 (570.86.15-0, 570.133.20-0)\n"
    )
    found = findings_of(write_files(tmp_path, dpkg=dpkg, apt=apt))["events"]
    assert [event["kind"] for event in found] == ["driver_upgrade"]
