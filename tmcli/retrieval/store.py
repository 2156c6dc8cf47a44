"""What an index needs from wherever its arrays are kept, and how strings are kept in arrays."""

from collections.abc import Mapping
from typing import Protocol

from tmcli.arrays import Array, Longs, narrowed, select_runs
from tmcli.frozen import frozen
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
        positions, selected = select_runs(offsets, runs)
        return [self.arrays[name][positions] for name in names], selected


def packed_strings(name: str, strings: PackedTexts) -> dict[str, Array]:
    return {name: strings.data, f"{name}_offsets": narrowed(strings.offsets)}


def string_at(store: Store, name: str, number: int) -> str:
    start, end = store.part(f"{name}_offsets", number, number + 2).tolist()
    return store.part(name, start, end - 1).tobytes().decode()
