"""What plots of an evaluation are drawn from."""

import numpy as np

from tmcli.arrays import Doubles, Floats, Longs
from tmcli.evaluation.calibration import confidence_bins
from tmcli.evaluation.scored import Scored
from tmcli.frozen import frozen


@frozen
class Sweep:
    """From the highest threshold down, what taking every probability at or above it gives: the PR and ROC curves."""

    thresholds: Floats
    precision: Doubles
    recall: Doubles
    false_positive_rate: Doubles


@frozen
class Reliability:
    """For each bin of the highest probability that holds any document."""

    confidence: Doubles
    accuracy: Doubles
    documents: Longs


def sweep(scored: Scored, label: str | None = None, points: int | None = 200) -> Sweep:
    """For one class, or for all pairs of document and class; thinned to `points` spread evenly along the curves."""
    columns = slice(None) if label is None else [scored.classes.index(label)]
    scores = scored.probabilities[:, columns].ravel()
    true = np.sort(scores[scored.truth.take(scored.ranked).indicator()[:, columns].ravel()])
    distinct, sizes = np.unique(scores, return_counts=True)
    thresholds = distinct[::-1]
    hits, taken = len(true) - np.searchsorted(true, thresholds), sizes[::-1].cumsum()
    curves = hits / taken, hits / max(len(true), 1), (taken - hits) / max(len(scores) - len(true), 1)
    if points is None or len(thresholds) <= points:
        return Sweep(thresholds, *curves)
    travelled = curves[1] + curves[2]
    kept = np.unique(np.searchsorted(travelled, np.linspace(0, travelled[-1], points)))
    return Sweep(thresholds[kept], *(curve[kept] for curve in curves))


def reliability(scored: Scored) -> Reliability:
    bins, right = confidence_bins(scored)
    sizes = np.bincount(bins)
    confidence, accuracy = (np.bincount(bins, v)[sizes > 0] / sizes[sizes > 0] for v in (scored.confidence, right))
    return Reliability(confidence, accuracy, sizes[sizes > 0])


def confusions(scored: Scored) -> tuple[Longs, Longs, Longs]:
    """With one label a document: the true class, given class and count of each filled cell, the fullest first."""
    width = len(scored.classes)
    cells, counts = np.unique(scored.truth.ids.astype(np.int64) * width + scored.said.ids, return_counts=True)
    order = np.argsort(-counts, kind="stable")
    return cells[order] // width, cells[order] % width, counts[order]
