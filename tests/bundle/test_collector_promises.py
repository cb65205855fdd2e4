"""What an operator relies on before running `collect` on a sick production host."""

import base64
import contextlib
import gzip
import os
import random
import resource
import shutil
import signal
import subprocess
import sys
import time

import pytest

from fixtures.simulator.host import load_host
from fixtures.simulator.stage import environment, lay_out
from gpu_inquest.bundle import manifest, summary
from gpu_inquest.bundle.output import Output
from gpu_inquest.bundle.recorder import Entry
from tests.support import FALL, findings_of, rules_fired, xids
from tests.support.collector import FINE, SLEEP, Bundle, printing

CAT, YES = shutil.which("cat"), shutil.which("yes")
# Run from a small process, since a child's peak memory starts at its parent's.
MEASURE = (
    "import resource, subprocess, sys; subprocess.run(sys.argv[1:]);"
    "print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss // 1024)"
)


def simulate(host, name):
    lay_out(load_host(name), host.root)
    host.environment = environment(host.root)


def measure(host, *arguments):
    host.collector = [sys.executable, "-S", "-c", MEASURE, *host.collector]
    started = time.monotonic()
    path, peak_mb = host.run(*arguments).stdout.split()
    return Bundle(host.out / path), time.monotonic() - started, int(peak_mb)


def test_it_changes_nothing_and_needs_no_temporary_folder(host):
    def state():
        return {p: (p.lstat().st_mtime_ns, p.lstat().st_mode) for p in host.root.rglob("*")}

    simulate(host, "demo")
    for name in ("dcgmi", "nvidia-bug-report.sh", "iptables", "nft", "ufw", "rpm"):
        host.program(name, "true")
    shutil.rmtree(host.root / "sys/module/nf_tables")
    host.environment |= {"HOME": str(host.root / "etc"), "TMPDIR": str(host.root / "proc")}
    before = state()
    bundle = host.collect()
    assert state() == before
    assert list(host.out.iterdir()) == [bundle.path]
    # The others would load GPUs or kernel modules, erase a switch's log or make a database.
    assert host.calls() == ["dcgmi discovery -l", "dcgmi health -c"]


def test_commands_run_at_low_priority(host):
    host.program("dmesg", f"exec {shutil.which('nice')}")
    assert int(host.collect("--only", "kernel").text("kernel/dmesg.txt")) >= 10


def test_a_healthy_host_takes_under_30_s_and_100_mb(host):
    simulate(host, "healthy")
    bundle, seconds, peak_mb = measure(host)
    assert (10 <= seconds < 30, peak_mb < 100) == (True, True)
    assert findings_of(bundle.path)["verdict"] == "clear"


def test_an_unkillable_nvidia_smi_costs_under_60_s_and_is_evidence(host, tmp_path):
    """Like a process in uninterruptible sleep, it outlives every signal and keeps its files."""
    simulate(host, "healthy")
    escape = "import os, time; os.setsid(); time.sleep(100)"
    host.program("nvidia-smi", f"echo $$ >{tmp_path}/pid; exec {sys.executable} -c '{escape}'")
    host.program("dcgmi", "true")
    started = time.monotonic()
    try:
        # It returns only once nobody holds the stream open, as ssh does.
        streamed = host.run("-o", "-", text=False)
        assert time.monotonic() - started < 60
    finally:
        os.kill(int((tmp_path / "pid").read_text()), signal.SIGKILL)
    (tmp_path / "b.tgz").write_bytes(streamed.stdout)
    bundle = Bundle(tmp_path / "b.tgz")
    assert host.calls() == ["nvidia-smi -q"]
    assert bundle.outcome("gpu/nvidia-smi-q.txt") == "timeout"
    assert bundle.probes["gpu/dcgmi-diag.json"]["detail"] == "`nvidia-smi -q` hung"
    assert b"Hung: gpu/nvidia-smi-q.txt" in streamed.stderr
    assert rules_fired(findings_of(bundle.path)) == ["driver/no_answer"]


def test_all_that_needs_no_driver_is_safe_before_the_driver_is_called(host, tmp_path):
    simulate(host, "demo")
    host.program("nvidia-smi", f"{CAT} {host.out}/*.tgz >{tmp_path}/then.tgz; exit 1")
    host.collect("--quick")
    assert {event["code"] for event in xids(findings_of(tmp_path / "then.tgz"))} >= {13, 48}


