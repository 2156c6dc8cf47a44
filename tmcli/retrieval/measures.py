"""Scores a ranking against judgements, as trec_eval does with -c."""

from collections.abc import Iterable, Mapping, Sequence

import numpy as np

from tmcli.arrays import Array

CUTOFFS = (5, 10, 20, 100, 1000)
RECALL_LEVELS = np.arange(11) / 10
Scores = dict[str, float]


def curve_name(level: float) -> str:
    return f"precision_at_recall:{level:.1f}"


def _discounted(gains: Array) -> Array:
    """The discounted gain of the first 0, 1, 2… ranks."""
    return np.append(0, np.cumsum(gains / np.log2(np.arange(len(gains)) + 2)))


def _at(totals: Array, depth: int) -> float:
    return float(totals[min(depth, len(totals) - 1)])


def _share(part: float, whole: float) -> float:
    return float(part / whole) if whole else 0.0


def measure(ranking: Sequence[str], grades: Mapping[str, float], cutoffs: Iterable[int], level: int = 1) -> Scores:
    """A document is relevant from the grade `level` up. nDCG takes every positive grade as its gain."""
    found = np.array([grades.get(document, -1) for document in ranking], float)
    judged = np.array(list(grades.values()), float)
    is_relevant, relevant = found >= level, int((judged >= level).sum())
    hits = np.append(0, np.cumsum(is_relevant))
    precisions = hits[1:][is_relevant] / (np.flatnonzero(is_relevant) + 1)
    gain, ideal = _discounted(found.clip(0)), _discounted(-np.sort(-judged.clip(0)))
    precision, recall = _share(hits[-1], len(found)), _share(hits[-1], relevant)
    # The best precision once so many relevant documents have been found.
    best_from = np.append(np.maximum.accumulate(precisions[::-1])[::-1], 0)
    needed = np.floor(RECALL_LEVELS * relevant + 0.5).astype(int)
    curve = best_from[(needed - 1).clip(0, len(precisions))]
    return {
        **{f"ndcg@{depth}": _share(_at(gain, depth), _at(ideal, depth)) for depth in cutoffs},
        "ndcg": _share(gain[-1], ideal[-1]),
        "map": _share(precisions.sum(), relevant),
        "mrr": float(precisions[:1].sum()),
        "r_precision": _share(_at(hits, relevant), relevant),
        **{f"p@{depth}": _at(hits, depth) / depth for depth in cutoffs},
        **{f"recall@{depth}": _share(_at(hits, depth), relevant) for depth in cutoffs},
        "precision": precision,
        "recall": recall,
        "f1": _share(2 * precision * recall, precision + recall),
        "11pt_average": float(curve.mean()),
        **{curve_name(level): float(value) for level, value in zip(RECALL_LEVELS, curve, strict=True)},
    }
