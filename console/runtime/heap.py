"""Keeping the processes small. Where the C library is not glibc, this does nothing."""

import ctypes
import threading
import time

M_ARENA_MAX = -8
TRIM_EVERY_SECONDS = 3


def share_between_threads() -> None:
    """Or each thread gets a heap of its own, and none of them shrinks."""
    if mallopt := getattr(ctypes.CDLL(None), "mallopt", None):
        mallopt(M_ARENA_MAX, 2)


def keep_trimmed() -> None:
    """Give back what a large batch needed. Call it in each process, once it has been forked."""

    def trim_regularly() -> None:
        while True:
            time.sleep(TRIM_EVERY_SECONDS)
            library.malloc_trim(0)

    if hasattr(library := ctypes.CDLL(None), "malloc_trim"):
        threading.Thread(target=trim_regularly, daemon=True).start()
