"""Run batches in processes on this machine. A crashed worker loses only its own input."""

import contextlib
import gc
import multiprocessing
import os
import signal
import sys
import tempfile
import threading
import time
from collections import deque
from collections.abc import Callable, Generator, Sequence
from dataclasses import dataclass
from multiprocessing.connection import Connection, wait
from pathlib import Path

from ..base.errors import InquestError
from .discovery import Input
from .job import Batch, Job, Problems, batches, halves

Task = Callable[[Batch, Job], Problems]
Outcomes = Generator[tuple[Batch, Problems], None, None]

DEFAULT_MEMORY = 1500 * 10**6
PARENT_MEMORY = 180 * 10**6  # What this process takes while it waits.
WORKER_MEMORY = 330 * 10**6  # The least in which a worker judges a full batch.
OVER_BUDGET = 75  # A worker's exit status.
CHECK_EVERY_S = 0.05


@dataclass(frozen=True)
class WorkerBudget:
    """How many workers may run, and in how much memory."""

    workers: int
    memory: float  # In bytes, for all processes together.

    @classmethod
    def of(cls, workers: int | None, memory: float | None) -> "WorkerBudget":
        """Every core gets a worker if the memory allows. The default memory grows with them."""
        wanted = workers or _cores()
        if memory is None:
            needed = PARENT_MEMORY + wanted * WORKER_MEMORY
            memory = max(DEFAULT_MEMORY, min(needed, _physical_memory() / 2))
        if memory < PARENT_MEMORY + WORKER_MEMORY:
            raise InquestError("--memory: a fleet needs at least 512M")
        return cls(int(min(wanted, (memory - PARENT_MEMORY) / WORKER_MEMORY)), memory)


def run_locally(inputs: Sequence[Input], job: Job, budget: WorkerBudget, task: Task) -> Outcomes:
    memory = budget.memory - PARENT_MEMORY
    fatal: list[tuple[Input, int | None]] = []
    work = list(batches(inputs, budget.workers))
    yield from _run(work, job, task, budget.workers, memory / budget.workers, fatal)
    # An input that killed its worker gets a fresh one, with all the memory.
    for one, _ in fatal:
        again: list[tuple[Input, int | None]] = []
        yield from _run([[one]], job, task, 1, memory, again)
        for _, status in again:
            yield [one], {one.name: _cause_of_death(status, budget.memory)}


def _run(
    work: Sequence[Batch],
    job: Job,
    task: Task,
    most_workers: int,
    memory_each: float,
    fatal: list[tuple[Input, int | None]],
) -> Outcomes:
    waiting, idle = deque(work), list[_Worker]()
    busy: dict[object, tuple[_Worker, Batch]] = {}
    with contextlib.ExitStack() as stack:
        while waiting or busy:
            while waiting and len(busy) < most_workers:
                worker = idle.pop() if idle else _Worker(job, task, memory_each)
                stack.callback(worker.stop)
                busy[worker.pipe] = worker, (batch := waiting.popleft())
                with contextlib.suppress(OSError):  # A dead worker is noticed at recv() below.
                    worker.pipe.send(batch)
            for pipe in wait([worker.pipe for worker, _ in busy.values()]):
                worker, batch = busy.pop(pipe)
                try:
                    answer = worker.pipe.recv()
                except (EOFError, OSError):
                    status = worker.stop()
                    if len(batch) > 1:
                        waiting += halves(batch)
                    else:
                        fatal.append((batch[0], status))
                    continue
                if isinstance(answer, InquestError):
                    raise answer
                idle.append(worker)
                yield batch, answer


class _Worker:
    def __init__(self, job: Job, task: Task, memory: float) -> None:
        context = multiprocessing.get_context("spawn")  # DuckDB's threads do not survive a fork.
        self.pipe, far_end = context.Pipe()
        # A worker that is killed cannot remove its own temporary files.
        self._scratch = tempfile.TemporaryDirectory("", "gpu-inquest-", ignore_cleanup_errors=True)
        arguments = far_end, job, task, memory, self._scratch.name
        self._process = context.Process(target=_serve, args=arguments, daemon=True)
        self._process.start()
        far_end.close()

    def stop(self) -> int | None:
        self._process.kill()
        self._process.join()
        self.pipe.close()
        self._scratch.cleanup()
        return self._process.exitcode


def _serve(
    pipe: "Connection[object, Batch]", job: Job, task: Task, memory: float, scratch: str
) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # The parent ends its workers.
    tempfile.tempdir = scratch
    gc.set_threshold(100_000)
    threading.Thread(target=_watch_memory, args=(memory,), daemon=True).start()
    with contextlib.suppress(EOFError, BrokenPipeError):
        while True:
            try:
                pipe.send(task(pipe.recv(), job))
            except InquestError as error:
                pipe.send(error)
            gc.collect()


def _watch_memory(memory: float) -> None:
    parent = multiprocessing.parent_process()
    while parent and parent.is_alive() and _memory_in_use() <= memory:
        time.sleep(CHECK_EVERY_S)
    os._exit(OVER_BUDGET)


def _memory_in_use() -> int:
    if sys.platform == "linux":
        return int(Path("/proc/self/statm").read_bytes().split()[1]) * os.sysconf("SC_PAGE_SIZE")
    elif sys.platform == "darwin":  # noqa: RET505  (mypy follows only this form)
        import resource

        return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    else:
        return 0


def _cause_of_death(status: int | None, memory: float) -> str:
    if status == OVER_BUDGET:
        return f"it needs more than {memory / 1e9:.2g} GB of memory; raise --memory"
    how = f"signal {-status}" if status and status < 0 else f"exit status {status}"
    return f"its worker died twice ({how})"


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1


def _physical_memory() -> float:
    if hasattr(os, "sysconf"):
        return os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES")
    return float("inf")
