"""A metadata column: one feature for each value of a nominal column, or a standardized number."""

from collections import Counter
from collections.abc import Callable
from dataclasses import replace
from itertools import chain
from typing import Any, Self

import numpy as np

from tmcli import feedback
from tmcli.arrays import Array, Doubles, offsets_of
from tmcli.errors import InputError
from tmcli.features.blocks import Shard, TrainingText, Wording
from tmcli.features.fixed import Fixed, check_moments, moments, standardized
from tmcli.frozen import frozen
from tmcli.readers.cells import MISSING, as_text, as_texts, quoted
from tmcli.readers.numbers import NumberParser
from tmcli.sparse import Csr
from tmcli.text.folding import fold

# A column holds numbers if this share of its filled cells do.
_NUMERIC_SHARE = 0.9


@frozen
class Category(Fixed):
    column: str
    values: list[str]

    @classmethod
    def fit(cls, argument: str | None, training: TrainingText) -> Self:
        return cls.of(str(argument), _training_cells(argument, training), training.min_df)

    @classmethod
    def of(cls, column: str, cells: list[Any], min_df: int) -> Self:
        counts = Counter[str]()
        for cell, times in Counter(as_texts(cells)).items():
            for value in _values(cell):
                counts[value] += times
        return cls(column, sorted(value for value, count in counts.items() if count >= min_df))

    def all_names(self) -> list[str]:
        return [f"{self.column}={value}" for value in self.values]

    def keeping(self, columns: Array) -> Self:
        return replace(self, values=[self.values[column] for column in columns.tolist()])

    def all_values(self, wording: Wording) -> Callable[[Shard], Csr]:
        numbers = {value: number for number, value in enumerate(self.values)}

        def extract(shard: Shard) -> Csr:
            cells = as_texts(shard.column(self.column))
            found = {cell: [numbers[value] for value in _values(cell) if value in numbers] for cell in set(cells)}
            indices = np.array([number for cell in cells for number in found[cell]])
            return Csr.of(
                offsets_of([len(found[cell]) for cell in cells]), indices, np.ones(len(indices)), len(numbers)
            )

        return extract


@frozen
class Number(Fixed):
    column: str
    decimal_mark: str
    means: Doubles
    deviations: Doubles
    # Whether a training document lacks the number, which is then a feature too.
    has_gaps: bool

    holds_counts = False

    @classmethod
    def fit(cls, argument: str | None, training: TrainingText) -> Self:
        return cls.of(str(argument), _training_cells(argument, training))

    @classmethod
    def of(cls, column: str, cells: list[Any]) -> Self:
        mark = min(".,", key=lambda mark: np.isnan(_parsed(cells, mark)).sum())
        numbers = _numbers(cells, mark)
        return cls(column, mark, *moments([numbers[:, None]]), bool(np.isnan(numbers).any()))

    def all_names(self) -> list[str]:
        return [self.column, f"{self.column} is missing"][: 1 + self.has_gaps]

    def all_values(self, wording: Wording) -> Callable[[Shard], Csr]:
        def extract(shard: Shard) -> Csr:
            cells = shard.column(self.column)
            numbers = _numbers(cells, self.decimal_mark)[:, None]
            odd = (cells[row] for row in np.flatnonzero(np.isnan(numbers)).tolist() if _is_filled(cells[row]))
            if (first := next(odd, None)) is not None:
                feedback.note_once(f"in the column {self.column!r}, cells such as {quoted(first)} count as missing")
            values = np.hstack([standardized(numbers, self.means, self.deviations), np.isnan(numbers)])
            return Csr.from_dense(values[:, : self.full_width])

        return extract

    @classmethod
    def from_state(cls, state: dict[str, Any]) -> Self:
        check_moments(state, 1)
        if state["decimal_mark"] not in (".", ","):
            raise ValueError("its decimal mark is neither a point nor a comma")
        return super().from_state(state)


class Column:
    """Stands for whichever of the two suits the training cells."""

    @staticmethod
    def fit(argument: str | None, training: TrainingText) -> Category | Number:
        filled = [*filter(_is_filled, cells := _training_cells(argument, training))]
        if filled and np.isfinite(_numbers(filled, ".")).mean() >= _NUMERIC_SHARE:
            return Number.of(str(argument), cells)
        return Category.of(str(argument), cells, training.min_df)

    @staticmethod
    def from_state(state: dict[str, Any]) -> Category | Number:
        return (Category if "values" in state else Number).from_state(state)


def _training_cells(column: str | None, training: TrainingText) -> list[Any]:
    if not column:
        raise InputError("--type column and --type category need a column's name, as in column:country")
    return [*chain.from_iterable(training.map(lambda shard: shard.column(column), f"Reading {column}"))]


def _values(cell: Any) -> list[str]:
    """A list gives several."""
    return sorted({fold(" ".join(line.split())) for line in as_text(cell).split("\n")} - {""})


def _is_filled(cell: Any) -> bool:
    return as_text(cell).strip().lower() not in MISSING


def _parsed(cells: list[Any], mark: str) -> Doubles:
    return np.array(NumberParser(mark).parse(cells, {}), np.float64)


def _numbers(cells: list[Any], mark: str) -> Doubles:
    """NaN where there is none. A cell that makes sense only with the other decimal mark is read with that."""
    numbers = _parsed(cells, mark)
    gaps = np.flatnonzero(np.isnan(numbers))
    numbers[gaps] = _parsed([cells[row] for row in gaps.tolist()], "," if mark == "." else ".")
    return numbers
