"""Finds, exactly and in bounded memory, the keys that occur often enough among all the training shards."""

import tempfile
from collections.abc import Callable
from pathlib import Path

import numpy as np

from tmcli.arrays import Ints, Longs, offsets_of
from tmcli.features.blocks import Shard, TrainingText
from tmcli.kernels import kernel

# More keys than this are dealt into files, and counted a share at a time.
KEYS_IN_MEMORY = 12_000_000


def frequent(training: TrainingText, keys_of: Callable[[Shard], Longs], most: int, task: str) -> Longs:
    """In order, those that occur `min_df` times among at most `most`. A key is two small numbers, `a << 32 | b`."""
    least, shares = training.min_df, -(-most // KEYS_IN_MEMORY)
    if shares <= 1:
        return np.sort(_reaching(np.concatenate([*training.map(keys_of, task)]), least))
    with tempfile.TemporaryDirectory(dir=training.scratch and training.scratch(), ignore_cleanup_errors=True) as folder:

        def deal(shard: Shard) -> tuple[Path, Longs]:
            keys = keys_of(shard)
            share_of = ((keys >> 32) % shares).astype(np.min_scalar_type(shares))
            with tempfile.NamedTemporaryFile(dir=folder, delete=False) as file:
                file.write(keys[np.argsort(share_of, kind="stable")].data)
            return Path(file.name), offsets_of(np.bincount(share_of, minlength=shares))

        def count(share: int) -> Longs:
            runs = [(path, int(starts[share]), int(starts[share + 1])) for path, starts in dealt]
            keys = np.concatenate([np.fromfile(path, np.int64, end - at, offset=8 * at) for path, at, end in runs])
            return _reaching(keys, least)

        dealt = list(training.map(deal, task))
        return np.sort(np.concatenate([*training.workers.spread(count, range(shares), task)]))


def _reaching(keys: Longs, least: int) -> Longs:
    """Counts by upper and then by lower half, which is several times faster than sorting."""
    if not len(keys):
        return keys
    first = int(keys.min()) >> 32
    uppers, lowers = (int(keys.max()) >> 32) - first + 1, (int(np.bitwise_or.reduce(keys)) & 0xFFFFFFFF) + 1
    found = np.empty(len(keys) // least + 1, np.int64)
    work = np.zeros(uppers + 2, np.int64), np.empty(len(keys), np.int32), np.zeros(lowers, np.int32)
    return found[: _count(keys, len(keys), first, uppers, least, *work, found)].copy()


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
