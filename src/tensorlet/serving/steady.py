"""Readying a process that has finished starting for a long run of requests."""

import ctypes
import gc

_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD = -1, -3
_LARGEST_REUSED_BYTES = 16 << 20


def settle() -> None:
    gc.collect()
    gc.freeze()  # or each full collection would walk all the modules
    libc = ctypes.CDLL(None)
    if hasattr(libc, "malloc_trim"):
        libc.malloc_trim(0)
        # glibc would give each request's buffers back, and fault every page in for the next.
        libc.mallopt(_M_MMAP_THRESHOLD, _LARGEST_REUSED_BYTES)
        libc.mallopt(_M_TRIM_THRESHOLD, 2 * _LARGEST_REUSED_BYTES)
