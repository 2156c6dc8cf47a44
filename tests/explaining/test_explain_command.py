import gzip
import json
import math
import re
import shlex
from collections import Counter
from pathlib import Path

import numpy as np
import pytest
from scipy import sparse

DOCS = Path(__file__).parents[2] / "docs" / "explaining.md"


@pytest.fixture
def ready(tmcli, sample):
    tmcli("run", sample, "--learner", "svm")
    return tmcli


def test_the_score_is_the_log_odds_that_predict_gives(ready, table):
    file = table([["I want my money back for the late parcel"]], ["text"])
    predicted, found = (
        ready("predict", file, "--top", 6, "--json").json,
        ready("explain", "--file", file, "--json").json,
    )
    chances, (reason,) = (
        dict(zip(predicted["top_labels"], predicted["top_probabilities"], strict=True)),
        found["reasons"],
    )
    assert [found[key] for key in ("id", "label", "probability")] == [
        predicted[k] for k in ("id", "label", "probability")
    ]
    assert [reason["label"], reason["rival"]] == predicted["top_labels"][:2]
    assert reason["score"] == pytest.approx(math.log(chances[reason["label"]] / chances[reason["rival"]]), abs=0.01)
    turned = ["--label", reason["rival"].upper(), "--against", reason["label"]]
    (opposite,) = ready("explain", found["text"], *turned, "--json").json["reasons"]
    assert opposite["score"] == pytest.approx(-reason["score"])


def test_neighbours_are_the_nearest_training_documents(tmcli, sample):
    tmcli("ingest", sample)
    tmcli("featurize", "--type", "words:1", "--weighting", "tfidf")
    tmcli("train", "--learner", "svm")
    tmcli("export", "features", "-o", "vectors.npz")
    rows, vectors = tmcli("export", "split", "--json").rows, sparse.load_npz("vectors.npz").toarray()
    train = [n for n, row in enumerate(rows) if row["part"] == "train"]
    for number in (train[0], next(n for n in range(len(rows)) if n not in train)):
        found, cosines = tmcli("explain", "--id", rows[number]["id"], "--json").json, vectors @ vectors[number]
        nearest = sorted(set(train) - {number}, key=lambda n: -cosines[n])[:3]
        assert [n["id"] for n in found["neighbours"]] == [rows[n]["id"] for n in nearest]
        np.testing.assert_allclose([n["similarity"] for n in found["neighbours"]], cosines[nearest], atol=1e-5)
        assert found["part"] == rows[number]["part"]


def test_absent_words_are_those_that_the_rival_s_documents_have(tmcli, table):
    tmcli("ingest", table([(f"{word} number {n}", word[0]) for n in range(10) for word in ("upon", "whilst")]))
    tmcli("featurize", "--type", "words:1")
    tmcli("train", "--learner", "svm")
    (reason,) = tmcli("explain", "whilst", "--json").json["reasons"]
    assert reason["absent"][0]["term"] == "upon" and reason["absent"][0]["share"] < 0
    (reason,) = tmcli("explain", "whilst upon", "--label", "w", "--json").json["reasons"]
    assert "upon" not in [term["term"] for term in reason["absent"]]


def test_an_exported_model_needs_no_project(ready):
    ready("export", "model", "-o", "model.pkl")
    outside = ["--model", "model.pkl", "-p", "none", "--json"]
    assert ready("explain", *outside).json == ready("explain", "--json").json
    inside = ready("explain", "refund", "--neighbours", 0, "--json").json
    assert ready("explain", "refund", *outside).json == inside
    assert not Path("none").exists()
    assert ready("explain", "--model", "model.pkl", "--id", "msg-002", "--json").json["true"] == "returns"


def test_a_stale_model_is_used_as_it_is_and_explains_newer_documents(ready, table, snapshot):
    ready("ingest", table([["new-1", "where is my parcel", "delivery"]], ["id", "text", "label"]), "--append")
    before, result = snapshot(), ready("explain", "--id", "new-1", "--id", "msg-002", "--json")
    assert "stale" in result.err and snapshot() == before
    assert [(row["id"], row["part"] is None) for row in result.rows] == [("new-1", True), ("msg-002", False)]


@pytest.mark.parametrize("learner", ["tree", "rules"])
def test_trees_and_rules_are_shown_as_text(tmcli, table, learner):
    rows = [(f"{word} number {n}", label) for n in range(12) for word, label in [("refunded", "a"), ("parcels", "b")]]
    tmcli("ingest", table([*rows, *((f"neither number {n}", "c") for n in range(14))]))
    tmcli("preprocess", "--stem", "--language", "en")
    tmcli("featurize", "--type", "words:1")
    tmcli("train", "--learner", learner)
    assert re.search("refunded|parcels", "\n".join(tmcli("explain", "--json").json["structure"]))
    steps = [tmcli("explain", word, "--json").json["steps"] for word in ("refunded", "parcels")]
    assert len(steps[0]) == 1 and steps[0] != steps[1]


def test_metadata_comes_from_the_document_or_from_a_flag(tmcli, sample):
    tmcli("run", sample, "--type", "words", "--type", "column:channel", "--learner", "svm")
    found = tmcli("explain", "--id", "msg-002", "--json").json
    assert "channel=email" in {term["term"] for term in found["reasons"][0]["terms"]}
    assert tmcli("explain", found["text"], "--column", "channel=email", "--json").json["reasons"] == found["reasons"]
    assert "--column" in tmcli("explain", "refund", status=2).err


def test_bad_requests_say_what_mends_them(ready, sample):
    for flags, hint in [
        (["--id", "nope"], "export corpus"),
        (["--label", "nope"], "billing"),
        (["text", "--id", "msg-001"], "either"),
        (["--against", "billing"], "add a text"),
        (["text", "--label", "billing", "--against", "billing"], "same class"),
        (["--file", sample], "--id"),
        (["--file", sample, "--id", "nope"], "nope"),
        (["a " * 600_000], "1,000,000"),
    ]:
        assert hint in ready("explain", *flags, status=2).err


def test_the_examples_in_the_docs_run(ready):
    for line in re.search(r"```sh\n(.*?)```", DOCS.read_text(encoding="utf-8"), re.DOTALL)[1].splitlines():
        assert ready(*shlex.split(line, comments=True)[1:]).out


def test_it_tells_why_the_disputed_federalist_papers_are_madison_s(tmcli, corpora):
    papers = [*map(json.loads, gzip.decompress((corpora / "federalist/docs.jsonl.gz").read_bytes()).splitlines())]
    for name, labels in ("known", ("hamilton", "madison")), ("disputed", ("disputed",)):
        Path(f"{name}.jsonl").write_text("".join(json.dumps(p) + "\n" for p in papers if p["label"].lower() in labels))
    tmcli("ingest", "known.jsonl")
    tmcli("split", "--test-size", 0)
    tmcli("train")
    classes = {own["label"].lower(): own["terms"] for own in tmcli("explain", "--json").json["classes"]}
    assert "upon" in [term["term"] for term in classes["hamilton"][:3]]
    found = tmcli("explain", "--file", "disputed.jsonl", "--json").rows
    assert Counter(row["label"].lower() for row in found)["madison"] >= 10
    for row in found:
        if row["label"].lower() == "madison" and "upon" not in row["text"].lower():
            assert "upon" in [term["term"] for term in row["reasons"][0]["absent"]]
