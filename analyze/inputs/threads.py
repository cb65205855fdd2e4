"""Overlap the stages of a long read. zlib, hashlib, RE2 and Arrow all release the GIL."""

import itertools
import os
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from typing import TypeVar

from ..base.interrupts import interrupted

Item = TypeVar("Item")
Result = TypeVar("Result")

# The one thread that decompresses cannot feed more than four workers. Each takes tens of megabytes.
WORKERS = min(os.cpu_count() or 1, 4)


def read_ahead(items: Iterator[Item]) -> Generator[Item, None, None]:
    """Produce the items in another thread. Close the result before touching their source again."""
    results = _in_order(lambda _: list(itertools.islice(items, 1)), itertools.count(), 1)
    try:
        while made := next(results):
            yield made[0]
    finally:
        results.close()


def in_parallel(work: Callable[[Item], Result], items: Iterable[Item]) -> Iterator[Result]:
    """Like `map`. One or two items, which are the usual case, start no thread."""
    rest = iter(items)
    first = list(itertools.islice(rest, 3))
    if len(first) < 3:
        return map(work, first)
    return _in_order(work, itertools.chain(first, rest), WORKERS)


def _in_order(
    work: Callable[[Item], Result], items: Iterable[Item], workers: int
) -> Generator[Result, None, None]:
    pool = ThreadPoolExecutor(workers)
    pending: deque[Future[Result]] = deque()
    try:
        for item in items:
            pending.append(pool.submit(work, item))
            if len(pending) > workers + 1:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()
    finally:
        # A thread may be waiting on a pipe that never ends.
        pool.shutdown(wait=not interrupted.is_set(), cancel_futures=True)
