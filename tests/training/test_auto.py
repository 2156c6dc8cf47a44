import shlex

import numpy as np
import pytest

from tmcli import load_model, piles
from tmcli.features.defaults import Profile
from tmcli.truth import Task


def weights(tmcli, name):
    tmcli("export", "model", name, "-o", "model.pkl")
    return load_model("model.pkl").fitted.shape.weights


def test_the_printed_flags_repeat_the_model(tmcli, sample):
    tmcli("ingest", sample)
    chosen = tmcli("train", "--json").json
    assert chosen["trials"] > 1
    tmcli("train", *shlex.split(chosen["flags"]), "--name", "again")
    assert np.array_equal(weights(tmcli, "default"), weights(tmcli, "again"))
    first, second = (tmcli("predict", sample, "--model", name, "--json").out for name in ("default", "again"))
    assert first == second


def test_the_number_of_jobs_changes_nothing(tmcli, table, documents):
    for jobs in 1, 2:
        tmcli("run", table(documents(600)), "--jobs", jobs, "--project", f"p{jobs}")
        tmcli("export", "model", "-o", f"{jobs}.pkl", "--project", f"p{jobs}")
    assert table([]).with_name("1.pkl").read_bytes() == table([]).with_name("2.pkl").read_bytes()


def test_an_explicit_flag_wins(tmcli, table, documents):
    tmcli("ingest", table(documents(400)))
    tmcli("featurize", "--weighting", "bm25")
    settings = tmcli("train", "--set", "c=0.123", "--json").json["settings"]
    assert settings["c"] == 0.123
    assert not {"weighting", "idf", "emphasis"} & set(settings)


def test_test_labels_and_texts_play_no_part_in_choosing(tmcli, table, documents):
    for seed in 1, 2:
        tmcli("ingest", table(documents(400)), "--test", table(documents(50 * seed, seed=seed), name="test.csv"))
        tmcli("train", "--name", f"m{seed}")
        tmcli("promote", f"m{seed}", "--name", f"kept{seed}")
    assert np.array_equal(weights(tmcli, "kept1"), weights(tmcli, "kept2"))


def test_a_validation_part_is_what_it_chooses_on(tmcli, table, documents):
    tmcli("ingest", table(documents(400)), "--validation", table(documents(90, seed=1), name="dev.csv"))
    held_out = tmcli("train", "--json").json["held_out"]
    assert (held_out["on"], held_out["documents"]) == ("validation", 90)


def test_metadata_that_gives_the_label_away_is_not_used_unasked(tmcli, table, documents):
    rows = [(text, label, label.upper()) for text, label in documents(500)]
    path = table(rows, ("text", "label", "queue"))
    assert tmcli("run", path, "--json").json["metrics"]["accuracy"] < 0.95
    assert tmcli("run", path, "--type", "auto", "--type", "column:queue", "--json").json["metrics"]["accuracy"] == 1


def test_a_matrix_beyond_memory_trains_as_well(tmcli, table, documents, monkeypatch):
    path = table(sorted(documents(1500), key=lambda row: row[1]))

    def predicted(project):
        tmcli("run", path, "--type", "words:1", "--learner", "svm", "--project", project)
        return tmcli("predict", path, "--json", "--project", project).rows

    whole = predicted("whole")
    monkeypatch.setattr(piles, "PILE_ENTRIES", 5000)
    piled = predicted("piled")
    assert piled != whole
    assert np.mean([a["label"] == b["label"] for a, b in zip(whole, piled, strict=True)]) > 0.95


@pytest.mark.parametrize(
    ("documents", "length", "task", "types"),
    [
        (5_000, 12, Task.MULTI_CLASS, ["words:1-2", "chars:1-5"]),
        (1_000_000, 12, Task.MULTI_CLASS, ["words:1-2"]),
        (10_000, 300, Task.MULTI_LABEL, ["words:1-2", "lead:20"]),
        (10_000, 300, Task.BINARY, ["words:1-2", "tail:15"]),
    ],
)
def test_feature_types_follow_size_length_and_task(documents, length, task, types):
    assert Profile(documents, documents * length, task).types(()) == types


def test_each_task_is_told_from_the_corpus(tmcli, table, documents):
    rows = documents(300)
    sets = [(f"{a} {b}", f"{x}|{y}") for (a, x), (b, y) in zip(rows, rows[::-1], strict=True)]
    numbers = [(text, text.count("iron") + text.count("zinc") + 0.5) for text, _ in rows]
    for project, path, task, metric in [
        ("a", table(documents(300, 2), name="a.csv"), "binary", "accuracy"),
        ("b", table(sets, ("text", "labels"), "b.csv"), "multi-label", "micro_f1"),
        ("c", table(numbers, ("text", "target"), "c.csv"), "regression", "pearson"),
    ]:
        assert tmcli("run", path, "-p", project, "--json").json["metrics"][metric] > 0.6
        assert tmcli("train", "-p", project, "--json").json["task"] == task


def test_run_keeps_an_earlier_split_and_skips_finished_work(tmcli, table, documents):
    path = table(documents(300))
    tmcli("ingest", path)
    size = tmcli("split", "--test-size", "0.5", "--json").json["parts"]["test"]
    first, second = (tmcli("run", path, "--json").json for _ in range(2))
    assert (first["documents"], first["built"], second["built"]) == (size, True, False)
    assert tmcli("run", path, "--force", "--json").json["built"]
    named = tmcli("run", path, "--name", "other", "--seed", "3", "--learner", "nb", "--json").json
    assert named["artifact"].startswith("other@")
