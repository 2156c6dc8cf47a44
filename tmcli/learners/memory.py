"""Refuses a fit that would not fit in memory, before it begins."""

import os
from contextlib import suppress
from functools import cache
from pathlib import Path

from tmcli.errors import InputError

_GIGABYTE = 1e9
_ASSUMED_BYTES = 16 * 2**30
_CONTAINER_LIMITS = ("/sys/fs/cgroup/memory.max", "/sys/fs/cgroup/memory/memory.limit_in_bytes")


@cache
def allowance() -> int:
    """Half of the memory of the machine or container, since a calibrating fit may run beside the final one."""
    total = _ASSUMED_BYTES
    with suppress(AttributeError, OSError, ValueError):
        total = os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES")
    for limit in _CONTAINER_LIMITS:
        with suppress(OSError, ValueError):
            total = min(total, int(Path(limit).read_bytes()))
    return total // 2


def require(size: float, purpose: str, alternative: str) -> None:
    """`size` is in bytes."""
    if size > allowance():
        raise InputError(
            f"{purpose} would take about {size / _GIGABYTE:,.1f} GB, and {allowance() / _GIGABYTE:,.1f} GB (half of"
            f" the memory) is allowed; {alternative}"
        )
