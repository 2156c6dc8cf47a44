"""Scores are drawn with known probabilities, and then distorted; calibration must find its way back."""

import numpy as np
import pytest

from tmcli.arrays import offsets_of
from tmcli.learners.calibration import calibrate
from tmcli.learners.decision import Decision, sigmoid, softmax
from tmcli.truth import Task, Truth


@pytest.mark.parametrize(("classes", "factor"), [(2, 0.1), (5, 0.2), (20, 30)])
def test_a_temperature_is_recovered(classes, factor):
    generator = np.random.default_rng(classes)
    logits = generator.normal(0, 2, (6000, classes))
    ids = (logits + generator.gumbel(size=logits.shape)).argmax(axis=1)
    names = [f"c{n}" for n in range(classes)]
    truth, scores = Truth.of_classes(list(names), ids), (logits * factor).astype(np.float32)
    decision = Decision.from_state(calibrate(scores, truth, truth, False).state())
    assert np.abs(decision.probabilities(scores) - softmax(logits)).max(axis=1).mean() < 0.02


def test_a_shift_undoes_a_lean_to_one_class():
    generator, names = np.random.default_rng(0), "abc"
    logits = generator.normal(0, 2, (6000, 3))
    ids = (logits + generator.gumbel(size=logits.shape)).argmax(axis=1)
    truth, scores = Truth.of_classes(list(names), ids), (logits + np.array([1.5, 0, 0])).astype(np.float32)
    errors = [np.abs(calibrate(scores, truth, truth, s).probabilities(scores) - softmax(logits)) for s in (False, True)]
    assert errors[1].mean() < 0.02 < 0.08 < errors[0].mean()


def test_each_label_gets_its_own_slope():
    generator = np.random.default_rng(0)
    logits = generator.normal(-2, 2.5, (8000, 6))
    given = generator.random(logits.shape) < sigmoid(logits)
    labels = np.nonzero(given)[1].astype(np.int32)
    truth = Truth(
        Task.MULTI_LABEL, [*"abcdef"], offsets_of(given.sum(axis=1)), labels, np.zeros(8000), np.ones(8000, bool)
    )
    scores = ((logits + 2) * np.linspace(0.1, 0.2, 6) - 1).astype(np.float32)
    decision = calibrate(scores, truth, truth, False)
    assert np.abs(decision.probabilities(scores) - sigmoid(logits)).mean(axis=0).max() < 0.02
    assert not decision.at_least_one


def test_labels_with_one_document_are_not_given_freely(tmcli, corpora):
    tmcli("ingest", corpora / "reuters90/train.jsonl.gz")
    tmcli("train", "--learner", "logistic")
    assert tmcli("evaluate", "--json").json["metrics"]["micro_f1"] > 0.85
