"""Tries plans on documents that they were not fitted on. No test document ever comes here."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import field
from functools import cached_property
from typing import Any

import numpy as np

from tmcli import piles
from tmcli.arrays import Array, Floats, Longs
from tmcli.checkpoints import NO_CHECKPOINTS, Checkpoints
from tmcli.errors import InputError
from tmcli.features.fitting import Layout
from tmcli.frozen import frozen
from tmcli.lanes import LANES
from tmcli.learners.calibration import calibrate, merit
from tmcli.learners.decision import Decision
from tmcli.learners.fitting import Fitted, Plan, Sample
from tmcli.parallel import SERIAL, Workers
from tmcli.parameters import Settings
from tmcli.piles import Piles, fits_one_pile
from tmcli.sparse import Csr
from tmcli.truth import Task, Truth

# Folds are used until about this many documents have been held out, unless one is costly already.
ENOUGH_TO_CHOOSE, ENOUGH_TO_CALIBRATE, _COSTLY_FOLD = 1500, 500, 15_000_000
_FEWEST_VALIDATION = 200
# Where the SVM may stop: for a model that predicts as well as the optimum, and for a trial.
AMPLE_TOLERANCE, _TRIAL_TOLERANCE = 0.1, 1.0
_MOST_HELD, _MOST_HELD_SCORES = 20_000, 20_000_000
# Of a train part that does not fit in memory, trials are fitted on as much as fills this share of a pile.
_SAMPLED_SHARE = 0.4
# The share of such a train part that is held out, for good.
_MOST_SPARED = 0.03


@frozen
class Material:
    """A corpus's raw counts, and the documents in it that may be learned from."""

    # From document numbers, which ascend unless the documents fit in one pile.
    counts: Callable[[Longs], Piles]
    layout: Layout
    # The fields of a `Weighting` that featurize fixed.
    fixed: Settings
    # For every document of the corpus: its truth, its number of entries, and its fold or -1.
    truth: Truth
    entries: Array
    folds: Array
    train: Longs
    validation: Longs
    seed: int
    # The documents outside test and validation that have no label.
    unlabelled: Longs = field(default_factory=lambda: np.empty(0, np.int64))
    blocks: Callable[[], Mapping[str, object]] = dict
    checkpoints: Checkpoints = NO_CHECKPOINTS

    def checkpoints_for(self, *rows: Longs) -> Checkpoints:
        """For work on these documents. A subclass may fit them in another way."""
        return self.checkpoints.named(type(self).__name__, *rows)

    def final_fit(self, rows: Longs, plan: Plan, workers: Workers) -> Fitted:
        return self.sample(rows).fit(plan, workers, compact=True, checkpoints=self.checkpoints_for(rows))

    def sample(self, rows: Longs) -> Sample:
        counts, rows = self.arranged(rows)
        return Sample(counts, self.truth.take(rows), self.layout, self.fixed, self.seed)

    def arranged(self, rows: Longs) -> tuple[Piles, Longs]:
        """The counts of some documents, and the documents in the order of its rows."""
        if self.in_memory is None or (self.in_memory[1][rows] < 0).any():
            return self.counts(rows), rows
        matrix, places = self.in_memory
        rows = rows[np.argsort(places[rows])]
        return Piles.of(matrix.take(places[rows])), rows

    @cached_property
    def in_memory(self) -> tuple[Csr, Longs] | None:
        """The train part if it fits, and each document's row. Fold 0 comes last, so holding it out copies nothing."""
        if not fits_one_pile(int(self.entries[self.train].sum())):
            return None
        rows = self.train[np.argsort(self.folds[self.train] == 0, kind="stable")]
        places = np.full(len(self.entries), -1)
        places[rows] = np.arange(len(rows))
        return self.counts(rows).whole(), places


@frozen
class Trial:
    plan: Plan
    decision: Decision
    # Accuracy, micro-F1 or R², and the smoothed form that plans are ranked by.
    score: float
    merit: float


def _hastened(plan: Plan) -> Plan:
    """The last sweeps of coordinate descent change no ranking of plans, and no calibration. One may ask for them."""
    is_open = plan.learner in ("svm", "nbsvm") and plan.settings.get("tolerance", 1) >= AMPLE_TOLERANCE
    return plan.changed({"tolerance": _TRIAL_TOLERANCE}) if is_open else plan


