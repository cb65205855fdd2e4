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
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import NamedTuple

from fixtures.large_inputs import Truth, kernel_log, prometheus_text, query_range

ANALYZE = Path(sys.executable).with_name("analyze")
IMPORTS = [sys.executable, "-c", "import duckdb, pyarrow, jinja2, typer"]
PUBLIC_CAPTURES = Path(__file__).resolve().parents[2] / "shared"
LNAV_COUNT = ";SELECT count(*) FROM all_logs WHERE log_body LIKE '%Xid (%'"
BUG_REPORT, BUG_REPORT_RATIO = "bug-report", 9
MOST_MEMORY_MB = 600
BYTES_FOR_A_SAMPLE = 100  # A size of 1 GB stands for 10 million samples.


class Case(NamedTuple):
    generate: Callable[[int, Truth], Iterator[str]]
    target_ratio: float | None


class Run(NamedTuple):
    wall_s: float
    cpu_s: float
    peak_mb: float


def _samples(size: int, truth: Truth, *, indented: bool) -> Iterator[str]:
    return query_range(size // BYTES_FOR_A_SAMPLE, truth, indented=indented)


CASES = {
    "log": Case(partial(kernel_log, xid_share=0.01, syslog=True), 2),
    "storm": Case(partial(kernel_log, xid_share=1, syslog=False), 3),
    "storm-syslog": Case(partial(kernel_log, xid_share=1, syslog=True), 3),
    "prometheus": Case(prometheus_text, 2.5),
    "query-range": Case(partial(_samples, indented=False), 6),
    "query-range-indented": Case(partial(_samples, indented=True), 6),
    "100000-series": Case(partial(prometheus_text, other_series=100_000), None),
}


def main() -> int:
    names = [BUG_REPORT, *CASES]
    parser = argparse.ArgumentParser(prog="scripts/bench", description=__doc__)
    parser.add_argument("cases", nargs="*", metavar="CASE", help=f"of {', '.join(names)} [all]")
    parser.add_argument("--size", type=int, default=1000, metavar="MB", help="unpacked [1000]")
    parser.add_argument("--runs", type=int, default=3, help="the median counts [3]")
    parser.add_argument("--keep", type=Path, metavar="DIR", help="keep and reuse the inputs here")
    parser.add_argument("--bug-report", type=Path, metavar="FILE", help="a real one of about 5 MB")
    options = parser.parse_args()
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
    path = (options.keep or scratch) / f"{name}-{options.size}.gz"
    truth = _prepare(CASES[name], options.size * 10**6, path)
    commands = [["sh", "-c", 'gzip -dc "$0" | wc -l', path], _analyze(path, scratch)]
    baseline, analysis = _medians(commands, options.runs)
    mistake = _mistake(scratch / "findings.json", truth)
    _show(name, baseline, analysis, CASES[name].target_ratio, mistake)
    if name == "log" and shutil.which("lnav"):  # Once is enough: it takes minutes.
        lnav = _time(["env", f"HOME={scratch}", "lnav", "-n", "-c", LNAV_COUNT, path])
        _show("  lnav, counting Xids", baseline, lnav, None, None)
    if not options.keep:
        path.unlink()
    return mistake is None


def _prepare(case: Case, size: int, path: Path) -> Truth:
    record = path.with_suffix(".truth.json")
    if not (record.exists() and path.exists()):
        truth = Truth()
        path.parent.mkdir(parents=True, exist_ok=True)
        with gzip.open(path, "wt", compresslevel=6) as file:
            file.writelines(case.generate(size, truth))
        record.write_text(json.dumps([truth.rule, truth.component, list(truth.xid_lines.items())]))
    rule, component, counts = json.loads(record.read_text())
    return Truth(rule, component, Counter(dict(counts)))


def _mistake(findings_file: Path, truth: Truth) -> str | None:
    result = json.loads(findings_file.read_bytes())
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


def _analyze(path: Path, scratch: Path) -> list[str | Path]:
    return [ANALYZE, path, "-o", scratch / "report.html", "--json", scratch / "findings.json"]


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
        if process.returncode:
            output.seek(0)
            sys.exit(f"{command[0]} failed with {process.returncode}:\n{output.read()}")
    peak_bytes = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    return Run(wall_s, usage.ru_utime + usage.ru_stime, peak_bytes / 1e6)


def _show(name: str, baseline: Run, run: Run, most: float | None, mistake: str | None) -> None:
    ratio = run.wall_s / baseline.wall_s
    remarks = [
        *(["too slow"] if most and ratio > most else []),
        *(["too much memory"] if most and run.peak_mb > MOST_MEMORY_MB else []),
        *([f"WRONG: {mistake}"] if mistake else []),
    ]
    print(
        f"{name:22}{baseline.wall_s:7.2f} s{run.wall_s:7.2f} s{run.cpu_s:6.1f} s{ratio:7.2f}"
        f"{most or '':>7}{run.peak_mb:6.0f} MB  {'; '.join(remarks)}",
        flush=True,
    )


if __name__ == "__main__":
    sys.exit(main())
