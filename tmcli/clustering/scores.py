"""How good a clustering is, by itself and against known classes. A negative label is in no cluster."""

import numpy as np

from tmcli.arrays import Array, Floats, Longs
from tmcli.clustering import matrices
from tmcli.clustering.matrices import Matrix
from tmcli.clustering.points import Points


def fit_of_points(points: Points, labels: Array, k: int) -> tuple[Floats, Floats]:
    """Each point's cosine with its cluster's centre, and its silhouette under cosine distance.

    The mean cosine with a cluster's members is the product with their mean, so this is exact and takes one pass.
    """
    sums = points.total(lambda block, rows: matrices.group_sums(matrices.unit_rows(block), labels[rows], k))
    sizes, lengths = np.bincount(labels[labels >= 0], minlength=k), np.sqrt(matrices.squared_lengths(sums.T))

    def measure(block: Matrix, rows: Longs) -> Array:
        own, each = labels[rows].clip(0), np.arange(len(rows))
        totals = matrices.product(matrices.unit_rows(block), sums)
        within = (1 - (totals[each, own] - 1) / np.maximum(sizes[own] - 1, 1)).clip(0)
        means = totals / np.maximum(sizes, 1).astype(np.float32)
        means[each, own] = means[:, sizes == 0] = -1
        between = (1 - means.max(axis=1)).clip(0)
        silhouettes = np.where(sizes[own] > 1, (between - within) / np.maximum(within, between).clip(1e-6), 0)
        return np.column_stack([totals[each, own] / lengths[own].clip(1e-20), silhouettes]).astype(np.float32)

    cosines, silhouettes = points.gather(measure).clip(-1, 1).T
    return cosines, silhouettes


def contingency(labels: Array, classes: Array, k: int, class_count: int) -> Longs:
    """A row for each cluster, then one for the documents in none; a column for each class."""
    cells = np.where(labels < 0, k, labels).astype(np.int64) * class_count + classes
    return np.bincount(cells, minlength=(k + 1) * class_count).reshape(k + 1, class_count)


def agreement(table: Longs) -> dict[str, float]:
    """Purity, mutual information over the mean of the two entropies, and the adjusted Rand index."""
    total, clusters, classes = int(table.sum()), table.sum(axis=1), table.sum(axis=0)

    def entropy(counts: Longs) -> float:
        shares = counts[counts > 0] / total
        return float(-(shares * np.log(shares)).sum())

    def pairs(counts: Longs) -> int:
        return int((counts * (counts - 1) // 2).sum())

    entropies = entropy(clusters) + entropy(classes)
    expected = pairs(clusters) * pairs(classes) / max(total * (total - 1) // 2, 1)
    room = (pairs(clusters) + pairs(classes)) / 2 - expected
    return {
        "nmi": min(max(2 * (entropies - entropy(table)) / entropies, 0.0), 1.0) if entropies else 1.0,
        "purity": float(table.max(axis=1).sum() / total),
        "adjusted_rand": (pairs(table) - expected) / room if room else 1.0,
    }
