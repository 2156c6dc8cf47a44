"""k-means by Lloyd's iteration: spherical (Dhillon and Modha 2001), or Euclidean."""

import numpy as np

from tmcli.arrays import Array, Floats, Ints, Longs, unit_columns
from tmcli.clustering import matrices
from tmcli.clustering.matrices import Matrix
from tmcli.clustering.points import Points, sample_of
from tmcli.frozen import frozen

# An iteration that moves no more than this share of the points is the last.
_SETTLED = 0.002
# Each starting centre costs a pass over the points that it is chosen from: so many, or so many for each centre.
_CANDIDATES, _CANDIDATES_EACH = 3000, 16


@frozen
class Centres:
    """A point belongs to the column `c` with the highest `point · columns[:, c] + biases[c]`."""

    columns: Floats
    biases: Floats
    labels: Ints
    # The sum of those highest scores.
    objective: float


def centres_of(sums: Floats, sizes: Array, euclidean: bool) -> tuple[Floats, Floats]:
    """Columns and biases. The nearest mean is the one with the highest `x · m − |m|² / 2`."""
    if not euclidean:
        return np.ascontiguousarray(unit_columns(sums)), np.zeros(len(sizes), np.float32)
    means = np.ascontiguousarray(sums / np.maximum(sizes, 1), np.float32)
    return means, matrices.squared_lengths(means.T) * np.float32(-0.5)


def kmeans(matrix: Matrix, k: int, seed: int, *, euclidean: bool = False, iterations: int = 50) -> Centres:
    """One run from centres that are spread out as in greedy k-means++."""
    candidates = matrices.take(matrix, sample_of(np.arange(len(matrix)), max(_CANDIDATES, _CANDIDATES_EACH * k), seed))
    seeds = matrices.dense(matrices.take(candidates, _spread_rows(candidates, k, np.random.default_rng(seed))))
    return refine(Points.of(matrix), *centres_of(seeds.T, np.ones(k), euclidean), euclidean, iterations)


def refine(points: Points, columns: Floats, biases: Floats, euclidean: bool, iterations: int) -> Centres:
    k, labels = len(biases), np.full(len(points), -1, np.int32)
    scores = np.zeros(len(points), np.float32)

    def step(block: Matrix, rows: Longs) -> tuple[Array, Floats, Floats]:
        table = matrices.product(block, columns)
        if euclidean:
            table += biases
        nearest = table.argmax(axis=1)
        return nearest, table[np.arange(len(rows)), nearest], matrices.group_sums(block, nearest, k)

    for left in reversed(range(iterations)):
        before, sums = labels.copy(), np.zeros_like(columns)
        for (nearest, highest, own_sums), rows in points.spread(step):
            labels[rows], scores[rows] = nearest, highest
            sums += own_sums
        sizes = np.bincount(labels, minlength=k)
        if not left or (np.count_nonzero(labels != before) <= _SETTLED * len(points) and sizes.all()):
            break
        if len(empty := np.flatnonzero(sizes == 0)):
            # An empty cluster starts again from a point that is served badly.
            worst = np.sort(np.argsort(scores, kind="stable")[: len(empty)])
            sums[:, empty], sizes[empty] = matrices.dense(points.take(worst)).T, 1
        columns, biases = centres_of(sums, sizes, euclidean)
    return Centres(columns, biases, labels, float(scores.sum(dtype=np.float64)))


def _spread_rows(matrix: Matrix, k: int, generator: np.random.Generator) -> Longs:
    """Each next row is the best of a few that are drawn in proportion to their squared distance from those chosen."""
    squares = matrices.squared_lengths(matrix)
    distances, chosen = np.full(len(matrix), 4 * squares.max() + 1e-9, np.float32), []
    for _ in range(k):
        running = np.cumsum(distances, dtype=np.float64)
        drawn = np.searchsorted(running, generator.random(2 + int(np.log(k))) * running[-1]).clip(max=len(matrix) - 1)
        products = matrices.product(matrix, matrices.dense(matrices.take(matrix, drawn)).T).T.copy()
        trials = np.minimum((squares + squares[drawn, None] - 2 * products).clip(0), distances)
        best = int(trials.sum(axis=1).argmin())
        distances = trials[best]
        chosen.append(drawn[best])
    return np.array(chosen, np.int64)
