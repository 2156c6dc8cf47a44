"""Divisive clustering: again and again, the cluster that gains most is cut in two by spherical k-means."""

import numpy as np

from tmcli.arrays import Bools, Longs, unit_columns, unit_rows
from tmcli.clustering import matrices
from tmcli.clustering.matrices import Matrix
from tmcli.clustering.problem import Fit, Problem, Rule
from tmcli.clustering.registry import DIVISIVE_LEAVES
from tmcli.frozen import frozen

_RUNS, _ITERATIONS = 8, 15


@frozen
class _Node:
    rows: Longs
    halves: tuple[Longs, Longs]
    # The sum of its members' cosines with its centre, and what cutting it would add.
    cosines: float
    gain: float


def fit(problem: Problem) -> Fit:
    sample, generator = problem.sample, np.random.default_rng(problem.seed)

    def node_of(rows: Longs) -> _Node:
        is_second, cosines, gain = _bisected(matrices.take(sample, rows), generator)
        return _Node(rows, (rows[~is_second], rows[is_second]), cosines, gain)

    nodes, leaves = [node_of(np.arange(len(sample)))], [0]
    cuts: list[tuple[int, float]] = []
    while len(leaves) < max(DIVISIVE_LEAVES, problem.k or 0):
        parent = max(leaves, key=lambda number: nodes[number].gain)
        if nodes[parent].gain == -np.inf:
            break
        # A cut's height is the mean distance from the centres just before it.
        cuts.append((parent, max(1 - sum(nodes[number].cosines for number in leaves) / len(sample), 0)))
        leaves = [*(number for number in leaves if number != parent), len(nodes), len(nodes) + 1]
        nodes += map(node_of, nodes[parent].halves)

    # Read backwards, the cuts are merges.
    place, sizes, merges = {number: leaf for leaf, number in enumerate(leaves)}, [1] * len(leaves), []
    for step, (parent, height) in reversed(list(enumerate(cuts))):
        left, right, place[parent] = place[2 * step + 1], place[2 * step + 2], len(sizes)
        sizes.append(sizes[left] + sizes[right])
        merges.append([left, right, height, sizes[-1]])
    labels = np.zeros(len(sample), np.int32)
    for leaf, number in enumerate(leaves):
        labels[nodes[number].rows] = leaf
    centres = unit_rows(matrices.group_sums(sample, labels, len(leaves)).T.copy())
    return Fit(Rule.of(centres), tree=np.array(merges, np.float64).reshape(-1, 4))


def _bisected(part: Matrix, generator: np.random.Generator) -> tuple[Bools, float, float]:
    """The best of several runs, which go side by side as columns: a mask of one half, and a node's two figures."""
    size = len(part)
    total = matrices.transposed_product(part, np.ones((size, 1)))
    # As in k-means++, the second centre is drawn in proportion to its distance from the first.
    first = unit_rows(matrices.dense(matrices.take(part, generator.integers(size, size=_RUNS))))
    running = np.cumsum((1 - matrices.product(part, first.T)).clip(0), axis=0, dtype=np.float64)
    drawn = (running < generator.random(_RUNS) * running[-1]).sum(axis=0)
    sums, others = matrices.dense(matrices.take(part, drawn)).T, first.T
    is_second = np.zeros((size, _RUNS), bool)
    for _ in range(_ITERATIONS):
        before, is_second = is_second, matrices.product(part, unit_columns(sums) - unit_columns(others)) > 0
        if (before == is_second).all():
            break
        sums = matrices.transposed_product(part, is_second)
        others = total - sums
    cosines = float(np.linalg.norm(total))
    gains = np.linalg.norm(sums, axis=0) + np.linalg.norm(others, axis=0) - cosines
    gains[is_second.all(axis=0) | ~is_second.any(axis=0)] = -np.inf
    return is_second[:, gains.argmax()], cosines, float(gains.max())