def test_a_hang_skips_only_the_calls_into_the_same_thing(host):
    host.program("ipmitool", SLEEP)
    host.program("dcgmi", SLEEP)
    host.program("nvidia-smi", "echo answered")
    bundle = host.collect("--timeout", 3, "--only", "bmc,gpu")
    assert (len(host.calls("ipmitool")), len(host.calls("dcgmi"))) == (1, 1)
    assert bundle.outcome("bmc/sel.txt") == "skipped"
    assert bundle.outcome("gpu/processes.csv") == "ok"


def test_a_slow_link_is_not_taken_for_a_hang(host, tmp_path):
    noise = host.file("noise", base64.encodebytes(random.Random(1).randbytes(2_000_000)))
    host.file("var/log/kern.log", noise.read_bytes())
    host.program("smartctl", f"{shutil.which('sleep')} 2; exec {CAT} {noise}")
    command = host.command("-o", "-", "--only", "kernel,drives", "--timeout", 5)
    with subprocess.Popen(command, env=host.environment, stdout=subprocess.PIPE) as collector:
        start = collector.stdout.read(10_000)
        time.sleep(6)
        (tmp_path / "b.tgz").write_bytes(start + collector.stdout.read())
    assert Bundle(tmp_path / "b.tgz").outcome("drives/scan.txt") == "ok"


def test_a_read_that_blocks_costs_only_that_device(host):
    for address in ("0000:19:00.0", "0000:31:00.0"):
        host.file(f"sys/bus/pci/devices/{address}/current_link_width", "16\n")
    os.mkfifo(host.root / "sys/bus/pci/devices/0000:19:00.0/current_link_speed")
    (host.root / "var/log").mkdir(parents=True)
    os.mkfifo(host.root / "var/log/kern.log")
    bundle = host.collect("--timeout", 4, "--only", "hardware,kernel")
    assert bundle.outcome("kernel/kern.log") == bundle.outcome("pci/sysfs.txt") == "timeout"
    assert bundle.probes["pci/sysfs.txt"]["detail"].endswith("0000:19:00.0/current_link_speed")
    assert bundle.text("pci/sysfs.txt") == (
        "==> /sys/bus/pci/devices/0000:31:00.0/current_link_width <==\n16\n"
    )


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP])
def test_a_signal_leaves_a_whole_bundle_and_no_process(host, number, tmp_path):
    host.program("dmesg", printing(FINE))
    host.program("lspci", f"echo $$ >{tmp_path}/pid; {SLEEP}")
    host.program("nvidia-smi", "true")
    collector = subprocess.Popen(
        host.command("-o", host.out / "b.tgz"),
        env=host.environment,
        preexec_fn=lambda: signal.signal(number, signal.SIG_DFL),
    )
    deadline = time.monotonic() + 30
    while not (tmp_path / "pid").exists() and time.monotonic() < deadline:
        time.sleep(0.05)
    for _ in range(3):  # An impatient operator.
        collector.send_signal(number)
    assert collector.wait(10) == 130
    bundle = Bundle(host.out / "b.tgz")
    assert (bundle.text("kernel/dmesg.txt"), bundle.outcome("pci/lspci.txt")) == (FINE, "skipped")
    assert not host.calls("nvidia-smi")
    pid, stat = int((tmp_path / "pid").read_text()), "(gone) Z"
    with contextlib.suppress(FileNotFoundError, ProcessLookupError):
        stat = (tmp_path / f"/proc/{pid}/stat").read_text()
    assert stat.split(") ")[1][0] == "Z"


@pytest.mark.parametrize("room", [24_000, 64_000])
def test_a_full_disk_leaves_a_whole_bundle_of_what_fitted(host, room):
    noise = random.Random(1)
    host.program("dmesg", printing(f"[   10.000000] {FALL}\n"))
    # The first is too large, and the second fits only until the manifest needs its room.
    for name, size in (("lspci", 100_000), ("nvidia-smi", room - 2500)):
        text = host.file(name + ".out", base64.encodebytes(noise.randbytes(int(size * 0.95))))
        host.program(name, f"exec {CAT} {text}")
    bundle = host.collect(
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (room, room))
    )
    assert (bundle.done.returncode, "The disk is full" in bundle.done.stderr) == (1, True)
    assert bundle.probes["pci/lspci.txt"]["detail"] == "no room for it in the bundle"
    assert bundle.probes["gpu/nvidia-smi-q.txt"]["detail"] == "no room for it in the bundle"
    listed = {probe["path"] for probe in bundle.probes.values()} - {None}
    assert bundle.files.keys() == listed | {"header.json", "manifest.json"}
    unpacked = gzip.decompress(bundle.path.read_bytes())  # This checks the CRC.
    assert unpacked.endswith(bytes(1024))  # The end of a tar file.
    assert [event["code"] for event in xids(findings_of(bundle.path))] == [79]


