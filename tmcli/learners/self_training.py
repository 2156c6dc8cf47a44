"""Self-training: a model labels the unlabelled documents that it is surest of, and is fitted again with them."""

from dataclasses import fields, replace

import numpy as np

from tmcli.arrays import Bools, Floats, Longs, offsets_of, owners
from tmcli.checkpoints import NO_CHECKPOINTS, Checkpoints
from tmcli.errors import InputError
from tmcli.frozen import frozen
from tmcli.learners.fitting import Fitted, Plan, Sample
from tmcli.learners.training import Trained, train
from tmcli.learners.trials import Material
from tmcli.parallel import Workers
from tmcli.truth import Task, Truth

# The share of the unlabelled documents that is labelled in each round.
_SHARES = (0.2, 0.4, 0.6, 0.8)
# Beyond this many scores, the unlabelled documents are sampled.
_MOST_SCORES = 20_000_000


def check(material: Material) -> None:
    if material.truth.task is Task.REGRESSION:
        raise InputError("--self-train is for classes; a regression has no documents that it is sure of")
    if not len(material.unlabelled):
        raise InputError(
            "--self-train needs documents with no label outside test, and the corpus has none; add some with"
            " `tmcli ingest --append FILE`"
        )


def self_train(material: Material, plan: Plan, workers: Workers) -> Trained:
    """Each held-out fold is self-trained afresh, so that no guessed label rests on a document that it is scored on."""
    return train(_SelfTraining(**{f.name: getattr(material, f.name) for f in fields(material)}), plan, workers)


@frozen
class _SelfTraining(Material):
    def sample(self, rows: Longs) -> Sample:
        return _Pupil(self, rows)


class _Pupil(Sample):
    def __init__(self, material: Material, rows: Longs) -> None:
        labelled = Material.sample(material, rows)
        super().__init__(labelled.counts, labelled.truth, labelled.layout, labelled.fixed, labelled.seed)
        self.seen, self._material, self._rows = labelled.seen, material, rows

    def fit(
        self, plan: Plan, workers: Workers, *, compact: bool = False, checkpoints: Checkpoints = NO_CHECKPOINTS
    ) -> Fitted:
        material, fitted = self._material, super().fit(plan, workers, compact=compact)
        most = _MOST_SCORES // max(len(self.seen), 20)
        pool = np.sort(np.random.default_rng(self.seed).permutation(material.unlabelled)[:most])
        counts, scores = material.counts(pool), np.empty((len(pool), len(self.seen)), np.float32)
        for share in _SHARES:
            for matrix, places in counts:
                scores[places] = fitted.scores(matrix)
            guess = _surest if self.truth.task.is_single_label else _surest_label_sets
            documents, guessed, labels = guess(scores, self.truth, share, material.entries[pool] > 0)
            truth = _with_labels(material.truth, pool[guessed], self.seen[labels])
            rows = np.union1d(self._rows, pool[documents])
            sample = Sample(material.counts(rows), truth.take(rows), self.layout, self.fixed, self.seed)
            fitted = sample.fit(plan, workers, compact=compact, checkpoints=checkpoints.named(share))
        return fitted


def _surest(scores: Floats, labelled: Truth, share: float, has_evidence: Bools) -> tuple[Longs, Longs, Longs]:
    """The documents to add, and pairs of a document and a label.

    Each class gets its share among the labelled documents, or the largest would feed on its own success.
    """
    guesses, best = scores.argmax(axis=1), np.partition(scores, -2, axis=1)
    order = np.lexsort((best[:, -2] - best[:, -1], guesses))
    order = order[has_evidence[order]]
    ranks = np.arange(len(order)) - np.searchsorted(guesses[order], guesses[order])
    documents = order[ranks < (share * len(scores) * labelled.class_sizes() / len(labelled))[guesses[order]]]
    return documents, documents, guesses[documents]


def _surest_label_sets(
    scores: Floats, labelled: Truth, share: float, has_evidence: Bools
) -> tuple[Longs, Longs, Longs]:
    """Each label is given at its rate among the labelled documents; those furthest from any cut are added."""
    rates = labelled.class_sizes() / len(labelled)
    leads = scores - [np.quantile(column, 1 - rate) for column, rate in zip(scores.T, rates, strict=True)]
    order = np.argsort(-np.abs(leads).min(axis=1), kind="stable")
    documents = order[has_evidence[order]][: round(share * len(scores))]
    places, labels = np.nonzero(leads[documents] > 0)
    return documents, documents[places], labels


def _with_labels(truth: Truth, documents: Longs, labels: Longs) -> Truth:
    rows, ids = np.concatenate([owners(truth.offsets), documents]), np.concatenate([truth.ids, labels])
    offsets = offsets_of(np.bincount(rows, minlength=len(truth)))
    return replace(truth, offsets=offsets, ids=ids[np.argsort(rows, kind="stable")].astype(np.int32))
