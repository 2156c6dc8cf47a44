"""Fits a `Decision` to the scores of documents that the model did not see."""

import numpy as np

from tmcli.arrays import Array, Bools, Doubles, Floats, Longs
from tmcli.learners.decision import Decision, deficits, sigmoid, softmax
from tmcli.truth import Task, Truth

_MOST_STEPS = 30
# The precision of the prior that a class needs no offset of its own.
_OFFSET_PRIOR = 4.0
# The same for the priors that the slope is equal at both ends, and that the offsets do not follow the classes' sizes.
_TAPER_PRIOR, _TREND_PRIOR = 10.0, 0.5
# A held-out document counts in the size of its own class. Below this size that would pass for a trend.
_SMALLEST_CLASS = 10
# A label's own F1 counts against the pooled one as its held-out documents do against this many.
_THRESHOLD_PRIOR = 3.0
# Curves are fitted on the likeliest labels of each document, and the likeliest documents of each label.
_LIKELIEST_LABELS, _LIKELIEST_DOCUMENTS, _LIKELIEST_SHARE = 20, 50, 0.07
# The precisions of the priors that a label's slope, as a share of the usual one, and its offset are as its rarity says.
_SLOPE_PRIOR, _LABEL_OFFSET_PRIOR = 10.0, 1.5


def calibrate(scores: Floats, held: Truth, training: Truth, shift: bool) -> Decision:
    if held.task is Task.REGRESSION:
        return Decision.plain(held.task, 1)
    if held.task is Task.MULTI_LABEL:
        return _for_each_label(scores, held.indicator(), training)
    return _temperature(scores, held, training, shift)


def _temperature(scores: Floats, held: Truth, training: Truth, shift: bool) -> Decision:
    """One slope for all classes, by Newton's method on the log loss; with `shift`, an offset for each too.

    The slope varies with a document's best score: a lead counts for less where all scores are spread widely.
    A learner sets the bar too high for a class of few documents, so the offsets share a trend with the classes' sizes.
    """
    count, classes = scores.shape
    best, scores = scores.max(axis=1), scores - scores.mean(axis=1, keepdims=True)
    ends = np.quantile(best, [0.02, 0.98]).astype(np.float64)
    is_tapered = classes > 2 and ends[1] - ends[0] > 1e-4
    upper = np.interp(best, ends, [0, 1]) if is_tapered else np.full(count, 0.5)
    shares, sizes = np.column_stack([1 - upper, upper]), training.class_sizes()
    # The trend says nothing of classes rarer than all that were held out, so those get the offset at that edge.
    bulk = np.log(np.maximum(sizes, max(sizes[held.ids].min(), _SMALLEST_CLASS))) * shift
    bulk = (bulk - bulk.mean()).astype(np.float32)
    # As in Platt's method, a little doubt about each label keeps the slope finite when none is missed.
    trust = 1 - 1 / (count + 2)
    wanted_scores = trust * scores[np.arange(count), held.ids]
    wanted_sizes = trust * held.class_sizes() + (1 - trust) * count / classes
    unit = 1 / max(float(scores.max(axis=1).mean()), 1e-6)
    # The slopes at both ends, and the trend.
    curve, own = np.array([2 * unit, 2 * unit, 0]), np.zeros(classes)

    def expected() -> Array:
        logits = (shares @ curve[:2]).astype(np.float32)[:, None] * scores
        return softmax(logits + (curve[2] * bulk + own).astype(np.float32))

    for _ in range(_MOST_STEPS):
        probabilities, slopes = expected(), curve[:2]
        weighed = probabilities * scores
        means, bulks = weighed.sum(axis=1), probabilities @ bulk
        variances = np.maximum(np.einsum("ij,ij->i", weighed, scores) - means**2, 0) + 1e-9 / unit**2
        prior, curvature = np.diag([0, 0, _TREND_PRIOR]), np.empty((3, 3))
        prior[:2, :2] = _TAPER_PRIOR / slopes.mean() ** 2 * np.array([[1, -1], [-1, 1]])
        curvature[:2, :2] = (shares.T * variances) @ shares
        curvature[2, :2] = curvature[:2, 2] = shares.T @ (weighed @ bulk - means * bulks)
        curvature[2, 2] = np.maximum(probabilities @ bulk**2 - bulks**2, 0).sum()
        gradient = np.append(shares.T @ (wanted_scores - means), wanted_sizes @ bulk - bulks.sum(dtype=np.float64))
        curvature, gradient = curvature + prior, gradient - prior @ curve
        # Far from the optimum a whole step overshoots. Where the slopes are held back, the trend is fitted to them.
        step = np.linalg.solve(curvature, gradient)
        step[:2] = np.clip(step[:2] / max(1, 2 * abs(step[2])), np.maximum(-slopes / 2, 1e-3 * unit - slopes), slopes)
        step[2] = np.clip((gradient[2] - curvature[2, :2] @ step[:2]) / curvature[2, 2], -0.5, 0.5)
        curve, moved = curve + step, np.zeros(1)
        if shift:
            # In turn, because a step of the curve and one of the offsets would each mend the same error.
            probabilities = expected()
            totals = probabilities.sum(axis=0, dtype=np.float64)
            spread = np.maximum(totals - np.einsum("ij,ij->j", probabilities, probabilities), 0)
            # All offsets move at once and against each other, so each goes half the way.
            moved = (0.5 * (wanted_sizes - totals - _OFFSET_PRIOR * own) / (spread + _OFFSET_PRIOR)).clip(-1, 1)
            own += moved
        if max(*np.abs(step / [*curve[:2], 1]), np.abs(moved).max()) < 0.02:
            break
    slope = curve[:2].mean()
    taper = np.array([ends, curve[:2] / slope]) if is_tapered else None
    return Decision(held.task, np.full(classes, slope), curve[2] * bulk + own, taper=taper)


