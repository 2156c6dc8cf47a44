"""Array types, and the small array idioms that several packages share."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
Bools = NDArray[np.bool_]
Bytes = NDArray[np.uint8]
Ints = NDArray[np.int32]
Longs = NDArray[np.int64]
Floats = NDArray[np.float32]
Doubles = NDArray[np.float64]


def offsets_of(lengths: Any) -> Longs:
    """Where each of some consecutive runs starts, and where the last one ends."""
    offsets = np.zeros(len(lengths) + 1, np.int64)
    np.cumsum(lengths, out=offsets[1:])
    return offsets


def owners(offsets: Longs) -> Longs:
    """For each item in some consecutive runs, the number of its run."""
    return np.repeat(np.arange(len(offsets) - 1), np.diff(offsets))


def select_runs(offsets: Longs, runs: Array) -> tuple[Longs, Longs]:
    """The positions of the items in the given runs, and those runs' new offsets."""
    lengths = offsets[runs + 1] - offsets[runs]
    selected = offsets_of(lengths)
    return np.arange(selected[-1]) + np.repeat(offsets[runs] - selected[:-1], lengths), selected


def unit_rows(vectors: Array) -> Floats:
    """Each scaled to length 1, unless it is all zeros."""
    lengths = np.sqrt(np.einsum("ij,ij->i", vectors, vectors))
    return np.asarray(vectors / np.maximum(lengths, 1e-20)[:, None], np.float32)


def unit_columns(table: Array) -> Floats:
    return unit_rows(table.T).T


def aligned_zeros(rows: int, columns: int) -> Floats:
    """A table that starts on a cache line."""
    room = np.zeros(rows * columns + 16, np.float32)
    start = -room.ctypes.data % 64 // room.itemsize
    return room[start : start + rows * columns].reshape(rows, columns)


def narrowed(counts: Array) -> Array:
    """Non-negative whole numbers in the smallest type that holds them, for storing."""
    return counts.astype(np.min_scalar_type(int(counts.max(initial=0))))
