"""A storm is thinned before it is parsed, and must give the bursts that its every line would."""

import random
from datetime import datetime, timedelta

import pytest

from gpu_inquest.analyze.case.stages import open_case
from gpu_inquest.analyze.inputs import text
from gpu_inquest.analyze.parsers.logs import kernel_log, log_runs, log_shapes

pytestmark = pytest.mark.slow

PREFIXES = {
    "uptime": "[{uptime:12.6f}] ",
    "syslog": "{wall:%b %d %T} node7 kernel: [{uptime:12.6f}] ",
    "journal": "{wall:%Y-%m-%dT%T.%f}+02:00 node7 kernel: ",
    "ctime": "[{wall:%a %b %d %T %Y}] ",
    "epoch": "{epoch:.6f} node7 kernel: ",
    "none": "",
}
COMMON = [
    "NVRM: Xid (PCI:0000:{bus}:00): 13, pid={pid}, name=train, Graphics SM Warp Exception on"
    " (GPC {small}, TPC 1, SM 0): Out Of Range Address",
    "NVRM: Xid (PCI:0000:{bus}:00): {code}, pid={pid}, name=train, Ch {large:08x}",
    "pcieport 0000:{bus}:01.0: AER: Corrected error received: 0000:{bus}:00.0",
    "blk_update_request: I/O error, dev sd{letter}, sector {small} op 0x0:(READ)",
    "docker0: port {small}(veth{large:x}) entered forwarding state",
]
RARE = [
    "NVRM: Xid (PCI:0000:{bus}:00): 79, pid={pid}, name=train, GPU has fallen off the bus.",
    "NVRM: GPU at PCI:0000:{bus}:00: GPU-5e1f0000-0000-4000-8000-0000000000{bus}\n"
    "NVRM: GPU Board Serial Number: 165{small}",
    "NVRM: Xid: 31, Ch {large:08x}",
    "NVRM: loading NVIDIA UNIX x86_64 Kernel Module  550.54.15  Tue Mar  5 22:23:56 UTC 2024",
]
TABLES = ("log_burst", "source_line", "event", "finding", "finding_evidence", "boot")


def storm(prefix, count=6000):
    """With pauses on both sides of the gap that ends a burst, midnight, and unannounced reboots."""
    dice, uptime, wall = random.Random(prefix), 9990.0, datetime(2026, 3, 2, 23, 50)
    for _ in range(count):
        step = dice.choice((179.5, 180.5, 700)) if dice.random() < 0.001 else dice.random() / 2
        uptime, wall = uptime + step, wall + timedelta(seconds=step)
        if dice.random() < 0.0005:
            uptime, wall = 20.0, wall + timedelta(seconds=100)
        message = dice.choice(RARE if dice.random() < 0.002 else COMMON).format(
            bus=dice.choice(("18", "2a")),
            pid=dice.choice((99, 4100)),
            code=dice.choice((31, 43)),
            letter=dice.choice("ab"),
            small=dice.randrange(2),
            large=dice.getrandbits(12),
        )
        yield f"{prefix.format(uptime=uptime, wall=wall, epoch=wall.timestamp())}{message}\n"


def test_thinning_changes_no_row(tmp_path, monkeypatch):
    logs = {name: list(storm(prefix)) for name, prefix in PREFIXES.items()}
    logs["newest-first"] = logs["syslog"][::-1]
    for name, lines in logs.items():
        (tmp_path / name).write_text("".join(lines))
    monkeypatch.setattr(text, "CHUNK_BYTES", 200_000)
    classify, parsed, results = kernel_log.classify, [], []
    monkeypatch.setattr(kernel_log, "classify", lambda t: parsed.append(len(t)) or classify(t))
    for storm_lines in (10**9, 100):
        monkeypatch.setattr(log_shapes, "STORM_LINES", storm_lines)
        with open_case([[tmp_path / name] for name in logs]) as case:
            results.append({table: case.query(f"FROM {table} ORDER BY ALL") for table in TABLES})
    for table in TABLES:
        assert len(results[1][table]) == len(results[0][table]) > 0, table
        for whole, thinned in zip(results[0][table], results[1][table], strict=True):
            assert thinned == whole
    whole, thinned = parsed[: len(logs)], parsed[len(logs) :]
    assert all(after < 0.6 * before for before, after in zip(whole, thinned, strict=True))


