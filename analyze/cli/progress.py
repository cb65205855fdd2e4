"""One line on a terminal that says how far a long run has come."""

import contextlib
import sys
import threading
import time
from collections.abc import Iterator
from dataclasses import replace

from ..base.settings import Settings

QUIET_S, REFRESH_S = 2.0, 0.25
WIDTH = 60


@contextlib.contextmanager
def showing_progress(settings: Settings) -> Iterator[Settings]:
    """A short run shows nothing, and a long one wipes its line at the end."""
    done, start = threading.Event(), time.monotonic()
    stage = "Starting"

    def show(text: str) -> None:
        nonlocal stage
        stage = text

    def draw() -> None:
        if done.wait(QUIET_S):
            return
        while not done.is_set():
            _write(f"{stage} ({time.monotonic() - start:.0f} s)")
            done.wait(REFRESH_S)
        _write("")

    painter = threading.Thread(target=draw, daemon=True)
    if sys.stderr.isatty():
        painter.start()
    try:
        yield replace(settings, show_progress=show)
    finally:
        done.set()
        if painter.is_alive():
            painter.join()


def _write(text: str) -> None:
    print(f"\r{text:{WIDTH}}\r", end="", file=sys.stderr, flush=True)
