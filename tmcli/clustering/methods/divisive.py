"""Divisive clustering: again and again, the cluster that gains most is cut in two by spherical k-means."""

from dataclasses import dataclass

import numpy as np

from tmcli.arrays import Longs
from tmcli.clustering import kmeans, matrices
from tmcli.clustering.problem import Fit, Problem, Rule
from tmcli.clustering.registry import DIVISIVE_LEAVES


@dataclass(frozen=True)
class _Node:
    rows: Longs
    halves: tuple[Longs, Longs]
    # The sum of its members' cosines with its centre, and what cutting it would add.
    cosines: float
    gain: float


def fit(problem: Problem) -> Fit:
    sample, seeds = problem.sample, problem.seeds(4)

    def node_of(rows: Longs) -> _Node:
        part = matrices.take(sample, rows)
        cosines = float(np.linalg.norm(matrices.group_sums(part, np.zeros(len(rows), np.int32), 1)))
        if len(rows) < 2:
            return _Node(rows, (rows, rows), cosines, -np.inf)
        runs = problem.points.workers.map(lambda seed: kmeans.kmeans(part, 2, seed, iterations=15), seeds)
        best = max(runs, key=lambda run: run.objective)
        halves = rows[best.labels == 0], rows[best.labels == 1]
        return _Node(rows, halves, cosines, best.objective - cosines if all(map(len, halves)) else -np.inf)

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
    centres = matrices.unit(matrices.group_sums(sample, labels, len(leaves)).T.copy())
    return Fit(Rule.of(centres), tree=np.array(merges, np.float64).reshape(-1, 4))
