"""Tune the whole process. Only the command does: the Python entry point runs in a caller's."""

import ctypes
import gc
import sys

# From glibc's malloc.h.
M_TRIM_THRESHOLD, M_TOP_PAD, M_MMAP_THRESHOLD = -1, -2, -3
KEPT_MEMORY = {M_TRIM_THRESHOLD: 64 << 20, M_TOP_PAD: 16 << 20, M_MMAP_THRESHOLD: 32 << 20}


def tune_process() -> None:
    gc.set_threshold(100_000)  # Loading the libraries makes many objects and no garbage.
    # Have malloc keep freed memory, or each chunk of a large input would fault it in again.
    if sys.platform == "linux" and (mallopt := getattr(ctypes.CDLL(None), "mallopt", None)):
        for option, size in KEPT_MEMORY.items():
            mallopt(option, size)
