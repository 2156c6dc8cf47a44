"""From out-of-fold scores to the doubt that a label deserves.

Scores come as *views*: a table of the linear model's and, for exclusive classes, one of likeness to each class's mean.
"""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from tmcli.arrays import Array, Bools, Doubles, Floats, offsets_of
from tmcli.clustering.points import sample_of
from tmcli.learners.calibration import calibrate
from tmcli.learners.decision import softmax
from tmcli.truth import Task, Truth

_MOST_CALIBRATING = 300_000
_SLOPES, _NOISES = np.geomspace(1, 32, 11), np.geomspace(1e-4, 0.4, 40)
# The prior that few labels are wrong keeps a model that knows little from blaming them.
_SOUND_LABELS = 10
_MOST_STEPS = 12
_TIE = 4.0
# With several labels a document: the share of single decisions that is taken to be wrong.
_LABEL_NOISE = 0.01

# From some documents' views and truth to their doubt, and the models' own answers.
Judge = Callable[[Floats, Truth], tuple[Doubles, Truth]]


def judge_for(views: Floats, truth: Truth) -> Judge:
    if truth.task is Task.REGRESSION:
        errors = np.abs(views[0, :, 0] - truth.targets)
        deviation = 1.4826 * float(np.median(errors)) or float(errors.mean()) or 1.0
        return lambda own, given: (
            np.abs(own[0, :, 0] - given.targets) / deviation,
            replace(given, targets=own[0, :, 0].astype(float)),
        )
    some = sample_of(np.arange(len(truth)), _MOST_CALIBRATING // max(views.shape[2], 20), 0)
    if truth.task.is_single_label:
        return _exclusive(views[:, some], truth.take(some))
    return _label_by_label(views[0, some], truth.take(some))


def is_contradicted(views: Floats, truth: Truth) -> Bools:
    """Whether another class leads a document's own by a whole margin."""
    return views[0].max(axis=1) - views[0, np.arange(len(truth)), truth.ids] > 1  # type: ignore[no-any-return]


def _exclusive(views: Floats, truth: Truth) -> Judge:
    """The true class follows a softmax of the evidence, and with probability `noise` another is written down."""
    rivals, rows, median = views.shape[2] - 1, np.arange(len(truth)), float(np.median(views[0]))
    floor = 0.05 * float(np.maximum(views[1], 0).mean()) + 1e-9

    def evidence_in(own: Floats) -> Floats:
        # A class that scores like most is ruled out more firmly than its distance from the best one says.
        bent = -np.exp(-2 * np.maximum(own[0] - np.float32(median), -0.5))
        return np.stack([own[0], bent, np.log(np.maximum(own[1], 0) + np.float32(floor))])

    # A habit of confusing two classes is partly learned, and would pass for ambiguity; so there is a least noise.
    noises = np.maximum(_NOISES, min(is_contradicted(views, truth).mean(), _NOISES[-1]))

    def wrongness(of_given: Array, noise: float) -> Doubles:
        wrong = noise / rivals * (1 - of_given.astype(float))
        return wrong / (wrong + (1 - noise) * of_given)  # type: ignore[no-any-return]

    def merits(of_given: Array) -> Doubles:
        """The likelihood at each level of noise."""
        written = np.outer(1 - noises, of_given) + np.outer(noises / rivals, 1 - of_given)
        return np.log(written).sum(axis=1) + _SOUND_LABELS * np.log1p(-noises)  # type: ignore[no-any-return]

    evidence = evidence_in(views)
    units = 1 / np.maximum(np.ptp(evidence, axis=2).mean(axis=1, dtype=float), 1e-6)
    # The likelihood has a second peak where the slope is low and nothing is wrong, so Newton's method needs a start.
    starts = [merits(softmax(np.float32(slope * units[0]) * views[0])[rows, truth.ids]).max() for slope in _SLOPES]
    # Where all documents are equally clear the two peaks tie; the steeper one says that clear mistakes are mistakes.
    weights = start = np.array([_SLOPES[np.greater(starts, max(starts) - _TIE)].max() * units[0], 0, 0])
    precisions = np.diag([0.02, 0.2, 0.2] / units**2)
    for _ in range(_MOST_STEPS):
        probabilities = softmax(np.tensordot(weights.astype(np.float32), evidence, 1))
        noise = float(noises[merits(of_given := probabilities[rows, truth.ids]).argmax()])
        right = 1 - wrongness(of_given, noise)
        centred = evidence - (evidence * probabilities).sum(axis=2, keepdims=True)
        gradient = centred[:, rows, truth.ids] @ (right * (1 - noise / rivals / (1 - noise)))
        gradient -= precisions @ (weights - start)
        weighed = centred * (probabilities * right.astype(np.float32)[:, None])
        step = np.linalg.solve(weighed.reshape(3, -1) @ centred.reshape(3, -1).T + precisions, gradient)
        weights = weights + step / max(np.abs(step / units).max() / 3, 1)
        if np.abs(step / units).max() < 0.05:
            break

    def judge(own: Floats, given: Truth) -> tuple[Doubles, Truth]:
        logits = np.tensordot(weights, evidence_in(own), 1)
        of_given = softmax(logits)[np.arange(len(given)), given.ids]
        return wrongness(of_given, noise), replace(given, ids=logits.argmax(axis=1).astype(np.int32))

    return judge


def _label_by_label(scores: Floats, truth: Truth) -> Judge:
    """A document is as doubtful as the label that it most surely lacks, or should not have."""
    with_every_class = replace(truth, ids=np.append(truth.ids, np.arange(len(truth.classes), dtype=np.int32)))
    decision = calibrate(scores, truth, with_every_class, False)

    def judge(views: Floats, given: Truth) -> tuple[Doubles, Truth]:
        probabilities, has = decision.probabilities(views[0]).astype(float), given.indicator()
        against = np.where(has, 1 - probabilities, probabilities)
        wrong = _LABEL_NOISE * against / (_LABEL_NOISE * against + (1 - _LABEL_NOISE) * (1 - against))
        # Only a label that the model is sure about changes.
        chosen = has ^ (against >= np.maximum(np.minimum(against.max(axis=1, keepdims=True), 0.9), 0.5))
        said = replace(given, offsets=offsets_of(chosen.sum(axis=1)), ids=np.nonzero(chosen)[1].astype(np.int32))
        return wrong.max(axis=1), said

    return judge
