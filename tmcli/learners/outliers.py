"""One-class learning: a model of ordinary documents, and a threshold below which a new one is an outlier."""

from contextlib import suppress
from dataclasses import replace

import numpy as np

from tmcli import feedback
from tmcli.arrays import Floats, Longs
from tmcli.errors import InputError, unknown
from tmcli.features.registry import parse_type
from tmcli.learners.decision import Decision
from tmcli.learners.fitting import Fitted, Plan
from tmcli.learners.registry import OUTLIER
from tmcli.learners.shapes.exemplars import Resemblance
from tmcli.learners.training import Trained
from tmcli.learners.trials import Material
from tmcli.parallel import Workers
from tmcli.phrasing import counted
from tmcli.truth import Task, Truth

ORDINARY = "normal"
_ENOUGH_HELD = 1500
# The log-odds that one standard deviation of held-out scores is worth.
_SHARPNESS = 3.0


def train_one_class(material: Material, plan: Plan, workers: Workers) -> tuple[Trained, int]:
    """The model, and the number of documents that it learned from."""
    settings = plan.completed()
    material, other = _ordinary(material, settings["class"])
    if all(parse_type(spec)[0] == "hashing" for spec in material.layout.specs):
        # Buckets that no ordinary document fills are kept, so that strange words lower every cosine.
        material = replace(material, fixed={**material.fixed, "min_df": 0})
    rows = material.train
    if len(rows) < 2:
        raise InputError(f"the train part has {counted(len(rows), 'document')} to learn from, and needs at least two")
    sample = material.sample(rows)
    fitted = sample.fit(plan, workers, compact=True)
    held_out = _held_out_scores(material, plan, workers)
    if not len(held_out):
        feedback.note("there are too few documents to hold some out, so the threshold will flag too many new ones")
    scores = held_out if len(held_out) else _best_scores(fitted, material, rows)
    # Above zero, so that a document with no known feature is an outlier.
    threshold = max(float(np.quantile(scores, settings["outliers"], method="lower")), 1e-6)

    shape, classes = fitted.shape, [*sample.truth.classes, other]
    assert isinstance(shape, Resemblance)
    task = Task.BINARY if len(classes) == 2 else Task.MULTI_CLASS
    fitted = replace(fitted, shape=replace(shape, threshold=threshold), task=task)
    slopes = np.full(len(classes), _SHARPNESS / (float(scores.std()) or 1))
    decision = Decision(task, slopes, np.zeros(len(classes)))
    return Trained(plan, fitted, decision, classes, [], len(held_out), False), len(rows)


def _ordinary(material: Material, name: str | None) -> tuple[Material, str]:
    """With only the documents to learn from; and what to call the rest."""
    truth, rows = material.truth, material.train
    if truth.task is Task.UNLABELLED:
        truth, rows = Truth.of_classes([name or ORDINARY], np.zeros(len(truth), np.int32)), material.unlabelled
    elif name is not None:
        if name not in truth.classes:
            raise unknown("class", name, truth.classes)
        rows = rows[truth.take(rows).ids == truth.classes.index(name)]
    others = [other for other in truth.classes if other != name]
    if name is None and OUTLIER in others:
        raise InputError(f"the corpus has a class called {OUTLIER!r}; name the ordinary one with --set class=NAME")
    return replace(material, truth=truth, train=rows), others[0] if name and len(others) == 1 else OUTLIER


def _held_out_scores(material: Material, plan: Plan, workers: Workers) -> Floats:
    """A model finds its own documents more ordinary than any new one."""
    rows, scores = material.train, np.empty(0, np.float32)
    folds = material.folds[rows]
    for fold in np.unique(folds).tolist():
        if len(scores) < _ENOUGH_HELD and np.count_nonzero(folds != fold) > 1:
            with suppress(InputError):  # The fold leaves no feature.
                fitted = material.sample(rows[folds != fold]).fit(plan, workers)
                scores = np.append(scores, _best_scores(fitted, material, rows[folds == fold]))
    return scores


def _best_scores(fitted: Fitted, material: Material, rows: Longs) -> Floats:
    return np.concatenate([fitted.scores(counts).max(axis=1) for counts, _ in material.counts(rows)])
