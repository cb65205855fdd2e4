"""Do in a second process, while this one loads its libraries, what is the same for every run.

A thread would not help: it would take turns with Python, and DuckDB waits for Python too.
Nothing depends on it. What has not arrived when it is needed is worked out on the spot.
"""

import contextlib
import marshal
import os
import subprocess
import sys
import threading
from collections.abc import Iterable, Iterator
from typing import IO, Any

from ... import rules as pack
from ...reports.common import assets

SIZE_BYTES = 4
PATIENCE_S = 0.5  # On a busy machine, even its end may have to wait long for an idle core.
# Each store, and what fills it, in the order in which they are needed.
WORK = (
    (pack.PACKED_CATALOGS, pack.prepare_catalogs),
    (pack.PREPARED, pack.prepare),
    (assets.PREPARED, assets.prepare),
)


@contextlib.contextmanager
def head_start() -> Iterator[None]:
    helper = None
    if (os.cpu_count() or 1) > 1 and sys.executable:
        with contextlib.suppress(OSError):
            helper = subprocess.Popen(
                [sys.executable, "-P", "-m", __name__],
                stdin=subprocess.DEVNULL,
                stdout=subprocess.PIPE,
                stderr=subprocess.DEVNULL,
            )
    if helper is None:
        yield
        return
    threading.Thread(target=_attend, args=[helper], daemon=True).start()
    try:
        yield
    finally:
        helper.kill()
        with contextlib.suppress(subprocess.TimeoutExpired):
            helper.wait(PATIENCE_S)


def _attend(helper: "subprocess.Popen[bytes]") -> None:
    with helper:
        if helper.stdout:
            receive(helper.stdout, WORK[:-1])
            _run_only_when_idle(helper.pid)  # The rest is needed last.
            receive(helper.stdout, WORK[-1:])


def _run_only_when_idle(pid: int) -> None:
    with contextlib.suppress(AttributeError, OSError):  # Only Linux has it.
        os.sched_setscheduler(pid, os.SCHED_IDLE, os.sched_param(0))


def receive(pipe: IO[bytes], work: Iterable[tuple[dict[str, Any], object]]) -> None:
    with contextlib.suppress(EOFError, ValueError, TypeError):  # It was cut short.
        for store, _ in work:
            store.update(marshal.loads(pipe.read(int.from_bytes(pipe.read(SIZE_BYTES)))))


def message(store: dict[str, Any]) -> bytes:
    content = marshal.dumps(store)
    return len(content).to_bytes(SIZE_BYTES) + content


def _send() -> None:
    for store, fill in WORK:
        fill()
        sys.stdout.buffer.write(message(store))
        sys.stdout.flush()


if __name__ == "__main__":
    _send()
