"""One-class learning and self-training."""

import csv
import random

import numpy as np
import pytest
from sklearn.metrics import roc_auc_score

from tmcli import load_model
from tmcli.features.fitting import Layout
from tmcli.learners.fitting import Plan
from tmcli.learners.outliers import train_one_class
from tmcli.learners.trials import Material
from tmcli.parallel import SERIAL
from tmcli.piles import Piles
from tmcli.sparse import Csr
from tmcli.truth import Truth

MODEL = "tmproject/model/default/1/model.pkl"


def texts(prefix, count, seed):
    generator = random.Random(seed)
    return [" ".join(f"{prefix}{generator.randrange(30)}" for _ in range(10)) for _ in range(count)]


@pytest.mark.parametrize("header", [("text", "label"), ("text",)])
def test_one_class_flags_strange_documents_and_few_ordinary_ones(tmcli, table, header):
    tmcli("ingest", table([(text, "normal")[: len(header)] for text in texts("a", 300, 0)], header))
    assert "label" in tmcli("train", status=2).err
    tmcli("train", "--learner", "one-class", "--set", "outliers=0.1")
    model = load_model(MODEL)
    assert 0.02 < sum(answer["label"] == "outlier" for answer in model.predict(texts("a", 400, 1))) / 400 < 0.2
    assert {answer["label"] for answer in model.predict([f"a1 {text}" for text in texts("b", 20, 2)])} == {"outlier"}


def test_one_class_of_two_is_scored_against_the_other(tmcli, table):
    data = table([*((text, "ham") for text in texts("a", 200, 0)), *((text, "spam") for text in texts("b", 200, 1))])
    assert (
        tmcli("run", data, "--learner", "one-class", "--set", "class=ham", "--json").json["metrics"]["accuracy"] > 0.9
    )


@pytest.mark.parametrize(("types", "least"), [("auto", 0.7), ("hashing", 0.75)])
def test_one_class_ranks_real_messages_of_other_classes_as_stranger(tmcli, sample, types, least):
    flags = "--learner", "one-class", "--set", "class=delivery", "--type", types
    tmcli("run", sample, *flags)
    model = load_model(MODEL)
    with sample.open(encoding="utf-8") as file:
        rows = {row["id"]: row for row in csv.DictReader(file)}
    tested = [rows[row["id"]] for row in tmcli("export", "split", "--json").rows if row["part"] == "test"]
    strangeness = model.from_counts(model.counts([row["text"] for row in tested])).outputs[:, -1]
    assert roc_auc_score([row["label"] != "delivery" for row in tested], strangeness) > least


def test_self_training_learns_from_unlabelled_documents(tmcli, table, sample):
    with sample.open(encoding="utf-8") as file:
        rows = [(row["text"], row["label"] if n % 2 else "") for n, row in enumerate(csv.DictReader(file))]
    tmcli("ingest", table(rows))
    summary = tmcli("train", "--learner", "svm", "--self-train", "--json").json
    plain = tmcli("train", "--learner", "svm", "--name", "plain", "--json").json
    unlabelled = tmcli("split", "--json").json["parts"]["unlabelled"]
    assert summary["unlabelled"] == unlabelled > 200
    assert summary["held_out"]["without_self_training"] == plain["held_out"]["accuracy"]
    assert summary["held_out"]["accuracy"] > plain["held_out"]["accuracy"] - 0.1
    taught, untaught = load_model(MODEL), load_model(MODEL.replace("default", "plain"))
    assert len(taught.seen) == len(untaught.seen) + unlabelled
    assert taught.predict([rows[0][0]])[0]["probability"] != untaught.predict([rows[0][0]])[0]["probability"]


def test_self_training_with_nothing_unlabelled_is_refused(tmcli, sample):
    assert "no label" in tmcli("run", sample, "--self-train", status=2).err


def test_one_class_flags_its_share_of_ordinary_documents_when_it_learns_from_few():
    """From one draw of 58 documents it may flag 1% or 10%, so the share is a mean over draws."""
    generator, rates, rows = np.random.default_rng(0), 2 / np.arange(1, 1001), np.arange(58)
    layout, truth = Layout(["words"], np.array([0, 1000]), np.array([True])), Truth.of_classes(["a"], rows * 0)

    def flagged():
        known, new = (Csr.from_dense(generator.poisson(rates, (count, 1000))) for count in (58, 100))
        entries = np.diff(known.indptr)
        material = Material(
            lambda some: Piles.of(known.take(some)), layout, {}, truth, entries, rows % 5, rows, rows[:0], 0
        )
        trained, _ = train_one_class(material, Plan("one-class", {}), SERIAL)
        return trained.fitted.scores(new).argmax(axis=1).mean()

    assert 0.03 < np.mean([flagged() for _ in range(60)]) < 0.07
