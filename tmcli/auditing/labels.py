"""Doubts about labels, from models that saw neither the document nor any copy of it."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from tmcli.arrays import Bools, Doubles, Floats, Longs, offsets_of
from tmcli.clustering.points import sample_of
from tmcli.errors import InputError
from tmcli.evaluation.scored import _joined
from tmcli.learners.calibration import calibrate
from tmcli.learners.decision import softmax
from tmcli.learners.fitting import Fitted, Plan
from tmcli.learners.trials import Material
from tmcli.parallel import SERIAL, Workers
from tmcli.truth import Task, Truth

FOLDS = 5
_MOST_ENTRIES, _MOST_SCORES = 20_000_000, 10_000_000
_MOST_CALIBRATING = 500_000
# Wrong labels call for a wide margin; a rough solution ranks documents as well as an exact one.
_CLASSIFIER = Plan("svm", {"c": 0.5, "tolerance": 0.1, "class_weight": "none"})
_REGRESSOR = Plan("ridge", {"c": 1.0, "tolerance": 0.05})
_SLOPES, _NOISES = np.geomspace(0.5, 40, 24), np.geomspace(1e-4, 0.4, 40)
_SOUND_LABELS = 10
_OUTLYING = 3.5
# With several labels a document: the share of single decisions that is taken to be wrong.
_LABEL_NOISE = 0.01


@dataclass(frozen=True)
class Doubts:
    # The documents that the models disagree with, the most doubtful first.
    rows: Longs
    # The probability that the label is wrong or, for a target, its distance from the prediction in deviations.
    scores: Doubles
    is_likely: Bools
    suggested: Truth
    # The number of documents that could be judged.
    checked: int


# From some documents' scores and truth to their doubt, and the models' own answers.
_Judge = Callable[[Floats, Truth], tuple[Doubles, Truth]]


def doubts_of(material: Material, workers: Workers) -> Doubts | None:
    """Of `material.train`, by `material.folds`. None if there is too little to learn from."""
    rows, truth = material.train, material.truth
    width = max(len(truth.classes), 1)
    batches = max(-(-int(material.entries[rows].sum()) // _MOST_ENTRIES), -(-len(rows) * width // _MOST_SCORES), 1)
    # The models learn from as many documents as fit in memory, and then judge them all.
    pool = rows[np.random.default_rng(material.seed).integers(batches, size=len(rows)) == 0]
    material = replace(material, train=pool)
    models = _Models(material, pool, workers)
    judged, scores = models.scores(pool)
    if len(judged) < 2 * FOLDS:
        return None
    judge = _judge_for(scores, truth.take(judged))
    if truth.task.is_single_label:
        # The surest mistakes have misled the first models; a second round does without them.
        wrong = judged[judge(scores, truth.take(judged))[0] > 0.5]
        if len(wrong):
            models = _Models(material, np.setdiff1d(pool, wrong, assume_unique=True), workers, models)
            judged, scores = models.scores(pool)
            judge = _judge_for(scores, truth.take(judged))

    pieces, checked = [], 0
    for batch in np.array_split(rows, min(batches, len(rows))):
        own, own_scores = (judged, scores) if batches == 1 else models.scores(batch)
        doubt, said = judge(own_scores, given := truth.take(own))
        differs = np.flatnonzero(
            doubt > 2 if truth.task is Task.REGRESSION else (said.indicator() != given.indicator()).any(axis=1)
        )
        pieces.append((own[differs], doubt[differs], said.take(differs)))
        checked += len(own)
    found, doubts = (np.concatenate([piece[field] for piece in pieces]) for field in (0, 1))  # type: ignore[misc]
    order = np.argsort(-doubts, kind="stable")
    suggested = _joined([piece[2] for piece in pieces]).take(order)
    bar = _OUTLYING if truth.task is Task.REGRESSION else 0.5
    return Doubts(found[order], doubts[order], doubts[order] > bar, suggested, checked)


class _Models:
    """One for each fold, fitted on the others. Where that fails, an `earlier` one stands in."""

    def __init__(self, material: Material, rows: Longs, workers: Workers, earlier: "_Models | None" = None) -> None:
        self._material, task = material, material.truth.task
        if len(rows):
            material.arranged(rows[:1])  # Loads the counts once, before threads ask for them.

        def fit(fold: int) -> tuple[Fitted, Longs] | None:
            before = earlier and earlier._fitted[fold]
            fitting = rows[material.folds[rows] != fold]
            classes = np.count_nonzero(material.truth.take(fitting).class_sizes())
            if len(fitting) < 2 or (task is not Task.REGRESSION and classes < 2):
                return before
            sample = material.sample(fitting)
            try:
                return sample.fit(_REGRESSOR if task is Task.REGRESSION else _CLASSIFIER, SERIAL), sample.seen
            except InputError:  # No feature is left in this fold.
                return before

        self._fitted: list[tuple[Fitted, Longs] | None] = workers.each(fit, range(FOLDS), "Checking labels")

    def scores(self, rows: Longs) -> tuple[Longs, Floats]:
        """Those of the documents that have features, and no label that their model lacks; and their scores."""
        material, truth = self._material, self._material.truth
        width = max(len(truth.classes), 1)
        judged, scores = [rows[:0]], [np.empty((0, width), np.float32)]
        for fold, model in enumerate(self._fitted):
            held = rows[(material.folds[rows] == fold) & (material.entries[rows] > 0)]
            if model is None or not len(held):
                continue
            (counts, held), (fitted, seen) = material.arranged(held), model
            own = fitted.scores(counts.whole())
            if truth.task is not Task.REGRESSION and len(seen) < width:
                is_judged = ~np.delete(truth.take(held).indicator(), seen, axis=1).any(axis=1)
                widened = np.repeat(np.minimum(own.min(axis=1, keepdims=True), -1), width, axis=1)
                widened[:, seen] = own
                held, own = held[is_judged], widened[is_judged]
            judged.append(held)
            scores.append(own)
        return np.concatenate(judged), np.concatenate(scores)


def _judge_for(scores: Floats, truth: Truth) -> _Judge:
    if truth.task is Task.REGRESSION:
        errors = np.abs(scores[:, 0] - truth.targets)
        deviation = 1.4826 * float(np.median(errors)) or float(errors.mean()) or 1.0
        return lambda own, given: (
            np.abs(own[:, 0] - given.targets) / deviation,
            replace(given, targets=own[:, 0].astype(float)),
        )
    some = sample_of(np.arange(len(scores)), _MOST_CALIBRATING // max(scores.shape[1], 20), 0)
    return (_exclusive if truth.task.is_single_label else _label_by_label)(scores[some], truth.take(some))


def _exclusive(scores: Floats, truth: Truth) -> _Judge:
    """The true class follows softmax(slope · scores), and with probability `noise` another is written down.

    Both numbers come from a grid, since the likelihood has a second peak where the slope is low and nothing is wrong.
    """
    rivals, unit = scores.shape[1] - 1, 1 / max(float(np.ptp(scores, axis=1).mean()), 1e-6)
    noises = _NOISES.astype(np.float32)[:, None]

    def merits(slope: float) -> Doubles:
        own = softmax(np.float32(slope) * scores)[np.arange(len(scores)), truth.ids]
        likelihoods = np.log((1 - noises) * own + noises / rivals * (1 - own)).sum(axis=1, dtype=float)
        # The prior that few labels are wrong keeps a model that knows little from blaming them.
        return likelihoods + _SOUND_LABELS * np.log1p(-_NOISES) - np.log(slope)  # type: ignore[no-any-return]

    table = np.array([merits(unit * slope) for slope in _SLOPES])
    best = np.unravel_index(table.argmax(), table.shape)
    slope, noise = unit * _SLOPES[best[0]], _NOISES[best[1]]

    def judge(own: Floats, given: Truth) -> tuple[Doubles, Truth]:
        of_given = softmax(slope * own.astype(float))[np.arange(len(own)), given.ids]
        wrong = noise / rivals * (1 - of_given)
        return wrong / (wrong + (1 - noise) * of_given), replace(given, ids=own.argmax(axis=1).astype(np.int32))

    return judge


def _label_by_label(scores: Floats, truth: Truth) -> _Judge:
    """A document is as doubtful as the label that it most surely lacks, or should not have."""
    with_every_class = replace(truth, ids=np.append(truth.ids, np.arange(len(truth.classes), dtype=np.int32)))
    decision = calibrate(scores, truth, with_every_class, False)

    def judge(own: Floats, given: Truth) -> tuple[Doubles, Truth]:
        probabilities, has = decision.probabilities(own).astype(float), given.indicator()
        against = np.where(has, 1 - probabilities, probabilities)
        wrong = _LABEL_NOISE * against / (_LABEL_NOISE * against + (1 - _LABEL_NOISE) * (1 - against))
        # Only a label that the model is sure about changes.
        chosen = has ^ (against >= np.maximum(np.minimum(against.max(axis=1, keepdims=True), 0.9), 0.5))
        said = replace(given, offsets=offsets_of(chosen.sum(axis=1)), ids=np.nonzero(chosen)[1].astype(np.int32))
        return wrong.max(axis=1), said

    return judge
