"""What a model said of some documents, beside their truth: all that any metric is computed from."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np

from tmcli.arrays import Array, Bools, Doubles, Floats, Ints, Longs, offsets_of, owners
from tmcli.evaluation.names import label_key
from tmcli.frozen import frozen
from tmcli.predictions import Predictions
from tmcli.truth import Task, Truth

# Past this many, the probabilities of every class are kept for only a sample of the documents.
MOST_PROBABILITIES = 16_000_000
LEAST_PROBABILITY = float(np.finfo(np.float32).eps)
DOCUMENT_ARRAYS = ("fingerprints", "has_evidence", "likeliest", "confidence", "losses")


@frozen
class Scored:
    """Every array but the last two has an item for each document."""

    truth: Truth
    # The labels that the model gave, in the classes of `truth`; or its numbers, as targets.
    said: Truth
    fingerprints: Array
    has_evidence: Bools
    # The class with the highest probability, and that probability.
    likeliest: Ints
    confidence: Floats
    # Minus the logarithm of the probability given to the truth.
    losses: Floats
    # The documents, ascending, that have a row in `probabilities`: all, unless there are very many.
    ranked: Longs
    probabilities: Floats

    @classmethod
    def of(cls, predictions: Predictions, truth: Truth, fingerprints: Array) -> "Scored":
        """The classes of `truth` must include the model's; one that the model lacks has probability 0."""
        count, evidence = len(truth), predictions.has_evidence
        if truth.task is Task.REGRESSION:
            said, blank = replace(truth, targets=predictions.outputs[:, 0].astype(float)), np.zeros(count, np.float32)
            nothing = np.empty((0, 0), np.float32)
            return cls(truth, said, fingerprints, evidence, blank.astype(np.int32), blank, blank, np.arange(0), nothing)
        probabilities = predictions.outputs.astype(np.float32, copy=False)
        columns = np.arange(len(truth.classes), dtype=np.int32)
        if predictions.classes != truth.classes:
            columns = numbers_among(predictions.classes, truth.classes)
            probabilities = np.zeros((count, len(truth.classes)), np.float32)
            probabilities[:, columns] = predictions.outputs
        documents, given = np.divmod(np.flatnonzero(predictions.chosen), len(columns))
        said = replace(truth, offsets=offsets_of(np.bincount(documents, minlength=count)), ids=columns[given])
        rows, likeliest = np.arange(count), probabilities.argmax(axis=1).astype(np.int32)
        confidence, losses = probabilities[rows, likeliest], log_losses(probabilities, truth)
        return cls(truth, said, fingerprints, evidence, likeliest, confidence, losses, rows, probabilities)

    @classmethod
    def gathered(cls, pieces: Iterable["Scored"], most: int = MOST_PROBABILITIES) -> "Scored":
        gatherer = Gatherer(most)
        for piece in pieces:
            gatherer.add(piece)
        return gatherer.whole()

    def __len__(self) -> int:
        return len(self.truth)

    @property
    def task(self) -> Task:
        return self.truth.task

    @property
    def classes(self) -> list[str]:
        return self.truth.classes

    def take(self, rows: Array) -> "Scored":
        places = self._places[rows]
        return Scored(
            self.truth.take(rows),
            self.said.take(rows),
            **{name: getattr(self, name)[rows] for name in DOCUMENT_ARRAYS},
            ranked=np.flatnonzero(places >= 0),
            probabilities=self.probabilities[places[places >= 0]],
        )

    def is_true(self, documents: Array, labels: Array) -> Bools:
        """For each pair, whether the document has the label."""
        if len(self.truth.ids) == len(self) and self.task.is_single_label:
            return self.truth.ids[documents] == labels  # type: ignore[no-any-return]
        width = len(self.classes)
        return is_among(documents * width + labels, np.sort(owners(self.truth.offsets) * width + self.truth.ids))

    @cached_property
    def hits(self) -> Bools:
        """For each label that was given, whether it is true."""
        return self.is_true(owners(self.said.offsets), self.said.ids)

    @cached_property
    def errors(self) -> Doubles:
        """For each document, the number of labels wrongly given or withheld, or the distance from its target."""
        if self.task is Task.REGRESSION:
            return np.abs(self.said.targets - self.truth.targets)
        right = np.bincount(owners(self.said.offsets), self.hits, len(self))
        return np.diff(self.said.offsets) + np.diff(self.truth.offsets) - 2.0 * right  # type: ignore[no-any-return]

    def mistakes(self) -> Longs:
        """The documents with any error, the worst first: by log loss, or by distance from the target."""
        wrong = np.flatnonzero(self.errors)
        return wrong[np.argsort(-(self.errors if self.task is Task.REGRESSION else self.losses)[wrong], kind="stable")]

    @cached_property
    def _places(self) -> Longs:
        places = np.full(len(self), -1)
        places[self.ranked] = np.arange(len(self.ranked))
        return places


