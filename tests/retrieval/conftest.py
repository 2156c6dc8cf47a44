import random

import pytest

from tmcli.stages.intake import shards

WORDS = ["ant", "bee", "cat", "catfish", "dog", "eel", "fox", "gnu", "hen", "owl", "the", "of"]


@pytest.fixture
def ingest(tmcli, table):
    """Ingests texts under the ids d0, d1 and so on."""

    def run(*texts):
        tmcli("ingest", table([(f"d{n}", text) for n, text in enumerate(texts)], ("id", "text")))

    return run


@pytest.fixture
def found(tmcli):
    """The ids that a search finds, in order."""
    return lambda *arguments: [row["id"] for row in tmcli("search", *arguments, "--json").rows]


@pytest.fixture
def small_shards(monkeypatch):
    monkeypatch.setattr(shards, "SHARD_DOCUMENTS", 70)


@pytest.fixture
def animals(tmcli, table, small_shards):
    """An unstemmed corpus of random documents in several segments, as (title, body) by id."""
    generator = random.Random(0)

    def words(most):
        return generator.choices(WORDS, range(len(WORDS), 0, -1), k=generator.randint(0, most))

    documents = {f"{generator.randrange(1000)}-{n}": (words(2), words(9)) for n in range(200)}
    rows = [(id, " ".join(title), ", ".join(body)) for id, (title, body) in documents.items()]
    tmcli("ingest", table(rows, ("id", "title", "text")), "--text", "title", "--text", "text")
    tmcli("preprocess", "--language", "en", "--no-stem")
    return documents


@pytest.fixture
def batch(tmcli, tmp_path):
    """Runs queries as a batch, and gives each one's (id, score) pairs."""

    def run(queries, *flags):
        (tmp_path / "queries.txt").write_text("\n".join(queries))
        hits = [[] for _ in queries]
        for row in tmcli("search", "--queries", "queries.txt", "--json", *flags).rows:
            hits[int(row["query"]) - 1].append((row["id"], row["score"]))
        return hits

    return run
