"""First guesses at clusters: too many are found in the neighbour graph's eigenvectors, and then merged."""

import numpy as np

from tmcli.arrays import Array, Floats, Ints, unit_rows
from tmcli.clustering import choosing, matrices
from tmcli.clustering.kmeans import kmeans
from tmcli.clustering.matrices import Matrix
from tmcli.clustering.problem import Problem

_MOST_DIMENSIONS = 160


class Spectrum:
    """Small tight groups take up the first eigenvectors, so asking these for exactly k clusters misses broad ones."""

    def __init__(self, problem: Problem) -> None:
        self._problem = problem
        self._graph, self._sample = problem.graph, problem.sample
        pieces = self._pieces(problem.k, 2) if problem.k else self._pieces(choosing.ladder(len(self._sample))[-1], 1.5)
        self._vectors = self._graph.embedding(min(pieces + 6, _MOST_DIMENSIONS), problem.seed)[1]
        self.curve = {} if problem.k else choosing.curve_of(self._graph, lambda k: self.guess(k, 1.5, problem.seed))
        self.k = problem.k or choosing.best_of(self.curve)

    def guess(self, k: int, surplus: float, seed: int) -> Ints:
        """Labels for the sample, from about `surplus` times as many pieces."""
        pieces = self._pieces(k, surplus)
        labels = kmeans(unit_rows(self._vectors[:, :pieces]), pieces, seed, iterations=15).labels
        return merged(self._sample, labels, k)

    def _pieces(self, k: int, surplus: float) -> int:
        return min(int(min((k + 2) * surplus, k + _MOST_DIMENSIONS)), max(len(self._sample) // 2, k))


def chosen_k(problem: Problem) -> tuple[int, dict[int, float]]:
    """The k that was asked for, or else the one that suits the points, with the curve."""
    if problem.k:
        return problem.k, {}
    spectrum = Spectrum(problem)
    return spectrum.k, spectrum.curve


def merged(matrix: Matrix, labels: Array, k: int) -> Ints:
    """Until k are left, join the two clusters whose union loses least of the summed cosines with the centres."""
    count = int(labels.max()) + 1
    sums: Floats = matrices.group_sums(matrix, labels, count)
    products, owner = (sums.T @ sums).astype(np.float64), np.arange(count)
    barred = np.diag(np.full(count, np.inf))
    for _ in range(count - k):
        squares = np.diag(products).clip(0)
        joint = np.sqrt((squares[:, None] + squares + 2 * products).clip(0))
        kept, gone = divmod(int((np.sqrt(squares)[:, None] + np.sqrt(squares) - joint + barred).argmin()), count)
        products[kept] += products[gone]
        products[:, kept] += products[:, gone]
        barred[gone] = barred[:, gone] = np.inf
        owner[owner == gone] = kept
    return np.unique(owner, return_inverse=True)[1].astype(np.int32)[labels]