def _for_each_label(scores: Floats, truth: Bools, training: Truth) -> Decision:
    """One logistic curve for all labels, so that rare ones borrow from the rest; then a curve and threshold each."""
    classes = scores.shape[1]
    rarity = np.log(training.class_sizes() / training.class_sizes().mean())
    # Labels far down a document's ranking are nearly all true negatives, and would only cost time.
    top = min(_LIKELIEST_LABELS, classes)
    is_used = truth.copy()
    np.put_along_axis(is_used, np.argpartition(-scores, top - 1, axis=1)[:, :top], True, axis=1)
    # A label that a fold never saw was given its row's lowest score, which would make rare labels look likely at any.
    if classes > top:
        # A label that seldom ranks high would be seen only where it is true, so its likeliest documents count too.
        most = max(int(_LIKELIEST_SHARE * len(scores)), min(_LIKELIEST_DOCUMENTS, len(scores)))
        np.put_along_axis(is_used, np.argpartition(-scores, most - 1, axis=0)[:most], True, axis=0)
        is_used &= ~truth | (scores > scores.min(axis=1, keepdims=True))
    labels, hits = np.nonzero(is_used)[1], truth[is_used].astype(np.float64)
    # The curves say nothing of labels rarer than nearly all that were held out, so those get the curve at that edge.
    rarity = np.maximum(rarity, np.quantile(rarity[labels[hits > 0]], 0.02)) if hits.any() else rarity
    # Most scores lie at one low level, which is the point that the curves turn about.
    level, spread = float(np.median(scores[:1000])), max(float(scores[is_used].std()), 1e-6)
    rises, behind = (scores[is_used] - level) / spread, deficits(scores)[is_used] / spread
    inputs = np.column_stack([rises, rises * rarity[labels], behind, rarity[labels], np.ones(len(labels))])
    slope, slope_by_rarity, rivalry, by_rarity, offset = fit_logistic(inputs, hits)
    if slope + min(rivalry, 0) <= 0:
        return Decision.plain(Task.MULTI_LABEL, classes)

    least = 0.2 * slope - 0.8 * min(rivalry, 0)
    shared = np.column_stack([np.maximum(slope + slope_by_rarity * rarity, least), offset + by_rarity * rarity])
    slopes, offsets = _own_curves(shared, rises, rivalry * behind, hits, labels).T
    slopes = np.maximum(slopes, least)
    probabilities = sigmoid(slopes[labels] * rises + rivalry * behind + offsets[labels])
    thresholds = _thresholds(probabilities, hits, labels, classes)
    always = bool((np.diff(training.offsets) > 0).mean() >= 0.98)
    offsets = offsets - slopes * level / spread
    return Decision(Task.MULTI_LABEL, slopes / spread, offsets, rivalry / spread, thresholds, always)