def test_faults_too_sparse_for_a_storm_in_any_chunk_are_thinned_together(tmp_path, monkeypatch):
    for name in ("syslog", "uptime", "none"):
        (tmp_path / name).write_text("".join(storm(PREFIXES[name])))
    monkeypatch.setattr(text, "CHUNK_BYTES", 40_000)
    monkeypatch.setattr(kernel_log, "HELD_ROWS", 2000)
    classify, parsed, results = kernel_log.classify, [], []
    monkeypatch.setattr(kernel_log, "classify", lambda t: parsed.append(len(t)) or classify(t))
    for storm_lines in (10**9, 1000):
        parsed.clear()
        monkeypatch.setattr(log_shapes, "STORM_LINES", storm_lines)
        with open_case([[path] for path in sorted(tmp_path.iterdir())]) as case:
            rows = {table: case.query(f"FROM {table} ORDER BY ALL") for table in TABLES[2:]}
            bursts = case.query(
                "SELECT kind, sum(lines) FROM log_burst WHERE kind <> 'edge' GROUP BY 1 ORDER BY 1"
            )
            results.append((sum(parsed), bursts, rows["event"], rows["finding"], rows["boot"]))
    whole, thinned = results
    assert thinned[0] < 0.7 * whole[0]
    assert thinned[1:] == whole[1:]


@pytest.mark.parametrize("chunk_bytes", [200_000, 4 << 20])
def test_a_new_pid_on_every_line_gives_few_bursts(tmp_path, monkeypatch, chunk_bytes):
    monkeypatch.setattr(text, "CHUNK_BYTES", chunk_bytes)
    line = "[{:12.6f}] NVRM: Xid (PCI:0000:18:00): 31, pid={}, name=train, Ch 00000008\n"
    log = tmp_path / "dmesg"
    log.write_text("".join(line.format(50 + n / 8, 1000 + n) for n in range(20_000)))
    with open_case([[log]]) as case:
        bursts = case.query("FROM log_burst WHERE kind = 'xid' ORDER BY line")
        (event,) = case.query("FROM event WHERE kind = 'xid'")
    assert [burst["pid"] for burst in bursts[:100]] == list(range(1000, 1100))
    assert len(bursts) < log_runs.MOST_BURSTS_BY_PID + log_runs.NAMED_PIDS
    assert (event["lines"], event["first_tick"], event["last_tick"]) == (20_000, 50, 2549.875)


def test_a_restated_bridge_is_few_bursts_and_still_shows_each_reboot(tmp_path, monkeypatch):
    """The log has no banner, and each boot's fault comes later than the one before."""
    bridge = "[{:12.6f}] pci 0000:17:01.0: PCI bridge to [bus 18]\n"
    fault = "[{:12.6f}] NVRM: Xid (PCI:0000:18:00): 31, pid=7, name=train, Ch 00000008\n"
    boots = (
        "".join(bridge.format(1 + n / 10) for n in range(3000)) + fault.format(1000 * boot)
        for boot in (1, 2, 3)
    )
    (tmp_path / "dmesg").write_text("".join(boots))
    results = []
    for storm_lines in (10**9, 1000):
        monkeypatch.setattr(log_shapes, "STORM_LINES", storm_lines)
        with open_case([[tmp_path / "dmesg"]]) as case:
            bridges = case.query("SELECT lines FROM log_burst WHERE kind = 'pci_bridge'")
            assert sum(row["lines"] for row in bridges) == 9000
            assert case.query("FROM pci_function WHERE secondary_bus = '0000:18'")
            results.append(case.query("SELECT boot, uptime_s FROM event WHERE kind = 'xid'"))
    assert len(bridges) < 10
    assert sorted(row["boot"] for row in results[0]) == [1, 2, 3]
    assert sorted(map(str, results[1])) == sorted(map(str, results[0]))


@pytest.mark.parametrize("order", [1, -1], ids=["oldest first", "newest first"])
def test_a_reboot_that_only_the_bridge_line_before_it_shows(tmp_path, order):
    bridges = [
        f"[{60 + n / 10:12.6f}] pci 0000:17:01.0: PCI bridge to [bus 18]\n" for n in range(3000)
    ]
    fault = "[{:12.6f}] NVRM: Xid (PCI:0000:18:00): {}, pid=7, name=train, Ch 00000008\n"
    later = [line.replace("00000]", "00007]") for line in bridges]
    lines = [fault.format(20, 43), *bridges, fault.format(50, 31), *later]
    (tmp_path / "dmesg").write_text("".join(lines[::order]))
    with open_case([[tmp_path / "dmesg"]]) as case:
        faults = case.query("SELECT code, boot FROM event WHERE kind = 'xid' ORDER BY boot")
    assert faults == [{"code": 43, "boot": 1}, {"code": 31, "boot": 2}]
