"""What every learner in the registry must do, for every task that it claims."""

import json
import random
from pathlib import Path

import numpy as np
import pytest

from tmcli import load_model
from tmcli.learners.registry import LEARNERS, ONE_CLASS

TOPICS = {
    "fruit": "apple pear plum cherry melon grape",
    "metal": "iron copper zinc nickel tin lead",
    "storm": "rain wind thunder hail cloud snow",
}
FILLER = ["the", "a", "of", "and", "with", "some", "very", "that"]
CASES = [(name, task) for name, entry in LEARNERS.items() for task in entry.tasks if task != "unlabelled"]
QUICK = {"forest": ["trees=10"], "boosting": ["rounds=30"], "bagging": ["bags=4"], "mlp": ["epochs=60", "hidden=16"]}


def documents(task, count, seed):
    generator = random.Random(seed)
    names = list(TOPICS)[: 3 if task.startswith("multi") else 2]
    for number in range(count):
        labels = [names[number % len(names)]]
        if task == "multi-label" and number % 4 == 0:
            labels.append(names[(number + 1) % len(names)])
        words = [word for label in labels for word in generator.sample(TOPICS[label].split(), 4)]
        text = " ".join(generator.sample([*words, *generator.sample(FILLER, 3)], len(words) + 3))
        answers = {"multi-label": {"labels": labels}, "regression": {"target": 100 + 10.5 * names.index(labels[0])}}
        yield {"text": text, **answers.get(task, {"label": labels[0]})}


def prepare(tmcli, task, count):
    Path("data.jsonl").write_text("".join(json.dumps(row) + "\n" for row in documents(task, count, 0)))
    tmcli("ingest", "data.jsonl", *(["--target", "target"] if task == "regression" else []))
    tmcli("split", "--test-size", 0, "--folds", 2)


def train(tmcli, learner, *flags):
    tmcli("train", "--learner", learner, *(word for a in QUICK.get(learner, ()) for word in ("--set", a)), *flags)


@pytest.mark.parametrize(("learner", "task"), CASES)
def test_learns_saves_and_repeats_whatever_the_jobs(tmcli, learner, task):
    prepare(tmcli, task, 120)
    train(tmcli, learner, "--jobs", 1, "--name", "one")
    train(tmcli, learner, "--jobs", 2, "--name", "two")
    one, two = (Path("tmproject/model", name, "1/model.pkl") for name in ("one", "two"))
    assert one.read_bytes() == two.read_bytes()

    new = list(documents(task, 24, 1))
    *answers, empty = load_model(one).predict([*(row["text"] for row in new), ""])
    assert empty["no_evidence"]
    assert np.isfinite(empty.get("value", empty.get("probability", empty.get("probabilities")))).all()
    if task == "regression":
        hits = [abs(answer["value"] - row["target"]) < 4 for answer, row in zip(answers, new, strict=True)]
    elif task == "multi-label":
        hits = [set(answer["labels"]) == set(row["labels"]) for answer, row in zip(answers, new, strict=True)]
    else:
        hits = [answer["label"] == row["label"] for answer, row in zip(answers, new, strict=True)]
    assert np.mean(hits) >= 0.7


@pytest.mark.parametrize("task", ["binary", "multi-class", "multi-label", "regression"])
def test_one_document_a_class_is_enough(tmcli, task):
    rows = list(documents(task, 3 if task.startswith("multi") else 2, 0))
    if task == "multi-label":
        rows = [{**row, "labels": [*row["labels"], "everywhere"]} for row in rows]
    Path("data.jsonl").write_text("".join(json.dumps(row) + "\n" for row in rows))
    tmcli("ingest", "data.jsonl", *(["--target", "target"] if task == "regression" else []))
    tmcli("split", "--test-size", 0)
    for learner in (name for name, claimed in CASES if claimed == task):
        train(tmcli, learner, "--name", learner)
        model = load_model(Path("tmproject/model", learner, "1/model.pkl"))
        assert np.isfinite(model.from_counts(model.counts([rows[0]["text"], "unheard of"])).outputs).all(), learner


def test_negative_features_work_or_are_refused_by_name(tmcli):
    prepare(tmcli, "multi-class", 60)
    tmcli("featurize", "--type", "words:1", "--type", "lsa:4")
    assert "negative" in tmcli("train", "--learner", "nb", status=2).err
    for learner in (name for name, task in CASES if task == "multi-class" and name not in ("nb", ONE_CLASS)):
        flags = [word for a in QUICK.get(learner, ()) for word in ("--set", a)]
        assert tmcli("train", "--learner", learner, *flags, "--json").json["held_out"]["accuracy"] > 0.7, learner


@pytest.mark.parametrize("learner", ["kernel-svm", "mlp", "forest", "sgd", "logistic"])
def test_what_would_not_fit_in_memory_is_refused_with_an_alternative(tmcli, monkeypatch, learner):
    prepare(tmcli, "binary", 60)
    monkeypatch.setattr("tmcli.learners.memory.allowance", lambda: 1000)
    error = tmcli("train", "--learner", learner, status=2).err
    assert "GB" in error
    assert "--learner" in error


def test_list_shows_every_setting(tmcli):
    listed = {(row["learner"], row.get("setting")) for row in tmcli("train", "--list", "--json").rows}
    assert listed >= {(name, key) for name, entry in LEARNERS.items() for key in entry.parameters}


def test_defaults_and_grids_are_valid_settings():
    for entry in LEARNERS.values():
        for key, parameter in entry.parameters.items():
            for value in {parameter.default, *parameter.grid} - {None}:
                assert parameter.parse(key, str(value)) == value
