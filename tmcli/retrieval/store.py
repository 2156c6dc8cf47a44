"""What an index needs from wherever its arrays are kept, and how strings are kept in arrays."""

from collections.abc import Mapping
from typing import Protocol

import numpy as np

from tmcli.arrays import Array, Bytes, Longs, narrowed, offsets_of
from tmcli.frozen import frozen
from tmcli.kernels import kernel
from tmcli.text.spans import PackedTexts


class Store(Protocol):
    """Flat arrays by name. Asking for less costs less."""

    def __contains__(self, name: str) -> bool: ...

    def whole(self, name: str) -> Array: ...

    def part(self, name: str, start: int, stop: int) -> Array: ...

    def runs(self, names: list[str], offsets: Array, runs: Array) -> tuple[list[Array], Longs]: ...


@frozen
class InMemory:
    arrays: Mapping[str, Array]

    def __contains__(self, name: str) -> bool:
        return name in self.arrays

    def whole(self, name: str) -> Array:
        return self.arrays[name]

    def part(self, name: str, start: int, stop: int) -> Array:
        return self.arrays[name][start:stop]

    def runs(self, names: list[str], offsets: Array, runs: Array) -> tuple[list[Array], Longs]:
        starts, ends = offsets[runs], offsets[runs + 1]
        return [gathered(self.arrays[name], starts, ends) for name in names], offsets_of(ends - starts)


def gathered(array: Array, starts: Longs, ends: Longs) -> Array:
    """The stretches `array[start:end]`, end to end."""
    joined = np.empty(int(ends.sum() - starts.sum()), array.dtype)
    _gather(array.view(np.uint8), array.itemsize, starts, ends, starts.size, joined.view(np.uint8))
    return joined


@kernel
def _gather(data: Bytes, size: int, starts: Longs, ends: Longs, count: int, joined: Bytes) -> None:
    written = 0
    for run in range(count):
        start, length = starts[run] * size, (ends[run] - starts[run]) * size
        for at in range(length):
            joined[written + at] = data[start + at]
        written += length


def packed_strings(name: str, strings: PackedTexts) -> dict[str, Array]:
    return {name: strings.data, f"{name}_offsets": narrowed(strings.offsets)}


def string_at(store: Store, name: str, number: int) -> str:
    start, end = store.part(f"{name}_offsets", number, number + 2).tolist()
    return store.part(name, start, end - 1).tobytes().decode()
