"""Mixture models, fitted by expectation and maximization: multinomial for term weights, von Mises-Fisher otherwise."""

import math

import numpy as np

from tmcli.arrays import Array, Floats, Ints, Longs, unit_columns
from tmcli.clustering import matrices
from tmcli.clustering.matrices import Matrix
from tmcli.clustering.points import Points
from tmcli.clustering.problem import Rule
from tmcli.frozen import frozen
from tmcli.kernels import kernel
from tmcli.sparse import Csr

# A vector of length 1 counts for this much evidence. Its words are far from independent, so raw counts claim too much.
_EVIDENCE = 2.5
# What each cluster is given of each term beforehand: shares of the mean cell, and of that term's mean cell.
_EVEN_PRIOR, _BACKGROUND_PRIOR = 0.2, 0.5
# Moving all the way at once lets pairs of documents swap places for ever.
_INERTIA = 0.2


@frozen
class Mixture:
    # The sum of each cluster's vectors, as columns, and its size; both count documents by their weights.
    sums: Floats
    sizes: Array
    is_multinomial: bool

    @classmethod
    def of(cls, points: Points, weights: Floats, is_multinomial: bool) -> "Mixture":
        return cls(points.transposed_product(weights), weights.sum(axis=0), is_multinomial)

    def smoothed(self) -> Floats:
        background = self.sums @ np.full(len(self.sizes), 1 / len(self.sizes), np.float32)
        return self.sums + (_BACKGROUND_PRIOR * background + _EVEN_PRIOR * background.mean())[:, None]  # type: ignore[no-any-return]

    def linear(self, smoothed: Floats | None = None) -> tuple[Floats, Floats]:
        """Columns and biases that give each cluster's log-probability of a point, but for a constant."""
        biases = np.log(self.sizes / self.sizes.sum() + 1e-9).astype(np.float32)
        if self.is_multinomial:
            counts = self.smoothed() if smoothed is None else smoothed
            columns = np.log(counts)
            columns -= np.log(np.ones(len(counts), np.float32) @ counts)
            columns *= _EVIDENCE
            return columns, biases
        return unit_columns(self.sums) * self.concentration, biases

    @property
    def concentration(self) -> float:
        """One for all von Mises-Fisher clusters, as Banerjee et al. (2005) approximate it."""
        mean = min(float(np.sqrt(matrices.squared_lengths(self.sums.T)).sum() / self.sizes.sum()), 0.99)
        return mean * (len(self.sums) - mean**2) / (1 - mean**2)

    def rule(self, is_soft: bool) -> Rule:
        columns, biases = self.linear()
        return Rule(np.ascontiguousarray(columns.T), biases, is_soft=is_soft)

    def updated(self, points: Points) -> "Mixture":
        """One pass over any number of points."""
        columns, biases = self.linear()

        def step(block: Matrix, _: Longs) -> Floats:
            weights = matrices.softmax(matrices.product(block, columns) + biases)[0]
            return np.vstack([matrices.transposed_product(block, weights), weights.sum(axis=0)])

        totals = points.total(step)
        return Mixture(totals[:-1], totals[-1], self.is_multinomial)


def held_out_step(points: Points, weights: Floats) -> tuple[Floats, float]:
    """New weights in a multinomial mixture, and the log-likelihood, with each point judged by the others alone.

    A document's rare terms would otherwise hold it in whichever cluster it began in.
    """
    mixture = Mixture.of(points, weights, True)
    counts = mixture.smoothed()
    columns, biases = mixture.linear(counts)

    def step(block: Matrix, rows: Longs) -> Floats:
        assert isinstance(block, Csr)
        scores, before = matrices.product(block, columns) + biases, weights[rows]
        _hold_out(block.indptr, block.indices, block.data, len(block), counts, before, len(biases), scores)
        after, likelihoods = matrices.softmax(scores)
        return np.column_stack([_INERTIA * before + (1 - _INERTIA) * after, likelihoods])

    found = points.gather(step)
    return found[:, :-1], float(found[:, -1].sum(dtype=np.float64))


@kernel
def _hold_out(
    indptr: Longs, indices: Ints, data: Floats, rows: int, counts: Floats, weights: Floats, k: int, scores: Floats
) -> None:
    for row in range(rows):
        for cluster in range(k):
            weight = weights[row * k + cluster]
            if weight > 0.05:
                change = np.float32(0)
                for at in range(indptr[row], indptr[row + 1]):
                    own = weight * data[at] / counts[indices[at] * k + cluster]
                    # A short series gives log(1 - own) where it is small, as it mostly is.
                    if own < 0.1:
                        change -= data[at] * own * (np.float32(1) + own * np.float32(0.53))
                    else:
                        change += data[at] * np.float32(math.log(max(np.float32(1) - own, np.float32(1e-6))))
                scores[row * k + cluster] += _EVIDENCE * change
