"""Time the whole `analyze` on seeded inputs beside a baseline, and check what it finds."""

import argparse
import gzip
import json
import os
import shutil
import subprocess
import sys
import tempfile
import time
import zipfile
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import NamedTuple

from fixtures.large_inputs import (
    Truth,
    kernel_log,
    pod_list,
    prometheus_text,
    query_range,
    ranks_log,
    services_log,
    varied_log,
)

ANALYZE = Path(sys.executable).with_name("analyze")
IMPORTS = [sys.executable, "-c", "import duckdb, pyarrow, jinja2, typer"]
PUBLIC_CAPTURES = Path(__file__).resolve().parents[2] / "shared"
REAL_BOOT = PUBLIC_CAPTURES / "cases/kernel-log/dmesg-raw-rocky9-2xh100.txt"
# lnav knows no format with dmesg's stamps, so its SQL would see no line.
LNAV_COUNT = r"""HOME="$1" lnav -n -c ':filter-in Xid \(' "$0" | wc -l"""
BUG_REPORT, BUG_REPORT_RATIO = "bug-report", 9
MOST_MEMORY_MB = 600
BYTES_FOR_A_SAMPLE = 100  # A size of 1 GB stands for 10 million samples.
BYTES_FOR_A_POD = 33_333  # And for 30,000 pods.


class Case(NamedTuple):
    generate: Callable[[int, Truth], Iterator[str]]
    target_ratio: float | None
    target_s: float = 0  # A run this short meets the target, whatever its ratio.
    command: tuple[str, ...] = ()  # What follows `analyze`.
    plain_case: str | None = None  # Its input is that case's, and its baseline the plain run.


class Run(NamedTuple):
    wall_s: float
    cpu_s: float
    peak_mb: float
    output: str


