"""Turns raw feature values into weighted vectors, with statistics that come from the training rows alone."""

import math
from dataclasses import replace
from typing import Any

import numpy as np

from tmcli.arrays import Array, Bools, Doubles, Floats, Ints, Longs
from tmcli.features.weighting import AUGMENTED, BINARY, COUNT, LOGARITHMIC, RELATIVE, SATURATING
from tmcli.frozen import frozen
from tmcli.kernels import kernel
from tmcli.sparse import Csr
from tmcli.states import well_typed

BM25_K1, BM25_B = 1.2, 0.75
AS_IS, UNIT_LENGTH, BY_TEXT_LENGTH = range(3)
_LOGARITHMS = (1 + np.log(np.arange(256).clip(1))).astype(np.float32)


@frozen
class Recipe:
    # Each block's first column, and the total width.
    starts: Longs
    holds_counts: Bools
    frequency: int
    row_scaling: int
    # A column whose scale is zero is treated as absent.
    scales: Floats
    mean_lengths: Doubles
    block_weights: Doubles
    # What each weighted value is divided by, and the bound that it is then cut to; 0 leaves a column alone.
    maxima: Floats | None = None

    @property
    def width(self) -> int:
        return len(self.scales)

    def transform(self, counts: Csr) -> Csr:
        if counts.width != self.width:
            raise ValueError(f"the recipe is for {self.width} columns, not {counts.width}")
        weighted = np.empty_like(counts.data)
        frequencies = np.where(self.holds_counts, self.frequency, COUNT).astype(np.int64)
        scalings = np.where(self.holds_counts, self.row_scaling, AS_IS).astype(np.int64)
        _weigh(
            counts.indptr, counts.indices, counts.data, len(counts), self.starts, len(frequencies), frequencies,
            scalings, self.scales, self.mean_lengths, self.block_weights, weighted,
        )  # fmt: skip
        if self.maxima is not None:
            bounds = np.repeat(self.block_weights.astype(np.float32), np.diff(self.starts))[counts.indices]
            maxima = self.maxima[counts.indices]
            np.divide(weighted, maxima, out=weighted, where=maxima > 0)
            np.clip(weighted, -bounds, bounds, out=weighted, where=maxima > 0)
        return counts.with_data(weighted)

    def keeping(self, columns: Array) -> "Recipe":
        """For a matrix of only these columns, which ascend. A block with none left is dropped."""
        starts = np.searchsorted(columns, self.starts)
        left = np.diff(starts) > 0
        return replace(
            self,
            starts=np.append(starts[:-1][left], len(columns)),
            holds_counts=self.holds_counts[left],
            scales=self.scales[columns],
            mean_lengths=self.mean_lengths[left],
            block_weights=self.block_weights[left],
            maxima=None if self.maxima is None else self.maxima[columns],
        )

    def state(self) -> dict[str, Any]:
        return dict(vars(self))

    @classmethod
    def from_state(cls, state: dict[str, Any]) -> "Recipe":
        recipe = well_typed(cls(**state))
        kinds = [recipe.starts.dtype, recipe.scales.dtype, recipe.mean_lengths.dtype, recipe.block_weights.dtype]
        if kinds != [np.int64, np.float32, np.float64, np.float64] or recipe.starts.ndim != 1:
            raise ValueError("its weighting is of the wrong kind")
        blocks = (len(recipe.starts) - 1,)
        shapes = [recipe.holds_counts.shape, recipe.mean_lengths.shape, recipe.block_weights.shape]
        columns = [recipe.scales.shape, *([] if recipe.maxima is None else [recipe.maxima.shape])]
        if set(shapes) != {blocks} or set(columns) != {(recipe.starts[-1],)} or not _ascend(recipe.starts):
            raise ValueError("its weighting does not fit its vocabulary")
        return recipe


def _ascend(starts: Longs) -> bool:
    return bool(starts[0] == 0 and (starts[:-1] <= starts[1:]).all())


@kernel
def _weigh(
    indptr: Longs, indices: Ints, data: Floats, rows: int, starts: Longs, blocks: int, frequencies: Longs,
    scalings: Longs, scales: Floats, mean_lengths: Doubles, block_weights: Doubles, weighted: Floats,
) -> None:  # fmt: skip
    """Within a row, each block's entries stand together, in block order."""
    for row in range(rows):
        end = indptr[row]
        for block in range(blocks):
            start, end = end, indptr[row + 1]
            low = start if block + 1 < blocks else end
            while low < end:
                middle = (low + end) // 2
                low, end = (middle + 1, end) if indices[middle] < starts[block + 1] else (low, middle)
            frequency, scaling = frequencies[block], scalings[block]

            length, highest = np.float32(0), np.float32(1)
            if frequency in (RELATIVE, SATURATING, AUGMENTED) or scaling == BY_TEXT_LENGTH:
                for at in range(start, end):
                    count = data[at] if scales[indices[at]] != 0 else np.float32(0)
                    length, highest = length + count, max(highest, count)
            length = max(length, np.float32(1))
            half_way = np.float32(BM25_K1 * (1 - BM25_B + BM25_B * length / mean_lengths[block]))

            squares = np.float32(0)
            for at in range(start, end):
                value = data[at]
                if frequency == LOGARITHMIC:
                    value = _LOGARITHMS[np.int32(value)] if 0 <= value < 256 else np.float32(1 + math.log(abs(value)))
                elif frequency == BINARY:
                    value = np.float32(1)
                elif frequency == SATURATING:
                    value = np.float32(BM25_K1 + 1) * value / (value + half_way)
                elif frequency == RELATIVE:
                    value /= length
                elif frequency == AUGMENTED:
                    value = np.float32(0.5) + np.float32(0.5) * value / highest
                value *= scales[indices[at]]
                weighted[at] = value
                squares += value * value

            divisor = length if scaling == BY_TEXT_LENGTH else np.float32(1)
            if scaling == UNIT_LENGTH and squares > 0:
                divisor = np.sqrt(squares)
            factor = np.float32(block_weights[block] / divisor)
            for at in range(start, end):
                weighted[at] *= factor
