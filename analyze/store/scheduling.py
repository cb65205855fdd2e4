"""Run work on several threads, each piece after those that it needs."""

import heapq
from collections.abc import Callable, Collection, Mapping
from concurrent.futures import Executor, as_completed
from graphlib import TopologicalSorter
from threading import Condition

from ..inputs.threads import WORKERS


def in_order_of_need(
    workers: Executor, run: Callable[[str], object], needs: Mapping[str, Collection[str]]
) -> None:
    """`needs` lists each name after those that it needs. The longest chains start first."""
    agenda = _Agenda(needs)

    def work() -> None:  # Most pieces are too short to be worth a future each.
        name = None
        while (name := agenda.next_after(name)) is not None:
            run(name)

    try:
        for worker in as_completed([workers.submit(work) for _ in range(WORKERS)]):
            worker.result()
    finally:
        agenda.close()


class _Agenda:
    def __init__(self, needs: Mapping[str, Collection[str]]) -> None:
        self._chain = dict.fromkeys(needs, 0)  # The longest that waits on each.
        for name in reversed(list(needs)):
            for needed in needs[name]:
                self._chain[needed] = max(self._chain[needed], self._chain[name] + 1)
        self._order = TopologicalSorter(needs)
        self._order.prepare()
        self._ready: list[tuple[int, str]] = []
        self._is_closed = False
        self._changed = Condition()

    def next_after(self, finished: str | None) -> str | None:
        """Wait for a piece that is ready. None means that there will be no more."""
        with self._changed:
            if finished is not None:
                self._order.done(finished)
            for name in self._order.get_ready():
                heapq.heappush(self._ready, (-self._chain[name], name))
            self._changed.notify_all()
            self._changed.wait_for(
                lambda: self._ready or self._is_closed or not self._order.is_active()
            )
            return heapq.heappop(self._ready)[1] if self._ready and not self._is_closed else None

    def close(self) -> None:
        with self._changed:
            self._is_closed = True
            self._changed.notify_all()
