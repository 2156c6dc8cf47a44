"""Scores are drawn with known probabilities, and then distorted; calibration must find its way back."""

import gzip
import json

import numpy as np
import pytest
from sklearn.metrics import log_loss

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


@pytest.mark.parametrize(("share", "gap", "level"), [(0.01, 4, -1), (0.05, 2, -1), (0.33, 1, -0.35), (0.2, 0, -0.6)])
def test_a_shift_finds_the_boundary_where_all_scores_lie_on_one_side(share, gap, level):
    generator = np.random.default_rng(0)
    ids = np.arange(1000) < 1000 * share
    signal = generator.normal(size=1000) + gap * ids
    truth, scores = Truth.of_classes(["a", "b"], ids), np.outer(level + 0.06 * signal, [-0.5, 0.5]).astype(np.float32)
    found = calibrate(scores, truth, truth, True).probabilities(scores)[:, 1]
    best = sigmoid(gap * signal - gap**2 / 2 + np.log(share / (1 - share)))
    assert log_loss(ids, found) < log_loss(ids, best) + 0.015
    assert found.sum() == pytest.approx(ids.sum(), rel=0.2)


def test_a_class_of_six_documents_among_nine_hundred_is_predicted(tmcli, table, corpora):
    with gzip.open(corpora / "sms_spam/all.jsonl.gz", "rt", encoding="utf-8") as lines:
        rows = list({row["text"]: row["label"] for row in map(json.loads, lines)}.items())
    ham, spam = ([row for row in rows if row[1] == label] for label in ("ham", "spam"))
    test = table(ham[900:1900] + spam[6:106], name="test.csv")
    metrics = tmcli("run", table(spam[:6] + ham[:900]), "--test", test, "--json").json["metrics"]
    assert metrics["macro_f1"] > 0.75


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


def test_rare_labels_are_not_given_freely(tmcli, corpora):
    tmcli("ingest", corpora / "reuters90/train.jsonl.gz")
    # Smoothing keeps the rare labels far down every document's ranking.
    for flags, least in (["logistic"], 0.85), (["nb", "--set", "alpha=1"], 0.78):
        tmcli("train", "--learner", *flags)
        assert tmcli("evaluate", "--json").json["metrics"]["micro_f1"] > least
