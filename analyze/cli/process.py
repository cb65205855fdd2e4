"""Settings of the whole process, which the command may change and the Python entry point not."""

import ctypes
import gc
import sys

# From glibc's malloc.h.
M_TRIM_THRESHOLD, M_TOP_PAD, M_MMAP_THRESHOLD = -1, -2, -3
KEPT_MEMORY = {M_TRIM_THRESHOLD: 64 << 20, M_TOP_PAD: 16 << 20, M_MMAP_THRESHOLD: 32 << 20}


def tune_process() -> None:
    gc.set_threshold(100_000)  # Loading the libraries makes many objects and no garbage.
    # Otherwise each chunk's memory goes back to the kernel, and is faulted in again for the next.
    if sys.platform == "linux" and (mallopt := getattr(ctypes.CDLL(None), "mallopt", None)):
        for option, size in KEPT_MEMORY.items():
            mallopt(option, size)
