"""Doubts about labels, from models that saw neither the document nor any copy of it."""

from dataclasses import replace

import numpy as np

from tmcli.arrays import Bools, Doubles, Floats, Longs, owners
from tmcli.auditing.noise import is_contradicted, judge_for
from tmcli.errors import InputError
from tmcli.evaluation.scored import joined_truths
from tmcli.frozen import frozen
from tmcli.learners.fitting import BLOCK_WEIGHT_PREFIX, Fitted, Plan, Sample
from tmcli.learners.trials import Material
from tmcli.parallel import SERIAL, Workers
from tmcli.sparse import Csr
from tmcli.truth import Task, Truth

FOLDS = 5
_MOST_ENTRIES, _MOST_SCORES = 20_000_000, 5_000_000
# Wrong labels call for a wide margin; a rough solution ranks documents as well as an exact one.
_CLASSIFIER = Plan("svm", {"c": 0.5, "tolerance": 0.25, "emphasis": 0.0, "pairs": 0.4, "class_weight": "none"})
_REGRESSOR = Plan("ridge", {"c": 1.0, "tolerance": 0.05})
_LEAD_WEIGHT = 0.2
_MANY_CLASSES = 32
_OUTLYING = 3.5


@frozen
class Doubts:
    # The documents that the models disagree with, the most doubtful first.
    rows: Longs
    # The probability that the label is wrong or, for a target, its distance from the prediction in deviations.
    scores: Doubles
    is_likely: Bools
    suggested: Truth
    # The number of documents that could be judged.
    checked: int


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
    judge = judge_for(scores, truth.take(judged))
    if _has_two_rounds(truth):
        # The surest mistakes have misled the first models; a second round does without them.
        given = truth.take(judged)
        wrong = judged[(judge(scores, given)[0] > 0.5) | is_contradicted(scores, given)]
        if len(wrong) or _has_rough_round(material):
            models = _Models(material, np.setdiff1d(pool, wrong, assume_unique=True), workers, models)
            judged, scores = models.scores(pool)
            judge = judge_for(scores, truth.take(judged))

    pieces, checked = [], 0
    for batch in np.array_split(rows, min(batches, len(rows))):
        own, own_scores = (judged, scores) if batches == 1 else models.scores(batch)
        doubt, said = judge(own_scores, given := truth.take(own))
        differs = np.flatnonzero(
            doubt > 2 if truth.task is Task.REGRESSION else (said.indicator() != given.indicator()).any(axis=1)
        )
        pieces.append((own[differs], doubt[differs], said.take(differs)))
        checked += len(own)
    found, doubts = (np.concatenate([piece[field] for piece in pieces]) for field in (0, 1))
    order = np.argsort(-doubts, kind="stable")
    suggested = joined_truths([piece[2] for piece in pieces]).take(order)
    bar = _OUTLYING if truth.task is Task.REGRESSION else 0.5
    return Doubts(found[order], doubts[order], doubts[order] > bar, suggested, checked)


def _has_two_rounds(truth: Truth) -> bool:
    """Among many classes, mistakes are spread too thinly to mislead much, and a round costs most."""
    return truth.task.is_single_label and len(truth.classes) <= _MANY_CLASSES


def _spelling_blocks(material: Material) -> list[str]:
    return [spec for spec in material.layout.specs if spec.startswith("chars")]


def _has_rough_round(material: Material) -> bool:
    """Character n-grams are most of the work, and words alone show which documents to leave out."""
    has_words = any(spec.startswith("words") for spec in material.layout.specs)
    return _has_two_rounds(material.truth) and has_words and bool(_spelling_blocks(material))


@frozen
class _Model:
    fitted: Fitted
    # The classes that it was fitted on.
    seen: Longs
    # A row for each term, and a column of unit length for each of those classes.
    means: Csr | None

    def views(self, counts: Csr) -> Floats:
        scores = self.fitted.scores(counts)
        if self.means is None:
            return scores[None]
        return np.stack([scores, self.fitted.recipe.transform(counts).dot_sparse(self.means)])


def _class_means(sample: Sample, fitted: Fitted) -> Csr:
    """By the root of the number of a class's documents that hold a term, which lets its rarer terms count."""
    table = sample.fitter.class_frequencies
    weighed = np.sqrt(table.data) * fitted.recipe.scales[table.indices]
    classes = owners(table.indptr)
    lengths = np.sqrt(np.bincount(classes, weighed**2, len(table))) + 1e-9
    return table.with_data((weighed / lengths[classes]).astype(np.float32)).transposed()


class _Models:
    """One for each fold, fitted on the others. Where that fails, an `earlier` one stands in."""

    def __init__(self, material: Material, rows: Longs, workers: Workers, earlier: "_Models | None" = None) -> None:
        self._material, self._workers, task = material, workers, material.truth.task
        leads = {BLOCK_WEIGHT_PREFIX + spec: _LEAD_WEIGHT for spec in material.layout.specs if spec.startswith("lead")}
        plan = (_REGRESSOR if task is Task.REGRESSION else _CLASSIFIER).changed(leads)
        if earlier is None and _has_rough_round(material):
            plan = plan.changed({BLOCK_WEIGHT_PREFIX + spec: 0.0 for spec in _spelling_blocks(material)})
        if len(rows):
            material.arranged(rows[:1])  # Loads the counts once, before threads ask for them.

        def fit(fold: int) -> _Model | None:
            before = earlier._fitted[fold] if earlier else None
            fitting = rows[material.folds[rows] != fold]
            classes = np.count_nonzero(material.truth.take(fitting).class_sizes())
            if len(fitting) < 2 or (task is not Task.REGRESSION and classes < 2):
                return before
            sample = material.sample(fitting)
            try:
                fitted = sample.fit(plan, SERIAL)
            except InputError:  # No feature is left in this fold.
                return before
            return _Model(fitted, sample.seen, _class_means(sample, fitted) if task.is_single_label else None)

        self._fitted: list[_Model | None] = workers.each(fit, range(FOLDS), "Checking labels")

    def scores(self, rows: Longs) -> tuple[Longs, Floats]:
        """Those of the documents that have features, and no label that their model lacks; and their scores."""
        material, truth = self._material, self._material.truth
        width = max(len(truth.classes), 1)

        def score(fold: int) -> tuple[Longs, Floats]:
            held, model = rows[(material.folds[rows] == fold) & (material.entries[rows] > 0)], self._fitted[fold]
            if model is None or not len(held):
                return rows[:0], np.empty((1 + truth.task.is_single_label, 0, width), np.float32)
            counts, held = material.arranged(held)
            own = model.views(counts.whole())
            if truth.task is Task.REGRESSION or len(model.seen) == width:
                return held, own
            is_judged = ~np.delete(truth.take(held).indicator(), model.seen, axis=1).any(axis=1)
            widened = np.repeat(np.minimum(own.min(axis=2, keepdims=True), -1), width, axis=2)
            widened[:, :, model.seen] = own
            return held[is_judged], widened[:, is_judged]

        judged, scores = zip(*self._workers.each(score, range(FOLDS)), strict=True)
        return np.concatenate(judged), np.concatenate(scores, axis=1)
