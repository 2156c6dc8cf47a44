"""Finds, exactly and in bounded memory, the keys that occur often enough in a stream of batches."""

import tempfile
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack
from itertools import pairwise
from pathlib import Path
from typing import IO

import numpy as np

from tmcli.arrays import Ints, Longs
from tmcli.kernels import kernel

# More keys than this are sorted and set aside on disk.
KEYS_IN_MEMORY = 16_000_000
# Every so many keys of a run are remembered, to cut the runs into ranges of about equal size.
_STRIDE = 1024


def _capped(keys: Longs, copies: int) -> Longs:
    """The keys in order, each at most `copies` times: enough to tell which ones reach that count."""
    keys.sort()
    kept = np.ones(len(keys), bool)
    np.not_equal(keys[copies:], keys[:-copies], out=kept[copies:])
    return keys[kept]


def frequent(batches: Iterable[Longs], least: int, scratch: Callable[[], Path] | None = None) -> Longs:
    """The distinct keys that occur at least `least` times, in order. A key is two small numbers, `a << 32 | b`."""
    with ExitStack() as files:
        runs: list[_Run] = []
        pending, size = [np.empty(0, np.int64)], 0
        for batch in batches:
            if size + len(batch) > KEYS_IN_MEMORY and size:
                file = files.enter_context(tempfile.TemporaryFile(dir=scratch and scratch()))
                runs.append(_Run(file, _capped(np.concatenate(pending), least)))
                pending, size = [], 0
            pending.append(batch)
            size += len(batch)
        if not runs:
            return _reaching(np.concatenate(pending), least)
        file = files.enter_context(tempfile.TemporaryFile(dir=scratch and scratch()))
        runs.append(_Run(file, _capped(np.concatenate(pending), least)))
        return np.concatenate([_reaching(keys, least) for keys in _ranges(runs)])


def _reaching(keys: Longs, least: int) -> Longs:
    """Counts by upper and then by lower half, which is several times faster than sorting."""
    if not len(keys):
        return keys
    first = int(keys.min()) >> 32
    uppers, lowers = (int(keys.max()) >> 32) - first + 1, (int(np.bitwise_or.reduce(keys)) & 0xFFFFFFFF) + 1
    found = np.empty(len(keys) // least + 1, np.int64)
    work = np.zeros(uppers + 2, np.int64), np.empty(len(keys), np.int32), np.zeros(lowers, np.int32)
    return np.sort(found[: _count(keys, len(keys), first, uppers, least, *work, found)])


@kernel
def _count(
    keys: Longs, size: int, first: int, uppers: int, least: int, starts: Longs, lowers: Ints, counts: Ints, found: Longs
) -> int:
    for at in range(size):
        starts[(keys[at] >> 32) - first + 2] += 1
    for upper in range(uppers):
        starts[upper + 2] += starts[upper + 1]
    for at in range(size):
        slot = (keys[at] >> 32) - first + 1
        lowers[starts[slot]] = keys[at] & 0xFFFFFFFF
        starts[slot] += 1
    total = 0
    for upper in range(uppers):
        for at in range(starts[upper], starts[upper + 1]):
            counts[lowers[at]] += 1
            found[total] = upper + first << 32 | lowers[at]
            total += counts[lowers[at]] == least
        for at in range(starts[upper], starts[upper + 1]):
            counts[lowers[at]] = 0
    return total


class _Run:
    """Sorted keys in a file."""

    def __init__(self, file: IO[bytes], keys: Longs) -> None:
        file.write(keys.data)
        self._file, self.marks = file, keys[::_STRIDE].copy()

    def between(self, low: int, high: int) -> Longs:
        """From `low` to just below `high`."""
        first, end = np.searchsorted(self.marks, [low, high]).tolist()
        first = max(first - 1, 0)
        self._file.seek(8 * _STRIDE * first)
        keys = np.frombuffer(self._file.read(8 * _STRIDE * (end - first)), np.int64)
        return keys[slice(*np.searchsorted(keys, [low, high]))]


def _ranges(runs: list[_Run]) -> Iterator[Longs]:
    """All copies of a key are in the same range."""
    marks, limits = np.sort(np.concatenate([run.marks for run in runs])), np.iinfo(np.int64)
    cuts = [limits.min, *np.unique(marks[:: max(KEYS_IN_MEMORY // _STRIDE, 1)]).tolist(), limits.max]
    for low, high in pairwise(cuts):
        yield np.concatenate([run.between(low, high) for run in runs])
