"""Blocks that compute a fixed list of features, and the scaling that measurements share."""

from abc import abstractmethod
from collections.abc import Callable, Iterable
from dataclasses import field, fields, replace
from typing import Any, Self

import numpy as np

from tmcli.arrays import Array, Doubles, Longs
from tmcli.errors import InputError
from tmcli.features.blocks import Block, Shard, Wording
from tmcli.frozen import frozen
from tmcli.sparse import Csr
from tmcli.states import well_typed

# One wild value must not outweigh every other feature of its document.
MOST_DEVIATIONS = 5
_MOST_FEATURES = 2**26


@frozen
class Fixed(Block):
    """Its fields are its state. It computes all of its features, and then drops those that it does not keep."""

    kept: Longs | None = field(default=None, kw_only=True)

    @abstractmethod
    def all_names(self) -> list[str]: ...

    @abstractmethod
    def all_values(self, wording: Wording) -> Callable[[Shard], Csr]: ...

    @property
    def full_width(self) -> int:
        return len(self.all_names())

    @property
    def width(self) -> int:
        return self.full_width if self.kept is None else len(self.kept)

    def names(self) -> list[str]:
        names = self.all_names()
        return names if self.kept is None else [names[column] for column in self.kept.tolist()]

    def extractor(self, wording: Wording) -> Callable[[Shard], Csr]:
        extract, kept = self.all_values(wording), self.kept
        return extract if kept is None else lambda shard: extract(shard).keep_columns(kept)

    def keeping(self, columns: Array) -> Self:
        return replace(self, kept=columns if self.kept is None else self.kept[columns])

    def state(self) -> dict[str, Any]:
        return {entry.name: getattr(self, entry.name) for entry in fields(self)}

    @classmethod
    def from_state(cls, state: dict[str, Any]) -> Self:
        block = well_typed(cls(**state))
        if not 0 <= block.full_width <= _MOST_FEATURES:
            raise ValueError("it has more features than can be counted")
        kept = block.kept
        if kept is not None and (kept.ndim != 1 or not ((kept >= 0) & (kept < block.full_width)).all()):
            raise ValueError("it keeps features that it does not have")
        return block


def moments(pieces: Iterable[Doubles]) -> tuple[Doubles, Doubles]:
    """Each column's mean and standard deviation, leaving out NaN. A constant column's deviation is infinite."""
    values = np.ma.masked_invalid(np.concatenate(list(pieces)))
    means, deviations = values.mean(axis=0).filled(0), values.std(axis=0).filled(0)
    return means, np.where(deviations > 1e-12 * np.abs(means), deviations, np.inf)


def check_moments(state: dict[str, Any], measures: int) -> None:
    if not np.shape(state["means"]) == np.shape(state["deviations"]) == (measures,):
        raise ValueError("its means and deviations do not fit its measures")


def standardized(values: Doubles, means: Doubles, deviations: Doubles) -> Doubles:
    """NaN becomes 0. Rows are about 1 long, as those of weighted counts are."""
    scores = np.nan_to_num((values - means) / deviations).clip(-MOST_DEVIATIONS, MOST_DEVIATIONS)
    return scores / np.sqrt(len(means))  # type: ignore[no-any-return]


def size_of(name: str, argument: str | None, default: int, most: int) -> int:
    """The number after a type's colon."""
    if argument is None:
        return default
    if not (argument.isdecimal() and len(argument) < 19 and 1 <= int(argument) <= most):
        raise InputError(f"--type {name}:{argument}: write a number from 1 to {most:,}, as in {name}:{default}")
    return int(argument)
