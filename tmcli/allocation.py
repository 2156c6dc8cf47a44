"""Sets the memory allocator up for large, short-lived arrays."""

import sys
from functools import cache


@cache
def keep_freed_memory() -> None:
    """By default glibc hands large blocks back at once, and each stage then waits for the system to clear new ones."""
    if sys.platform == "linux":
        import ctypes

        if set_option := getattr(ctypes.CDLL(None), "mallopt", None):
            trim_threshold, mmap_threshold, most_arenas = -1, -3, -8
            for option, value in (trim_threshold, 256 << 20), (mmap_threshold, 128 << 20), (most_arenas, 1):
                set_option(option, value)
