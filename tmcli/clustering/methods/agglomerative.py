"""Agglomerative clustering by chains of nearest neighbours (Müllner 2011). Beyond a few thousand texts, of a sample."""

from collections.abc import Iterator

import numpy as np

from tmcli.arrays import Doubles, Floats
from tmcli.clustering import matrices
from tmcli.clustering.points import sample_of
from tmcli.clustering.problem import PAIRWISE_SAMPLE, Fit, Problem, Rule

# A height, and a leaf of each of the two clusters.
_Merge = tuple[float, int, int]
# Beyond any distance, yet safe to compute with.
_FAR = 1e20


def fit(problem: Problem) -> Fit:
    leaves = problem.points.take(sample_of(problem.distinct, PAIRWISE_SAMPLE, problem.seed))
    tree = _as_tree(sorted(_merges(matrices.cosine_distances(leaves), problem.linkage), key=lambda merge: merge[0]))
    if problem.linkage == "ward":
        # Ward's formula takes squares of Euclidean distances, and a cosine distance is half of one.
        tree[:, 2] = np.sqrt(2 * tree[:, 2].clip(0))
    return Fit(Rule.of(leaves), tree=tree, first_stage=len(leaves) if len(leaves) < len(problem.distinct) else None)


def _merges(distances: Floats, linkage: str) -> Iterator[_Merge]:
    """Two clusters that are each other's nearest can be joined at once. `distances` is used up."""
    count = len(distances)
    sizes, barred = np.ones(count, np.float32), np.zeros(count, np.float32)
    # Columns are slow to write, so a row learns of the newer clusters from their rows, and only when it is needed.
    made, known = np.zeros(count, np.int32), np.zeros(count, np.int32)
    chain: dict[int, None] = {}

    def row_of(cluster: int, step: int) -> Floats:
        newer = np.flatnonzero(made > known[cluster])
        distances[cluster, newer], known[cluster] = distances[newer, cluster], step
        distances[cluster, cluster] = _FAR
        return distances[cluster]  # type: ignore[no-any-return]

    for step in range(count - 1):
        last = next(reversed(chain), int(barred.argmin()))
        while True:
            chain[last] = None
            if (nearest := int((row_of(last, step) + barred).argmin())) in chain:
                break
            last = nearest
        gone, kept = chain.popitem()[0], chain.popitem()[0]
        first, second, height = row_of(kept, step), distances[gone], distances[gone, kept]
        if linkage == "ward":
            total = sizes + (sizes[kept] + sizes[gone])
            first[:] = ((sizes + sizes[kept]) * first + (sizes + sizes[gone]) * second - sizes * height) / total
        elif linkage == "average":
            first[:] = (sizes[kept] * first + sizes[gone] * second) / (sizes[kept] + sizes[gone])
        else:
            (np.maximum if linkage == "complete" else np.minimum)(first, second, out=first)
        sizes[kept] += sizes[gone]
        made[kept] = known[kept] = step + 1
        made[gone], barred[gone] = 0, np.inf
        yield float(height), kept, gone


def _as_tree(merges: list[_Merge]) -> Doubles:
    leaves = len(merges) + 1
    parents, sizes, rows = list(range(2 * leaves - 1)), [1] * leaves, []

    def root_of(node: int) -> int:
        while parents[node] != node:
            parents[node] = parents[parents[node]]
            node = parents[node]
        return node

    for height, *pair in merges:
        first, second = sorted(map(root_of, pair))
        parents[first] = parents[second] = len(sizes)
        sizes.append(sizes[first] + sizes[second])
        rows.append((first, second, height, sizes[-1]))
    return np.array(rows, np.float64).reshape(-1, 4)
