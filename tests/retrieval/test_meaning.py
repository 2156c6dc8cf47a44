import json
from pathlib import Path

import numpy as np
import pytest

from tmcli.stages.intake import shards

TEXTS = [
    "The physician examined her patient",
    "Stocks fell sharply",
    "A kitten sleeps",
    "Error code XJ9",
    "",
    "A nurse",
]


@pytest.fixture(autouse=True)
def corpus(tmcli, ingest, monkeypatch):
    for library in ("onnxruntime", "tokenizers", "huggingface_hub"):
        pytest.importorskip(library, reason="needs the extra tmcli[embeddings]")
    monkeypatch.setattr(shards, "SHARD_DOCUMENTS", 4)
    ingest(*TEXTS)
    # So few words tell no language, and "a" would be searched.
    tmcli("preprocess", "--language", "en")


def test_dense_scores_are_cosines(tmcli):
    from tmcli.embeddings.encoder import Encoder

    query, *documents = Encoder().encode(["doctor", *TEXTS])
    cosines = {f"d{n}": cosine for n, cosine in enumerate(np.dot(documents, query)) if cosine > 1e-4}
    rows = tmcli("search", "doctor", "--rank", "dense", "--json").rows
    assert {row["id"]: row["score"] for row in rows} == pytest.approx(cosines, abs=1e-4)
    assert {row["id"] for row in rows[:2]} == {"d0", "d5"}


def test_hybrid_finds_by_words_and_by_meaning(tmcli, found):
    rows = tmcli("search", "cat xj9", "--rank", "hybrid", "--explain", "--json").rows
    assert [row["id"] for row in rows[:2]] == ["d3", "d2"]
    assert rows[0]["explanation"]["(words)"] > 0
    assert [sum(row["explanation"].values()) for row in rows] == pytest.approx([row["score"] for row in rows])
    assert found("cat xj9", "--rank", "hybrid", "--top", 1) == ["d3"]
    assert set(found("--boolean", "NOT (kitten OR stocks OR a OR the)", "--rank", "hybrid")) == {"d3", "d4"}
    assert found("--like", "d5", "--rank", "hybrid")[0] == "d0"
    assert set(found("doctor", "--rank", "hybrid", "--top", 2)) == {"d0", "d5"}
    assert found("", "--rank", "hybrid") == []


def test_a_run_rests_on_its_embeddings(tmcli):
    Path("q.txt").write_text("cat\n")
    Path("qrels").write_text("1 0 d2 1\n")
    assert (
        tmcli("search", "--queries", "q.txt", "--qrels", "qrels", "--rank", "dense", "--json").json["metrics"]["mrr"]
        == 1
    )
    assert "embeddings" in json.loads(Path("tmproject/run/default/1/manifest.json").read_text())["origin"]["inputs"]
