import math
from itertools import combinations

import numpy as np
import pytest
from sklearn.decomposition import NMF, LatentDirichletAllocation

from tmcli.arrays import unit_rows
from tmcli.clustering.points import Points
from tmcli.sparse import Csr
from tmcli.topics import lda, nmf
from tmcli.topics.coherence import npmi
from tmcli.topics.registry import METHODS


@pytest.fixture(scope="module")
def counts():
    """Documents drawn from four topics, as LDA supposes."""
    generator = np.random.default_rng(0)
    rates = generator.dirichlet([0.2] * 4, 200) @ generator.dirichlet([0.1] * 60, 4)
    table = np.array([generator.multinomial(50, row) for row in rates], np.float32)
    return table[:, table.any(axis=0)]


def test_nmf_fits_as_closely_as_scikit_learns(counts):
    documents, terms = nmf.factorize(Points.of(Csr.from_dense(counts)), 4, 0)
    assert min(documents.min(), terms.min()) >= 0
    assert np.linalg.norm(counts - documents @ terms.T) <= 1.01 * NMF(4).fit(counts).reconstruction_err_


def test_lda_finds_the_topics_that_scikit_learn_finds(counts):
    points = Points.of(Csr.from_dense(counts))
    found = lda.fit(points, lambda _: points, 4, 0)
    priors = {"doc_topic_prior": lda.DOCUMENT_PRIOR, "topic_word_prior": lda.TERM_PRIOR}
    expected = LatentDirichletAllocation(4, max_iter=30, random_state=0, **priors).fit(counts)
    cosines = unit_rows(found.terms.T) @ unit_rows(expected.components_).T
    assert cosines.max(axis=1).min() > 0.99
    assert np.abs(found.mixtures - expected.transform(counts)[:, cosines.argmax(axis=1)]).mean() < 0.02


def test_coherence_follows_its_definition(counts):
    def of_pair(first, second):
        both = np.mean((first > 0) & (second > 0))
        return math.log(both / np.mean(first > 0) / np.mean(second > 0)) / -math.log(both) if both else -1

    tops = [np.arange(10), np.array([30, 4, 17]), np.array([5])]
    expected = [np.mean([of_pair(*pair) for pair in combinations(counts.T[terms], 2)]) for terms in tops[:2]]
    *found, alone = npmi(Points.of(Csr.from_dense(counts)), tops)
    assert found == pytest.approx(expected) and alone is None


@pytest.mark.parametrize("method", METHODS)
def test_every_model_describes_topics_and_mixes_documents(project, method):
    summary = project("topics", "-k", 3, "--method", method, "--json").json
    assert (summary["topics"], summary["unassigned"]) == (3, 1)
    assert sum(topic["share"] for topic in summary["details"]) == pytest.approx(1)
    *rows, empty = project("export", "topics", "--json").rows
    assert all(sum(row[f"weight_{n}"] for n in (1, 2, 3)) == pytest.approx(1, abs=1e-4) for row in rows)
    assert empty["topic"] is None
    if method != "lsa":
        assert {topic["phrases"][0] for topic in summary["details"]} == {"olive oil", "world cup", "trade route"}
        assert len({(number % 3, row["topic"]) for number, row in enumerate(rows)}) == 3
        assert summary["metrics"]["coherence"] > 0.3


def test_shares_by_date_label_and_column_need_no_new_fit(tmcli, table, documents):
    months = {"cooking": "2024-01", "football": "2024-02", "sailing": "2024-07"}
    rows = [(text, s, f"{months[s]}-{n % 28 + 1:02}", [10, 9, ""][n % 3]) for n, (text, s) in enumerate(documents())]
    tmcli("ingest", table(rows, ("text", "label", "date", "desk")))
    tmcli("topics", "-k", 3)
    expected = {
        "month": list(months.values()),
        "quarter": ["2024-Q1", "2024-Q3"],
        "label": list(months),
        "desk": ["9", "10", None],
    }
    for by, groups in expected.items():
        summary = tmcli("topics", "-k", 3, "--by", by, "--json").json
        assert not summary["built"] and [group["group"] for group in summary["groups"]] == groups
        assert max(summary["groups"][-1]["shares"]) > 0.9
    assert "2024-W01" in tmcli("topics", "-k", 3, "--by", "date").out


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("texts", [["red fox"], ["red fox"] * 4, ["red fox", "blue whale", "red"], ["1 2", "2 3", "?"]])
def test_tiny_corpora_have_topics(tmcli, table, texts, method):
    tmcli("ingest", table([(text,) for text in texts], ("text",)), "--text", "text")
    assert tmcli("topics", "--method", method, "--json").json["details"][0]["terms"]


@pytest.mark.parametrize(
    ("flags", "message"),
    [("-k 80", "lower -k"), ("--method plsa", "choose from"), ("--by year", "--date"), ("--by colour", "no column")],
)
def test_bad_flags_are_refused(project, flags, message):
    assert message in project("topics", *flags.split(), status=2).err
