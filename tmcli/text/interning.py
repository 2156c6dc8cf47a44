"""Gives equal stretches of bytes the same number, in order of first appearance."""

from math import isqrt

import numpy as np

from tmcli.arrays import Bytes, Ints, Longs
from tmcli.kernels import kernel
from tmcli.text.spans import Spans

_MIXER = -0x61C8864680B583EB  # 2**64 divided by the golden ratio


def intern(spans: Spans, expected: int = 50_000) -> tuple[Ints, bytes]:
    """Each span's number, and the distinct spans as lines. It is fastest if about so many are `expected`."""
    count = len(spans.bounds)
    ids = np.empty(count, np.int32)
    bits = min(count, expected).bit_length() + 1
    while True:
        room = 3 << bits >> 2
        firsts = np.empty(room + 1, np.int32)
        distinct = _intern(spans.data, spans.bounds, count, np.zeros(2 << bits, np.int64), bits, room, ids, firsts)
        if distinct <= room:
            break
        bits += 2
    bounds = spans.bounds[firsts[:distinct]]
    lines = np.empty(int((bounds[:, 1] - bounds[:, 0]).sum()) + distinct, np.uint8)
    _copy_as_lines(spans.data, bounds, distinct, lines)
    return ids, lines.tobytes()


def intern_lines(lines: bytes) -> tuple[Ints, bytes]:
    """For lines of which few repeat."""
    spans = Spans.of_lines(lines)
    return intern(spans, len(spans.bounds))


def intern_strings(strings: list[str]) -> tuple[Ints, list[str]]:
    """As `intern`, for strings that hold no line feed."""
    ids, lines = intern_lines("\n".join([*strings, ""]).encode())
    return ids, split_lines(lines)


class LineInterner:
    """Numbers the lines of many batches, holding little more than the distinct ones."""

    _PENDING_BYTES = 16_000_000

    def __init__(self) -> None:
        self._distinct = b""
        self._pending: list[bytes] = []
        self._ids: list[Ints] = []

    def add(self, lines: bytes) -> None:
        self._pending.append(lines)
        if sum(map(len, self._pending)) > max(self._PENDING_BYTES, len(self._distinct)):
            self._merge()

    def finish(self) -> tuple[Ints, list[str]]:
        self._merge()
        return np.concatenate(self._ids), split_lines(self._distinct)

    def _merge(self) -> None:
        known = self._distinct.count(b"\n")
        spans = Spans.of_lines(b"".join([self._distinct, *self._pending]))
        # Most lines recur from batch to batch, and a table with room for all would not stay in the cache.
        ids, self._distinct = intern(spans, known + (len(spans.bounds) - known) // isqrt(len(self._pending) or 1))
        self._ids.append(ids[known:].copy())
        self._pending.clear()


def split_lines(lines: bytes) -> list[str]:
    return lines.decode().split("\n")[:-1]


def _seven_bytes(data: Bytes, at: int, end: int) -> int:
    """Up to seven bytes and their count as one number. Compilers turn the loop into a single load."""
    word = 0
    for byte in range(8):
        word |= int(np.int64(data[at + byte])) << 8 * byte
    length = min(end - at, 7)
    return word & ((1 << 8 * length) - 1) | (length + 1) << 56


def _same(data: Bytes, start: int, end: int, other_start: int, other_end: int) -> bool:
    if end - start != other_end - other_start:
        return False
    difference = 0
    for at in range(0, end - start, 7):
        difference |= _seven_bytes(data, start + at, end) ^ _seven_bytes(data, other_start + at, other_end)
    return difference == 0


@kernel
def _intern(data: Bytes, bounds: Ints, count: int, slots: Longs, bits: int, room: int, ids: Ints, firsts: Ints) -> int:
    """A slot is (key, id). A short span is its own key; a long one has a negative hash, and is compared in full."""
    mask = (1 << bits) - 1
    distinct = 0
    for span in range(count):
        start, end = bounds[2 * span], bounds[2 * span + 1]
        key = _seven_bytes(data, start, end)
        if end - start > 7:
            for at in range(start + 7, end, 7):
                key = (key ^ key >> 29) * _MIXER ^ _seven_bytes(data, at, end)
            key |= -1 << 63
        slot = (key ^ key >> 29) * _MIXER >> 64 - bits & mask
        while slots[2 * slot] != 0:
            if slots[2 * slot] == key:
                if key > 0:
                    break
                first = firsts[slots[2 * slot + 1]]
                if _same(data, start, end, bounds[2 * first], bounds[2 * first + 1]):
                    break
            slot = slot + 1 & mask
        if slots[2 * slot] == 0:
            slots[2 * slot], slots[2 * slot + 1], firsts[distinct] = key, distinct, span
            distinct += 1
            if distinct > room:
                break
        ids[span] = slots[2 * slot + 1]
    return distinct


@kernel
def _copy_as_lines(data: Bytes, bounds: Ints, count: int, lines: Bytes) -> None:
    written = 0
    for span in range(count):
        for at in range(bounds[2 * span], bounds[2 * span + 1]):
            lines[written] = data[at]
            written += 1
        lines[written] = 10
        written += 1
