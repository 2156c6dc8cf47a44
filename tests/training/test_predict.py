import csv
import json
import shutil

import pytest

from tmcli import load_model


@pytest.fixture(autouse=True)
def trained(tmcli, table, documents):
    tmcli("run", table([(*row, "x") for row in documents(400)], ("body", "label", "note")), "--type", "words:1")


def test_rows_keep_their_order_and_columns(tmcli, table, tmp_path):
    rows = [("7", "iron zinc tin", "metal"), ("7", "", "none"), ("3", "apple plum pear", "?")]
    tmcli("predict", table(rows, ("id", "body", "label"), "new.csv"), "-o", "out.csv")
    with (tmp_path / "out.csv").open(encoding="utf-8-sig") as file:
        written = list(csv.DictReader(file))
    assert [(row["id"], row["body"], row["label"]) for row in written] == rows
    assert [row["predicted_label"] for row in written[::2]] == ["metal", "fruit"]


def test_a_text_with_no_known_term_is_flagged(tmcli, table):
    result = tmcli("predict", table([("xyzzy plugh",), ("violin harp",)], ("body",), "new.csv"), "--json")
    assert [row["no_evidence"] for row in result.rows] == [True, False]
    assert all(row["label"] for row in result.rows)
    assert "no known term" in result.err


def test_top_and_threshold(tmcli, table):
    path = table([("violin harp oboe",), ("violin zinc",)], ("body",), "new.csv")
    sure, torn = tmcli("predict", path, "--top", 5, "--threshold", 0.8, "--json").rows
    assert (sure["label"], torn["label"]) == ("music", None)
    assert set(torn["top_labels"][:2]) == {"music", "metal"}
    assert sum(torn["top_probabilities"]) == pytest.approx(1, abs=1e-4)


def test_an_exported_model_needs_no_project(tmcli, table, documents):
    texts = [text for text, _ in documents(20, seed=5)]
    path = table([(text,) for text in texts], ("body",), "new.csv")
    expected = tmcli("predict", path, "--json").rows
    tmcli("export", "model", "-o", "model.pkl")
    shutil.rmtree("tmproject")
    assert tmcli("predict", path, "--model", "model.pkl", "--json").rows == expected
    assert load_model("model.pkl").predict(texts) == [{k: v for k, v in row.items() if k != "id"} for row in expected]


def test_a_pipe_is_answered_line_by_line(shell):
    process = shell.start("tmcli", "predict", "-", "--json")
    for line, label in ("nile volga seine", "river"), ("golf rugby tennis", "sport"):
        print(line, file=process.stdin, flush=True)
        assert json.loads(process.stdout.readline())["label"] == label
    process.stdin.close()
    assert process.wait(60) == 0


def test_the_sheet_of_uncertain_documents_is_read_back(tmcli, table, tmp_path):
    tmcli(
        "ingest", table([("iron zinc tin copper", ""), ("iron violin", "")], ("body", "label"), "new.csv"), "--append"
    )
    tmcli("train")
    tmcli("predict", "--uncertain", 1, "-o", "sheet.csv")
    with (tmp_path / "sheet.csv").open(encoding="utf-8-sig") as file:
        (row,) = csv.DictReader(file)
    assert row["text"] == "iron violin"
    before = tmcli("show", "corpus", "--json").json["summary"]["labels"]["music"]
    labelled = tmcli("label", table([{**row, "label": "music"}.values()], list(row), "sheet.csv"), "--json").json
    assert labelled["labels"]["music"] == before + 1


@pytest.mark.parametrize("how", [(), ("--top", 2), ("--clusters", "default")])
def test_a_header_alone_is_answered_by_the_same_header_as_rows_are(tmcli, table, tmp_path, how):
    if "--clusters" in how:
        tmcli("cluster", "-k", 2, "--method", "kmeans")
    tmcli("predict", table([("7", "iron zinc")], ("id", "body"), "one.csv"), "-o", "one.out.csv", *how)
    tmcli("predict", table([], ("id", "body"), "none.csv"), "-o", "none.out.csv", *how)
    header = (tmp_path / "one.out.csv").read_text().splitlines()[:1]
    assert (tmp_path / "none.out.csv").read_text().splitlines() == header


@pytest.mark.parametrize("learner", ["ridge", "crf"])
def test_a_learner_that_does_not_suit_is_refused_before_the_corpus_is_replaced(tmcli, table, documents, learner):
    before = tmcli("status", "--json").out
    refused = tmcli("run", table(documents(50, seed=3), name="other.csv"), "--learner", learner, status=2)
    assert "cannot learn a multi-class task" in refused.err
    assert tmcli("status", "--json").out == before