def _own_curves(shared: Doubles, rises: Array, known: Array, hits: Doubles, labels: Longs) -> Doubles:
    """A slope and an offset for each label, by Newton's method, held near the `shared` ones by a prior."""
    curves, precisions = shared.copy(), np.array([_SLOPE_PRIOR / shared[:, 0].mean() ** 2, _LABEL_OFFSET_PRIOR])

    def total(values: Array) -> Doubles:
        return np.bincount(labels, values, len(shared)).astype(np.float64)

    for _ in range(5):
        expected = sigmoid(curves[labels, 0] * rises + known + curves[labels, 1])
        errors, weights = hits - expected, expected * (1 - expected)
        gradients = np.column_stack([total(errors * rises), total(errors)]) - precisions * (curves - shared)
        mixed = total(weights * rises)
        curvatures = np.stack([total(weights * rises**2), mixed, mixed, total(weights)], axis=1).reshape(-1, 2, 2)
        steps = np.linalg.solve(curvatures + np.diag(precisions), gradients[:, :, None])[:, :, 0]
        curves += steps / np.maximum(np.abs(steps).max(axis=1, keepdims=True), 1)
    return curves


def fit_logistic(inputs: Doubles, hits: Doubles) -> Doubles:
    weights = np.zeros(inputs.shape[1])
    for _ in range(_MOST_STEPS):
        expected = sigmoid(inputs @ weights)
        curvature = (inputs.T * (expected * (1 - expected))) @ inputs + np.eye(len(weights))
        step = np.linalg.solve(curvature, inputs.T @ (hits - expected) - weights)
        weights += step
        if np.abs(step).max() < 0.01:
            break
    return weights


def _thresholds(probabilities: Array, hits: Doubles, labels: Longs, classes: int) -> Doubles:
    """For calibrated probabilities, F1 is highest at a threshold of half that F1 (Lipton et al. 2014).

    The pooled F1 serves the micro average and a label's own the macro average; the threshold lies between the two.
    """
    thresholds, sizes = np.full(classes, 0.35), np.bincount(labels, hits, classes)
    for _ in range(3):
        given = probabilities >= thresholds[labels]
        right, both = 2 * np.bincount(labels, hits * given, classes), np.bincount(labels, given, classes) + sizes
        pooled = (right.sum() + 1) / (both.sum() + 2)
        own = (right + 0.5 * pooled * _THRESHOLD_PRIOR) / (both + _THRESHOLD_PRIOR)
        thresholds = (pooled + own) / 4
    return thresholds


def merit(decision: Decision, scores: Floats, held: Truth) -> tuple[float, float]:
    """The task's usual score, and a smoothed form of it, which ranks close settings with less noise."""
    if held.task is Task.REGRESSION:
        explained = 1 - float(np.mean((scores[:, 0] - held.targets) ** 2) / (held.targets.var() or 1))
        return explained, explained
    logits = decision.logits(scores)
    if decision.thresholds is None:
        rows = np.arange(len(held))
        right = logits[rows, held.ids]
        logits[rows, held.ids] = -np.inf
        margins = right - logits.max(axis=1)
        return float((margins > 0).mean()), float(sigmoid(2 * margins).mean())
    truth, cuts = held.indicator(), np.log(decision.thresholds / (1 - decision.thresholds)).astype(np.float32)
    given, soft = decision.chosen(sigmoid(logits)), sigmoid(4 * (logits - cuts))
    right, both = 2 * (soft * truth).sum(axis=0), soft.sum(axis=0) + truth.sum(axis=0) + 1e-9
    smooth = 0.8 * right.sum() / both.sum() + 0.2 * (right / both).mean()
    return float(2 * (given & truth).sum() / max(given.sum() + truth.sum(), 1)), float(smooth)