class Gatherer:
    """Joins pieces as they come. A later piece may have more classes, after those of the earlier ones."""

    def __init__(self, most: int = MOST_PROBABILITIES) -> None:
        self._most, self._halvings, self._ranked = most, 0, 0
        self._held: list[Scored] = []

    def add(self, piece: Scored) -> None:
        self._held.append(self._sampled(piece))
        self._ranked += len(self._held[-1].ranked)
        while self._ranked * len(piece.classes) > self._most:
            self._halvings += 1
            self._held = [self._sampled(earlier) for earlier in self._held]
            self._ranked = sum(len(earlier.ranked) for earlier in self._held)

    def whole(self) -> Scored:
        held = self._held
        if len(held) == 1:
            return held[0]
        starts, width = offsets_of([*map(len, held)]), held[-1].probabilities.shape[1]
        tables = [piece.probabilities for piece in held]
        return Scored(
            joined_truths([piece.truth for piece in held]),
            joined_truths([piece.said for piece in held]),
            **{name: np.concatenate([getattr(piece, name) for piece in held]) for name in DOCUMENT_ARRAYS},
            ranked=np.concatenate([piece.ranked + start for piece, start in zip(held, starts, strict=False)]),
            probabilities=np.concatenate(
                [t if t.shape[1] == width else np.pad(t, ((0, 0), (0, width - t.shape[1]))) for t in tables]
            ),
        )

    def _sampled(self, piece: Scored) -> Scored:
        """By content, so that the sample does not depend on the pieces, and is the same for every model."""
        if not self._halvings:
            return piece
        mixed = piece.fingerprints[piece.ranked] * np.uint64(0x9E3779B97F4A7C15)
        kept = mixed < np.uint64(2**64 >> self._halvings)
        return replace(piece, ranked=piece.ranked[kept], probabilities=piece.probabilities[kept])


def log_losses(probabilities: Floats, truth: Truth) -> Floats:
    """With several labels, each is a decision of its own, and their losses are added."""
    if truth.task.is_single_label:
        return surprise(probabilities[np.arange(len(truth)), truth.ids])
    return surprise(np.where(truth.indicator(), probabilities, 1 - probabilities)).sum(axis=1)  # type: ignore[no-any-return]


def surprise(probabilities: Array) -> Floats:
    return -np.log(np.clip(probabilities, LEAST_PROBABILITY, 1 - LEAST_PROBABILITY))  # type: ignore[no-any-return]


def is_among(values: Array, ordered: Array) -> Bools:
    if not len(ordered):
        return np.zeros(len(values), bool)
    return ordered[np.minimum(np.searchsorted(ordered, values), len(ordered) - 1)] == values  # type: ignore[no-any-return]


def numbers_among(names: Sequence[str], classes: Sequence[str]) -> Ints:
    numbers = {label_key(name): number for number, name in enumerate(classes)}
    return np.array([numbers[label_key(name)] for name in names], np.int32)


def with_classes(classes: Sequence[str], more: Iterable[str]) -> list[str]:
    """The classes, followed by those others that are not just another spelling."""
    spellings = {label_key(name): name for name in classes}
    for name in more:
        spellings.setdefault(label_key(name), name)
    return list(spellings.values())


def joined_truths(truths: Sequence[Truth]) -> Truth:
    arrays = {name: np.concatenate([getattr(truth, name) for truth in truths]) for name in ("ids", "targets", "known")}
    offsets = offsets_of(np.concatenate([np.diff(truth.offsets) for truth in truths]))
    return Truth(truths[-1].task, truths[-1].classes, offsets, **arrays)


def answers(truth: Truth, rows: Array) -> list[Any]:
    """Some documents' labels, label or number, as people read them."""
    taken = truth.take(rows)
    if truth.task is Task.REGRESSION:
        return [float(f"{value:.7g}") for value in taken.targets.tolist()]
    names, ends = [truth.classes[number] for number in taken.ids.tolist()], taken.offsets.tolist()
    return names if truth.task.is_single_label else [names[run] for run in map(slice, ends, ends[1:])]
