import numpy as np
import pytest

from tmcli.arrays import offsets_of
from tmcli.evaluation.scored import Scored
from tmcli.learners.decision import sigmoid, softmax
from tmcli.predictions import Predictions
from tmcli.truth import Task, Truth


class Simulator:
    """Documents with their truth, and imperfect models of them."""

    def __init__(self, seed):
        self.random = np.random.default_rng(seed)

    def truth(self, task, size, classes=2):
        known, names = np.ones(size, bool), [f"c{number}" for number in range(classes)]
        if task == "regression":
            no_labels = np.zeros(size + 1, np.int64), np.empty(0, np.int32)
            return Truth(Task.REGRESSION, [], *no_labels, self.random.normal(3, 1, size).round(1), known)
        shares = 1 / np.arange(1, classes + 1) ** 0.7
        if task == "multi-label":
            table = self.random.random((size, classes)) < 0.4 * shares
            ids = np.nonzero(table)[1].astype(np.int32)
            return Truth(Task.MULTI_LABEL, names, offsets_of(table.sum(axis=1)), ids, np.zeros(size), known)
        return Truth.of_classes(names, self.random.choice(classes, size, p=shares / shares.sum()))

    def scored(self, truth, skill=1.5, coarse=False, shared=0.0):
        """`coarse` scores have many ties; `shared` is noise that another model may have too."""
        size = len(truth)
        signal = truth.targets[:, None] if truth.task is Task.REGRESSION else truth.indicator()
        scores = skill * signal + shared + self.random.normal(size=signal.shape)
        scores = (scores.round() if coarse else scores).astype(np.float32)
        if truth.task is Task.REGRESSION:
            outputs, chosen = scores / np.float32(skill), np.zeros((size, 0), bool)
        elif truth.task is Task.MULTI_LABEL:
            outputs = sigmoid(scores - 1)
            chosen = outputs >= 0.5
        else:
            outputs = softmax(scores)
            chosen = np.arange(outputs.shape[1]) == outputs.argmax(axis=1)[:, None]
        predictions = Predictions(truth.task, truth.classes, outputs, chosen, np.ones(size, bool))
        return Scored.of(predictions, truth, np.arange(size, dtype=np.uint64))


@pytest.fixture
def simulator():
    return Simulator