class Trials:
    """On the validation part where there is one of some size, and otherwise on folds of train."""

    def __init__(
        self, material: Material, workers: Workers, share: float = 1.0, enough: int = ENOUGH_TO_CHOOSE
    ) -> None:
        """`share` is how much of the training documents to fit on, and `enough` how many to hold out."""
        self._material, self._workers = material, workers
        self._seen = np.flatnonzero(material.truth.take(material.train).class_sizes())
        self._training = material.truth.take(material.train).without_unseen_classes()
        self.on_validation = len(material.validation) >= min(_FEWEST_VALIDATION, max(len(material.train) // 10, 1))
        parts = list(self._parts(share, enough))
        self._samples = [material.sample(fitting) for fitting, _ in parts]
        self._checkpoints = [material.checkpoints_for(*part) for part in parts]
        held = [material.arranged(rows) for _, rows in parts]
        self._held = [counts.whole() for counts, _ in held]
        rows = np.concatenate([np.empty(0, np.int64), *(rows for _, rows in held)])
        self.rows, self.truth = rows, material.truth.take(rows).among(self._training)
        # The matrix entries that one sweep of one trial visits.
        self.work = sum(int(material.entries[fitting].sum()) for fitting, _ in parts)
        self.cost = self._cost_of(self.work)

    def __len__(self) -> int:
        """The number of held-out documents; where it is 0, no plan can be tried."""
        return len(self.truth)

    def run(self, plans: Sequence[Plan], workers: Workers | None = None) -> list[Trial]:
        """A plan that leaves no feature in some fold gets the lowest merit."""
        workers = workers or self._workers
        tasks = [(plan, fold) for plan in plans for fold in range(len(self._samples))]
        # Many classes keep the cores busy too, and hold only one matrix at a time.
        by_class = len(tasks) == 1 or (len(self._seen) > LANES and self.work > 3_000_000)
        doing = "Trying on held-out documents"
        if by_class and not workers.cluster:
            scores = SERIAL.map(lambda task: self._scores(task, workers), tasks, doing)
        else:
            scores = workers.spread(self._scores, tasks, doing)
        trials = [self._judged(plan, [next(scores) for _ in self._samples]) for plan in plans]
        next(scores, None)
        return trials

    def __getstate__(self) -> dict[str, Any]:
        """A worker on a cluster needs only the samples."""
        return {**vars(self), "_material": None, "_training": None}

    def judge(self, plan: Plan, fitted: Fitted) -> Trial:
        """A model of all the classes that was fitted elsewhere, without `rows`."""
        return self._judged(plan, [fitted.scores(counts) for counts in self._held])

    def release(self) -> None:
        """Let go of the documents to fit on. Only `judge` works afterwards."""
        self._samples = []

    def _judged(self, plan: Plan, by_fold: list[Floats | None]) -> Trial:
        plain = Decision.plain(self._training.task, max(len(self._seen), 1))
        found = [scores for scores in by_fold if scores is not None]
        if not found or len(found) < len(by_fold):
            return Trial(plan, plain, np.nan, -np.inf)
        scores, calibration = np.concatenate(found), plan.completed()["calibration"]
        decision = (
            plain if calibration == "none" else calibrate(scores, self.truth, self._training, calibration == "shift")
        )
        return Trial(plan, decision, *merit(decision, scores, self.truth))

    def _scores(self, task: tuple[Plan, int], workers: Workers = SERIAL) -> Floats | None:
        plan, fold = task
        return self._checkpoints[fold].named(plan).once(lambda: self._fit_and_score(plan, fold, workers))

    def _fit_and_score(self, plan: Plan, fold: int, workers: Workers) -> Floats | None:
        sample = self._samples[fold]
        try:
            scores = sample.fit(_hastened(plan), workers).scores(self._held[fold])
        except InputError:  # If the plan is at fault and not the fold, fitting on all of train will say so.
            return None
        if len(sample.seen) == len(self._seen):
            return scores
        widened = np.repeat(scores.min(axis=1, keepdims=True), len(self._seen), axis=1)
        widened[:, np.searchsorted(self._seen, sample.seen)] = scores
        return widened

    def _cost_of(self, entries: int) -> float:
        """Of fitting on so many entries, in proportion to its time."""
        classes = len(self._seen)
        return entries * (2 if classes <= 2 else 1 + 1.5 * -(-classes // LANES))

    def _parts(self, share: float, enough: int) -> Iterator[tuple[Longs, Longs]]:
        material, held_so_far = self._material, 0
        is_cheap = material.in_memory and self._cost_of(int(material.entries[material.train].sum())) < _COSTLY_FOLD
        enough = enough if is_cheap else 1
        train, folds = material.train, material.folds[material.train]
        if self.on_validation:
            pairs = [(train, material.validation)]
        else:
            pairs = [(train[folds != fold], train[folds == fold]) for fold in np.unique(folds).tolist()]
        for fitting, held in pairs:
            fitting = self._thinned(fitting, share)
            held = self._thinned(held, min(_MOST_HELD, _MOST_HELD_SCORES / max(len(self._seen), 1)) / len(held))
            if not (material.in_memory or self.on_validation):
                held = self._thinned(held, _MOST_SPARED * len(train) / max(len(held), 1), 1)
            truth = material.truth.take(fitting)
            if truth.task.is_single_label:
                held = held[truth.class_sizes()[material.truth.take(held).ids] > 0]
            is_learnable = len(fitting) > 1 and (
                truth.task is Task.REGRESSION or np.count_nonzero(truth.class_sizes()) > 1
            )
            if is_learnable and len(held) and held_so_far < enough:
                held_so_far += len(held)
                yield fitting, held

    def _thinned(self, rows: Longs, share: float, draw: int = 0) -> Longs:
        """At most this share of the rows, and no more than fit in one pile."""
        if not fits_one_pile(entries := int(self._material.entries[rows].sum())):
            share = min(share, _SAMPLED_SHARE * piles.PILE_ENTRIES / entries)
        return rows if share >= 1 else rows[np.random.default_rng(self._material.seed + draw).random(len(rows)) < share]
