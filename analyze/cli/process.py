"""Tune the whole process. Only the command does: the Python entry point runs in a caller's."""

import ctypes
import gc
import os
import sys

# From glibc's malloc.h.
M_TRIM_THRESHOLD, M_TOP_PAD, M_MMAP_THRESHOLD, M_ARENA_MAX = -1, -2, -3, -8
# Keep freed memory, or each chunk of a large input would fault it in again. Keep it in one heap,
# so that the queries can use what the readers' threads have freed.
MALLOC_OPTIONS = {
    M_TRIM_THRESHOLD: 64 << 20,
    M_TOP_PAD: 16 << 20,
    M_MMAP_THRESHOLD: 32 << 20,
    M_ARENA_MAX: 1,
}


def tune_process() -> None:
    gc.set_threshold(100_000)  # Loading the libraries makes many objects and no garbage.
    if sys.platform == "linux" and (mallopt := getattr(ctypes.CDLL(None), "mallopt", None)):
        for option, size in MALLOC_OPTIONS.items():
            mallopt(option, size)
        os.environ.setdefault("ARROW_DEFAULT_MEMORY_POOL", "system")  # Arrow shares that heap.