def test_no_room_at_all_suggests_streaming(host):
    done = host.run(preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (50, 50)))
    assert (done.returncode, "`-o -` streams" in done.stderr) == (2, True)


def test_endless_output_is_stopped_within_the_memory_promise(host):
    for name in ("dmesg", "lspci", "smartctl", "ibstat"):
        host.program(name, f"exec {YES} '{FINE}'")
    host.program("dkms", f"exec {YES} >&2")
    host.program("dpkg", f"exec {CAT} /dev/zero")
    bundle, seconds, peak_mb = measure(host, "--sample", 0, "--timeout", 4)
    assert bundle.outcome("kernel/dmesg.txt") == bundle.outcome("pci/lspci.txt") == "truncated"
    assert bundle.outcome("system/dkms.txt") == bundle.outcome("system/dpkg.txt") == "timeout"
    assert (seconds < 60, peak_mb < 100) == (True, True)


def test_a_long_log_keeps_its_newest_whole_lines_and_says_so(host):
    lines = [f"[{number:5}.000000] line\n" for number in range(20_000)]
    host.program("dmesg", f"exec {CAT} {host.file('var/log/kern.log', ''.join(lines))}")
    host.file("var/log/kern.log.2.gz", gzip.compress("".join(lines).encode()))
    bundle = host.collect("--only", "kernel", "--max-size", 0.05)
    for name in ("kernel/dmesg.txt", "kernel/kern.log", "kernel/kern.log.2"):
        assert bundle.text(name) == "".join(lines[-(52428 // 20) :])
        assert bundle.outcome(name) == "truncated"
        assert f"Cut short: {name}: kept the newest" in bundle.done.stderr


@pytest.mark.parametrize("seed", range(20))
def test_the_newest_lines_are_kept_however_the_bytes_arrive(seed):
    chance = random.Random(seed)
    text = b"".join(b"<%s>\n" % (b"x" * chance.randrange(40)) for _ in range(200))
    output, start = Output(300, keep_newest=True), 0
    while start < len(text):
        size = chance.randrange(1, 90)
        output.add(text[start : start + size])
        start += size
    kept = b"".join(output.blocks)
    assert (text.endswith(b"\n" + kept), 250 < len(kept) == output.size <= 300) == (True, True)


@pytest.mark.parametrize("name", ["taken", "link"])
def test_an_existing_file_is_never_overwritten(host, name):
    (host.out / "taken").write_text("precious")
    (host.out / "link").symlink_to("elsewhere")
    done = host.run("-o", name)
    assert (done.returncode, "already exists" in done.stderr) == (2, True)
    assert (host.out / "taken").read_text() == "precious"
    assert not (host.out / "elsewhere").exists()


def test_the_bundle_is_private_whatever_the_umask(host):
    assert host.collect("--only", "bmc", umask=0).path.stat().st_mode & 0o777 == 0o600


def test_it_ends_with_a_short_table(host):
    host.program("dmesg", "echo 'Operation not permitted' >&2; exit 1")
    host.program("journalctl", printing(FINE))
    lines = host.collect().done.stderr.splitlines()
    assert lines[0].split() == ["captured", "missing", "denied", "failed", "skipped"]
    assert lines[1].split() == ["kernel", "6", "1", "1", "-", "-"]
    assert "Denied: kernel/dmesg.txt" in lines
    assert len(lines) < 20


@pytest.mark.parametrize(("uid", "said"), [(1000, True), (0, False)])
def test_the_table_says_what_sudo_would_add(monkeypatch, uid, said):
    def entry(name, needs_root, outcome, detail=""):
        record = manifest.ProbeRecord(name, "kind", [name], outcome, "", 0, detail=detail)
        return Entry("group", needs_root, record)

    monkeypatch.setattr(os, "geteuid", lambda: uid)
    entries = [
        entry("dmesg", True, "denied"),
        entry("lspci", True, "ok"),
        entry("ipmitool", True, "missing", "not installed"),
        entry("df", False, "ok"),
    ]
    assert ("sudo would add or complete: dmesg, lspci" in summary.closing_table(entries)) == said
