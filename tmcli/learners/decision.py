"""Turns a model's scores into probabilities and labels."""

from typing import Any

import numpy as np

from tmcli.arrays import Array, Bools, Doubles, Floats
from tmcli.frozen import frozen
from tmcli.truth import Task


@frozen
class Decision:
    """Log-odds are `slopes · score + offsets`. With several labels, a label also loses by its best rival's lead."""

    task: Task
    slopes: Doubles
    offsets: Doubles
    rivalry: float = 0.0
    # With several labels: the probability from which each is given, and whether the likeliest always is.
    thresholds: Doubles | None = None
    at_least_one: bool = False
    # With exclusive classes: two best scores, and the factors on the slopes there. Between them it is interpolated.
    taper: Doubles | None = None

    @classmethod
    def plain(cls, task: Task, classes: int) -> "Decision":
        """Takes the scores at their word."""
        thresholds = np.full(classes, 0.5) if task is Task.MULTI_LABEL else None
        return cls(task, np.ones(classes), np.zeros(classes), 0.0, thresholds)

    def logits(self, scores: Floats) -> Floats:
        if self.taper is not None:
            scores = scores * np.interp(scores.max(axis=1, keepdims=True), *self.taper).astype(np.float32)
        logits = scores * self.slopes.astype(np.float32) + self.offsets.astype(np.float32)
        return logits + np.float32(self.rivalry) * deficits(scores) if self.rivalry else logits

    def probabilities(self, scores: Floats) -> Floats:
        return softmax(self.logits(scores)) if self.task.is_single_label else sigmoid(self.logits(scores))

    def chosen(self, probabilities: Floats) -> Bools:
        """For each document and class, whether the one is given the other."""
        chosen = np.zeros(probabilities.shape, bool) if self.thresholds is None else probabilities >= self.thresholds
        if self.thresholds is None or self.at_least_one:
            bare = np.flatnonzero(~chosen.any(axis=1))
            chosen[bare, probabilities[bare].argmax(axis=1)] = True
        return chosen

    def state(self) -> dict[str, Any]:
        return {**vars(self), "task": self.task.value}

    @classmethod
    def from_state(cls, state: dict[str, Any]) -> "Decision":
        decision = cls(**{**state, "task": Task(state["task"]), "rivalry": float(state["rivalry"])})
        arrays = [decision.offsets, *([] if decision.thresholds is None else [decision.thresholds])]
        if decision.taper is not None and decision.taper.shape != (2, 2):
            raise ValueError("its calibration is not whole")
        if {array.shape for array in arrays} != {(len(decision.slopes),)} or decision.slopes.ndim != 1:
            raise ValueError("its calibration does not fit its classes")
        return decision


def deficits(scores: Floats) -> Floats:
    """How far each score lies below the best of its row."""
    return scores - scores.max(axis=1, keepdims=True)  # type: ignore[no-any-return]


def softmax(logits: Array) -> Array:
    powers = np.exp(deficits(logits))
    powers /= powers.sum(axis=1, keepdims=True)
    return powers


def sigmoid(logits: Array) -> Array:
    return 1 / (1 + np.exp(-np.maximum(logits, -80)))  # type: ignore[no-any-return]