def _samples(size: int, truth: Truth, *, indented: bool) -> Iterator[str]:
    return query_range(size // BYTES_FOR_A_SAMPLE, truth, indented=indented)


def _pods(size: int, truth: Truth, *, compact: bool) -> Iterator[str]:
    return pod_list(size // BYTES_FOR_A_POD, truth, compact=compact)


CASES = {
    "log": Case(varied_log, 2),
    "redact": Case(varied_log, 2, command=("--redact",), plain_case="log"),
    "rma": Case(varied_log, 2, command=("rma", "--component", Truth.component), plain_case="log"),
    "scattered": Case(partial(varied_log, scattered=True), None),
    "services": Case(services_log, None),
    "syslog": Case(partial(kernel_log, xid_share=0.01, syslog=True), 2),
    "storm": Case(partial(kernel_log, xid_share=1, syslog=False), 2.5),
    "storm-syslog": Case(partial(kernel_log, xid_share=1, syslog=True), 2.5),
    "prometheus": Case(prometheus_text, 2),
    "query-range": Case(partial(_samples, indented=False), 6),
    "query-range-indented": Case(partial(_samples, indented=True), 6),
    "100000-series": Case(partial(prometheus_text, other_series=100_000), None),
    "pods": Case(partial(_pods, compact=False), 10, target_s=10),
    "pods-compact": Case(partial(_pods, compact=True), 10, target_s=10),
    "job": Case(ranks_log, 3, command=("job",)),
}


def main() -> int:
    names = [BUG_REPORT, *CASES]
    parser = argparse.ArgumentParser(prog="scripts/bench", description=__doc__)
    parser.add_argument("cases", nargs="*", metavar="CASE", help=f"of {', '.join(names)} [all]")
    parser.add_argument("--size", type=int, default=1000, metavar="MB", help="unpacked [1000]")
    parser.add_argument("--runs", type=int, default=3, help="the median counts [3]")
    parser.add_argument("--keep", type=Path, metavar="DIR", help="keep and reuse the inputs here")
    parser.add_argument("--bug-report", type=Path, metavar="FILE", help="a real one of about 5 MB")
    parser.add_argument("--boot-log", type=Path, metavar="FILE", help="a healthy host's dmesg")
    options = parser.parse_args()
    options.boot_log = options.boot_log or (REAL_BOOT if REAL_BOOT.exists() else None)
    if unknown := set(options.cases) - set(names):
        parser.error(f"no such case: {min(unknown)}")
    print(f"{'':22}{'baseline':>9}{'analyze':>9}{'CPU':>8}{'ratio':>7}{'target':>7}{'peak':>9}")
    with tempfile.TemporaryDirectory(prefix="gpu-inquest-bench-") as folder:
        right = [
            _bug_report(options.bug_report, options.runs, Path(folder))
            if name == BUG_REPORT
            else _large_input(name, options, Path(folder))
            for name in options.cases or names
        ]
    return 0 if all(right) else 1


def _bug_report(path: Path | None, runs: int, scratch: Path) -> bool:
    public = PUBLIC_CAPTURES.glob("cases/nvidia-bug-report/*.gz")
    path = path or max(public, key=lambda one: one.stat().st_size, default=None)
    if path is None:
        print(f"{BUG_REPORT:22}skipped: name one with --bug-report")
        return True
    baseline, analysis = _medians([IMPORTS, _analyze(path, scratch)], runs)
    sources = json.loads((scratch / "findings.json").read_bytes())["sources"]
    is_read = any(source["kind"] == "kernel_log" for source in sources)
    _show(BUG_REPORT, baseline, analysis, BUG_REPORT_RATIO, None if is_read else "no log was read")
    return is_read


def _large_input(name: str, options: argparse.Namespace, scratch: Path) -> bool:
    case = CASES[name]
    stem = case.plain_case or name
    if stem == "log" and options.boot_log:
        case = case._replace(generate=partial(varied_log, boot_log=options.boot_log))
        stem += f"-{options.boot_log.stem}"
    elif stem == "log":
        print(f"{name:22}from a simulated boot; name a real one with --boot-log")
    path = (options.keep or scratch) / f"{stem}-{options.size}.gz"
    truth = _prepare(case, options.size * 10**6, path)
    unpack: list[str | Path] = ["sh", "-c", 'gzip -dc "$0" | wc -l', path]
    plain = _analyze(path, scratch) if case.plain_case else unpack
    baseline, analysis = _medians([plain, _analyze(path, scratch, case.command)], options.runs)
    if "rma" in case.command:
        mistake = _packet_mistake(scratch / "packet.zip")
    else:
        mistake = _mistake(scratch / "findings.json", truth)
    _show(name, baseline, analysis, case.target_ratio, mistake, case.target_s)
    if name == "log":
        mistake = _beside_lnav(path, scratch, analysis, truth) or mistake
    if not options.keep:
        path.unlink()
    return mistake is None


def _beside_lnav(path: Path, scratch: Path, analysis: Run, truth: Truth) -> str | None:
    if not shutil.which("lnav"):
        print(f"{'  against lnav':22}skipped: it is not installed")
        return None
    lnav = _time(["sh", "-c", LNAV_COUNT, path, scratch])
    counted_all = lnav.output.split() == [str(truth.xid_lines.total())]
    mistake = None if counted_all else f"lnav printed {lnav.output.strip()!r}"
    _show("  against lnav", lnav, analysis, 1, mistake)
    return mistake


def _prepare(case: Case, size: int, path: Path) -> Truth:
    record = path.with_suffix(".truth.json")
    if not (record.exists() and path.exists()):
        truth = Truth()
        path.parent.mkdir(parents=True, exist_ok=True)
        with gzip.open(path, "wt", compresslevel=6) as file:
            file.writelines(case.generate(size, truth))
        record.write_text(json.dumps(vars(truth) | {"xid_lines": list(truth.xid_lines.items())}))
    kept = json.loads(record.read_text())
    return Truth(**kept | {"xid_lines": Counter(dict(kept["xid_lines"]))})


def _mistake(findings_file: Path, truth: Truth) -> str | None:
    result = json.loads(findings_file.read_bytes())
    if truth.culprit_rank is not None:
        blamed = [one["rank"] for one in result["job"]["culprits"]]
        return None if blamed == [truth.culprit_rank] else f"it blames the ranks {blamed}"
    first = [(one["rule"], one["component"]) for one in result["findings"][:1]]
    if first != [(truth.rule, truth.component)]:
        return f"the first finding is {first}, not {truth.rule} on {truth.component}"
    if any(one["verdict"] == "replace" for one in result["findings"]):
        return "it calls for replacing a healthy card"
    counted: Counter[int] = Counter()
    for event in result["events"]:
        if event["kind"] == "xid":
            counted[event["code"]] += event["lines"]
    return None if counted == truth.xid_lines else f"it counted {counted}, not {truth.xid_lines}"


def _packet_mistake(packet: Path) -> str | None:
    with zipfile.ZipFile(packet) as files:
        pages = [files.read(name) for name in files.namelist() if name.endswith(".html")]
    return None if any(b"fallen off the bus" in page for page in pages) else "it omits the fault"


def _analyze(path: Path, scratch: Path, command: Sequence[str] = ()) -> list[str | Path]:
    if "rma" in command:
        return [ANALYZE, *command, path, "-o", scratch / "packet.zip"]
    report, findings = scratch / "report.html", scratch / "findings.json"
    return [ANALYZE, *command, path, "-o", report, "--json", findings]


def _medians(commands: Sequence[Sequence[str | Path]], runs: int) -> list[Run]:
    """The commands take turns, so that other load on the machine slows them alike."""
    rounds = [[_time(command) for command in commands] for _ in range(runs)]
    return [
        sorted(own)[runs // 2]._replace(peak_mb=max(run.peak_mb for run in own))
        for own in zip(*rounds, strict=True)
    ]


def _time(command: Sequence[str | Path]) -> Run:
    with tempfile.TemporaryFile("w+") as output:
        start = time.perf_counter()
        process = subprocess.Popen(command, stdout=output, stderr=output)
        _, status, usage = os.wait4(process.pid, 0)
        wall_s = time.perf_counter() - start
        process.returncode = os.waitstatus_to_exitcode(status)
        output.seek(0)
        printed = output.read()
    if process.returncode:
        sys.exit(f"{command[0]} failed with {process.returncode}:\n{printed}")
    peak_bytes = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    return Run(wall_s, usage.ru_utime + usage.ru_stime, peak_bytes / 1e6, printed)


def _show(
    name: str, baseline: Run, run: Run, most: float | None, mistake: str | None, fast_s: float = 0
) -> None:
    ratio = run.wall_s / baseline.wall_s
    remarks = [
        *(["too slow"] if most and ratio > most and run.wall_s > fast_s else []),
        *(["too much memory"] if run.peak_mb > MOST_MEMORY_MB else []),
        *([f"WRONG: {mistake}"] if mistake else []),
    ]
    print(
        f"{name:22}{baseline.wall_s:7.2f} s{run.wall_s:7.2f} s{run.cpu_s:6.1f} s{ratio:7.2f}"
        f"{most or '':>7}{run.peak_mb:6.0f} MB  {'; '.join(remarks)}",
        flush=True,
    )


if __name__ == "__main__":
    sys.exit(main())
