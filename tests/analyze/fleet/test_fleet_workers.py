"""Workers that die, grow or are interrupted, on this machine and on Dask."""

import contextlib
import os
import subprocess
import sys
import time
from pathlib import Path

import psutil
import pytest

from gpu_inquest.analyze.fleet.discovery import Input
from gpu_inquest.analyze.fleet.folder import STATE
from gpu_inquest.analyze.fleet.job import MOST_BYTES, MOST_INPUTS, batches
from gpu_inquest.analyze.fleet.local_workers import WorkerBudget, run_locally
from tests.support import FALL, run, write_input

PROGRAMS = {
    "analyze": [Path(sys.executable).with_name("analyze")],
    "dask": [sys.executable, "-m", "dask"],
}
HOSTS = 12
PATIENCE_S = 300


def troubled_task(batch, job):
    for one in batch:
        if one.name == "crashes":
            os._exit(9)
        if megabytes := {"large": 400, "enormous": 900}.get(one.name):
            held = b"x" * (megabytes * 10**6)
            time.sleep(1)
            del held
    return {}


def wait_until(condition):
    deadline = time.monotonic() + PATIENCE_S
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def has_ended(process):
    with contextlib.suppress(psutil.NoSuchProcess):
        return process.status() == psutil.STATUS_ZOMBIE
    return True


@contextlib.contextmanager
def started(program, *arguments, **options):
    process = psutil.Popen([*PROGRAMS[program], *map(str, arguments)], **options)
    try:
        yield process
    finally:
        with contextlib.suppress(psutil.NoSuchProcess):
            process.kill()
        process.wait()


def contents(folder):
    files = (path for path in folder.rglob("*") if path.is_file())
    return {path.relative_to(folder): path.read_bytes() for path in files}


def differences(folder, expected):
    found = contents(folder)
    return sorted(n for n in found.keys() | expected.keys() if found.get(n) != expected.get(n))


@pytest.fixture(scope="module")
def inputs(tmp_path_factory):
    logs = {
        f"n{n}.log": f"2026-03-02T03:01:{n:02}+0000 n{n} kernel: {FALL}\n" for n in range(HOSTS)
    }
    return write_input(tmp_path_factory.mktemp("workers") / "in", logs | {"bad.tgz": b""})


@pytest.fixture(scope="module")
def undisturbed(inputs):
    output = inputs.with_name("undisturbed")
    assert run("analyze", "fleet", inputs, "-o", output, "--workers", 1).returncode == 0
    assert len(list(output.glob("hosts/*.html"))) == HOSTS
    return contents(output)


@pytest.mark.skipif(sys.platform == "win32", reason="memory is not watched on Windows")
def test_an_input_that_ends_its_worker_costs_only_itself():
    names = ["a", "crashes", "b", "c", "large", "enormous"]
    sizes = {"large": MOST_BYTES, "enormous": MOST_BYTES}
    inputs = [Input(name, Path(name), sizes.get(name, 0)) for name in names]
    outcomes = list(run_locally(inputs, None, WorkerBudget(2, 900e6), troubled_task))
    assert sorted(one.name for batch, _ in outcomes for one in batch) == sorted(names)
    assert {name: why for _, problems in outcomes for name, why in problems.items()} == {
        "crashes": "its worker died twice (exit status 9)",
        "enormous": "it needs more than 0.9 GB of memory; raise --memory",
    }


def test_batches_are_even_and_an_enormous_input_comes_last_and_alone():
    small = [Input(str(n), Path(), 1000) for n in range(199)]
    *even, last = batches([Input("big", Path(), MOST_BYTES), *small], workers=2)
    assert [one.name for one in last] == ["big"]
    assert len(even) == 6 and all(MOST_INPUTS * 0.7 < len(b) <= MOST_INPUTS for b in even)


def test_the_memory_budget_bounds_the_workers():
    assert WorkerBudget.of(4, None) == WorkerBudget(4, 1.5e9)
    assert WorkerBudget.of(64, 1.5e9).workers == 4


def test_an_interrupted_run_resumes(inputs, undisturbed, tmp_path):
    command = "fleet", inputs, "-o", tmp_path, "--workers", 1
    with started("analyze", *command) as process:
        wait_until(lambda: len(list(tmp_path.glob(f"{STATE}/*.json"))) >= HOSTS)
        workers = process.children(recursive=True)
    wait_until(lambda: all(map(has_ended, workers)))
    assert not (tmp_path / "index.html").exists()
    next(tmp_path.glob(f"{STATE}/*.json")).unlink()  # As if its last write had not been made.
    assert f"1 judged, {HOSTS - 1} unchanged" in run("analyze", *command).stdout
    assert differences(tmp_path, undisturbed) == []


def test_dask_gives_the_same_files_though_a_worker_is_killed(inputs, undisturbed, tmp_path):
    from distributed import Client

    output = tmp_path / "out"
    with contextlib.ExitStack() as stack:
        # `dask scheduler` serves HTTP even with no dashboard, so that too is bound to loopback.
        quiet = "--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"
        card = "--scheduler-file", tmp_path / "scheduler.json"
        scheduler = stack.enter_context(started("dask", "scheduler", *quiet, *card, "--port", 0))
        wait_until(card[1].exists)
        plain = "--no-nanny", "--nthreads", 1, "--local-directory", tmp_path
        workers = {
            name: stack.enter_context(
                started("dask", "worker", *quiet, *card, *plain, "--name", name)
            )
            for name in ("doomed", "survivor")
        }
        client = stack.enter_context(Client(scheduler_file=str(card[1]), timeout=PATIENCE_S))
        client.wait_for_workers(2, PATIENCE_S)
        address = client.scheduler.address
        command = "fleet", inputs, "-o", output, "--scheduler", address
        analysis = stack.enter_context(started("analyze", *command, stdout=subprocess.DEVNULL))

        def is_busy(dask_scheduler):
            return any(w.name == "doomed" and w.processing for w in dask_scheduler.workers.values())

        wait_until(lambda: client.run_on_scheduler(is_busy))
        sockets = [s for p in (scheduler, analysis, *workers.values()) for s in p.net_connections()]
        assert {s.laddr.ip for s in sockets if s.status == psutil.CONN_LISTEN} == {"127.0.0.1"}
        workers["doomed"].kill()
        assert not (output / "index.html").exists()
        assert analysis.wait(PATIENCE_S) == 0
    assert differences(output, undisturbed) == []
