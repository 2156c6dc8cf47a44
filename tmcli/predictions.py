"""What a model says of some documents."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from tmcli.arrays import Array, Bools, Doubles, Floats
from tmcli.frozen import frozen
from tmcli.truth import Task

_DIGITS = 6


@frozen
class Predictions:
    """Each array has a row for each document."""

    task: Task
    classes: list[str]
    # The probability of each class, or one column of predicted numbers.
    outputs: Floats
    chosen: Bools
    # False where a document has no feature that the model knows.
    has_evidence: Bools

    def __len__(self) -> int:
        return len(self.outputs)

    @classmethod
    def joined(cls, pieces: Sequence["Predictions"]) -> "Predictions":
        arrays = (np.concatenate([getattr(p, name) for p in pieces]) for name in ("outputs", "chosen", "has_evidence"))
        return cls(pieces[0].task, pieces[0].classes, *arrays)

    def take(self, rows: Array) -> "Predictions":
        return Predictions(self.task, self.classes, self.outputs[rows], self.chosen[rows], self.has_evidence[rows])

    def doubts(self) -> Floats:
        """From 0 to 1: how near each document's closest decision was."""
        if self.task is Task.MULTI_LABEL:
            return 1 - np.abs(2 * self.outputs - 1).min(axis=1)  # type: ignore[no-any-return]
        best = np.partition(self.outputs, -2, axis=1)
        return 1 - best[:, -1] + best[:, -2]

    def columns(self, top: int | None = None, threshold: float | None = None) -> dict[str, list[Any]]:
        """As a table. Below `threshold` no label is given; `top` adds the likeliest classes."""
        names = np.array(self.classes, object)
        if self.task is Task.REGRESSION:
            table: dict[str, list[Any]] = {"value": [float(f"{value:.7g}") for value in self.outputs[:, 0].tolist()]}
        elif self.task is Task.MULTI_LABEL:
            rows, labels = np.nonzero(self.chosen if threshold is None else self.outputs >= threshold)
            labels = labels[np.lexsort((-self.outputs[rows, labels], rows))]
            ends = np.searchsorted(rows, np.arange(len(self) + 1)).tolist()
            given, probabilities = names[labels].tolist(), _rounded(self.outputs[rows, labels]).tolist()
            runs = [*map(slice, ends, ends[1:])]
            table = {"labels": [given[run] for run in runs], "probabilities": [probabilities[run] for run in runs]}
        else:
            best = _rounded(self.outputs.max(axis=1))
            labels = np.where(best >= (threshold or 0), names[self.chosen.argmax(axis=1)], np.array(None))
            table = {"label": labels.tolist(), "probability": best.tolist()}
        if top:
            ranked = np.argsort(-self.outputs, axis=1, kind="stable")[:, :top]
            table["top_labels"] = names[ranked].tolist()
            table["top_probabilities"] = _rounded(np.take_along_axis(self.outputs, ranked, axis=1)).tolist()
        return {**table, "no_evidence": (~self.has_evidence).tolist()}


def _rounded(probabilities: Floats) -> Doubles:
    return probabilities.astype(np.float64).round(_DIGITS)
