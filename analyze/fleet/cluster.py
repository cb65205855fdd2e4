"""Run batches on Dask distributed. Every worker must see the inputs and the output folder."""

import contextlib
import importlib
import time
from collections.abc import Iterator, Sequence
from typing import Any

from ..base.errors import InquestError
from .discovery import Input
from .job import Batch, Job, batches, halves
from .local_workers import Outcomes, Task

CONNECT_S = 15
WAIT_FOR_WORKERS_S = 120  # Long enough for a queue to start a worker again.
CHECK_EVERY_S = 5


@contextlib.contextmanager
def connect(address: str) -> Iterator[Any]:
    try:
        distributed = importlib.import_module("distributed")
    except ImportError as error:
        raise InquestError("--scheduler needs Dask: install gpu-inquest[cluster]") from error
    if not address.strip():  # Dask would start a cluster of its own.
        raise InquestError("--scheduler: give an address, such as tcp://head:8786")
    try:
        client = distributed.Client(address, timeout=CONNECT_S, set_as_default=False)
    except (OSError, ValueError, TypeError) as error:
        raise InquestError(f"--scheduler: cannot reach {address}: {error}") from error
    with contextlib.closing(client):
        yield client


def run_on_cluster(inputs: Sequence[Input], job: Job, client: Any, task: Task) -> Outcomes:
    """Dask itself repeats a lost worker's batch, and gives up on one that keeps killing them."""
    distributed = importlib.import_module("distributed")
    running: dict[Any, Batch] = {}

    def submit(batch: Batch) -> None:
        # pure=False, or Dask would reuse an earlier result although the files may have changed.
        running[client.submit(task, tuple(batch), job, pure=False)] = batch

    for batch in batches(inputs, max(1, sum(client.nthreads().values()))):
        submit(batch)
    had_workers_at = time.monotonic()
    while running:
        with contextlib.suppress(TimeoutError), client.as_current():
            distributed.wait(list(running), CHECK_EVERY_S, return_when="FIRST_COMPLETED")
        for future in [future for future in running if future.done()]:
            batch = running.pop(future)
            try:
                yield batch, future.result()
            except distributed.KilledWorker:
                if len(batch) == 1:
                    yield batch, {batch[0].name: "every worker that tried it died"}
                else:
                    for half in halves(batch):
                        submit(half)
            except InquestError:
                raise
            except Exception as error:
                raise InquestError(
                    f"--scheduler: the cluster failed with {error!r:.300}; run again to resume"
                ) from error
        if not running or client.nthreads():
            had_workers_at = time.monotonic()
        elif time.monotonic() - had_workers_at > WAIT_FOR_WORKERS_S:
            raise InquestError(
                "--scheduler: no worker is running; start some, and run again to resume"
            )
