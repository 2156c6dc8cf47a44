"""The solvers against brute force and textbook forms."""

import numpy as np
import pytest

from tmcli.learners.shapes.trees import LEAF
from tmcli.learners.solvers.adam import Adam
from tmcli.learners.solvers.growth import Grower, Limits
from tmcli.sparse import Csr


@pytest.mark.parametrize("seed", range(12))
def test_every_split_is_the_best_there_is(seed):
    """With negative, repeated and dense values, weights, and rows that are left out."""
    generator = np.random.default_rng(seed)
    values = generator.integers(-3, 4, (60, 6)) * (generator.random((60, 6)) < [0.1, 0.3, 0.5, 0.8, 1, 1])
    values[:, 5] += 5 * (-1) ** seed
    values[:, 3] = (values[:, 3] > 0) * (-1) ** (seed // 2)
    classes, weights, min_leaf = generator.integers(3, size=60), generator.integers(3, size=60) * 0.7, 1 + seed % 3
    grower = Grower(Csr.from_dense(values.T))
    grown = grower.grow(classes.astype(np.int32), weights, weights, Limits(99, min_leaf, 6), seed)

    def merit(rows, is_upper):
        sides = rows[is_upper], rows[~is_upper]
        if min(map(len, sides)) < min_leaf:
            return -1
        return sum(np.square(np.bincount(classes[s], weights[s])).sum() / weights[s].sum() for s in sides)

    pending = [(0, np.flatnonzero(weights))]
    for node, rows in pending:
        best = max(merit(rows, column > cut) for column in values[rows].T for cut in set(column))
        if grown.features[node] == LEAF:
            assert best < 0 or len(set(classes[rows])) == 1
            assert sorted(grown.rows[grown.offsets[node] : grown.offsets[node + 1]]) == rows.tolist()
        else:
            is_upper = values[rows, grown.features[node]] > grown.thresholds[node]
            assert merit(rows, is_upper) == pytest.approx(best)
            pending += [(node + 1, rows[~is_upper]), (grown.upper[node], rows[is_upper])]
    assert len(pending) == len(grown.features) > 10


def test_adam_on_some_rows_goes_where_adam_on_all_does():
    generator = np.random.default_rng(0)
    ours, expected, mean, square = np.zeros((30, 21), np.float32), *np.zeros((3, 30, 21))
    adam = Adam(ours, 0.01, 300)
    for time in range(1, 301):
        rows, gradient = np.flatnonzero(generator.random(30) < np.geomspace(0.005, 1, 30)), np.zeros((30, 21))
        gradient[rows] = generator.normal(size=(len(rows), 21))
        holders = Csr.from_dense(np.eye(30)[:, rows])
        np.testing.assert_allclose(adam.product(holders), expected[rows], atol=1e-4)
        adam.step(holders, gradient[rows].astype(np.float32), 0)
        mean, square = 0.9 * mean + 0.1 * gradient, 0.999 * square + 0.001 * gradient**2
        expected -= 0.01 * mean / (1 - 0.9**time) / (np.sqrt(square / (1 - 0.999**time)) + 1e-8)
