"""Numbers pairs of integers. An n-gram is the pair of its first n - 1 units' number and its last unit."""

import numpy as np

from tmcli.arrays import Array, Ints, Longs
from tmcli.kernels import kernel
from tmcli.text.tokens import Sequences

_MIXER = -0x61C8864680B583EB


class PairTable:
    """Pairs are numbered in the order in which they are added; one that holds a negative number is ignored."""

    def __init__(self, room: int) -> None:
        self._bits = max(room * 3 // 2, 1).bit_length()
        self._slots = np.zeros((1 << self._bits, 3), np.int32)
        self.size = 0

    def add(self, left: Array, right: Array) -> Ints:
        """Number these pairs; the table must have room for them."""
        left, right = np.ascontiguousarray(left, np.int32), np.ascontiguousarray(right, np.int32)
        ids = np.empty(len(left), np.int32)
        self.size = _add(left, right, len(left), self._slots, self._bits, self.size, ids)
        return ids

    def extend(self, prefixes: Ints, units: Sequences, order: int) -> Ints:
        """The number of the n-gram that starts at each position, given that of its prefix; -1 where unknown."""
        ids = np.empty(len(prefixes), np.int32)
        _extend(prefixes, units.ids, units.offsets, len(units), order - 1, self._slots, self._bits, ids)
        return ids


def pairs_by_document(prefixes: Ints, units: Sequences, order: int) -> Longs:
    """Each document's distinct n-grams, as `prefix << 32 | unit`."""
    longest = int(np.diff(units.offsets).max(initial=0))
    keys = np.empty(len(prefixes) + 1, np.int64)
    seen = np.empty(16 * longest + 1, np.int64)
    return keys[: _distinct(prefixes, units.ids, units.offsets, len(units), order - 1, seen, keys)]


def _home(left: int, right: int, bits: int) -> int:
    return (left << 32 | right) * _MIXER >> 64 - bits & (1 << bits) - 1


def _slot(left: int, right: int, slots: Ints, bits: int) -> int:
    """Where the pair is or would go. A slot is (left, right, number + 1), and zero while it is empty."""
    slot = _home(left, right, bits)
    while (slots[3 * slot + 2] != 0) & ((slots[3 * slot] != left) | (slots[3 * slot + 1] != right)):
        slot = slot + 1 & (1 << bits) - 1
    return 3 * slot


@kernel
def _add(left: Ints, right: Ints, count: int, slots: Ints, bits: int, size: int, ids: Ints) -> int:
    for pair in range(count):
        slot = _slot(left[pair], right[pair], slots, bits)
        if slots[slot + 2] == 0 and (left[pair] | right[pair]) >= 0:
            size += 1
            slots[slot], slots[slot + 1], slots[slot + 2] = left[pair], right[pair], size
        ids[pair] = slots[slot + 2] - 1
    return size


@kernel
def _extend(
    prefixes: Ints, units: Ints, offsets: Longs, documents: int, reach: int, slots: Ints, bits: int, ids: Ints
) -> None:
    for document in range(documents):
        start, end = offsets[document], offsets[document + 1]
        last = max(start, end - reach)
        # Touching the slots in a loop without branches lets their cache misses overlap.
        for at in range(start, last):
            ids[at] = slots[3 * _home(prefixes[at], units[at + reach], bits) + 2]
        for at in range(start, last):
            ids[at] = slots[_slot(prefixes[at], units[at + reach], slots, bits) + 2] - 1 if ids[at] else -1
        for at in range(last, end):
            ids[at] = -1


@kernel
def _distinct(prefixes: Ints, units: Ints, offsets: Longs, documents: int, reach: int, seen: Longs, keys: Longs) -> int:
    size = 0
    for document in range(documents):
        start, last = offsets[document], offsets[document + 1] - reach
        if last <= start:
            continue
        bits = 3
        while 1 << bits < 8 * (last - start):
            bits += 1
        for slot in range(1 << bits):
            seen[slot] = -1
        for at in range(start, last):
            key = np.int64(prefixes[at]) << 32 | units[at + reach]
            if key >= 0:
                slot = _home(prefixes[at], units[at + reach], bits)
                while (seen[slot] >= 0) & (seen[slot] != key):
                    slot = slot + 1 & (1 << bits) - 1
                keys[size] = key
                size += seen[slot] < 0
                seen[slot] = key
    return size
