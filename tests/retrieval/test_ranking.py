"""Every rank against a scorer that looks at each document in turn."""

import math
import random
from collections import Counter
from itertools import pairwise

import numpy as np
import pytest
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.metrics.pairwise import euclidean_distances

STOP = {"the", "of"}
_generator = random.Random(1)
_WORDS = ["ant", "bee", "cat", "dog", "gnu", "hen", "owl", "the", "unknown"]
QUERIES = [" ".join([_generator.choice(_WORDS[:7]), *_generator.choices(_WORDS, k=n % 4)]) for n in range(40)]


def content(words):
    return [word for word in words if word not in STOP]


class BruteForce:
    def __init__(self, documents):
        self.weighed = {id: Counter(content(title * 2 + body)) for id, (title, body) in documents.items()}
        plain = [content(title + body) for title, body in documents.values()]
        self.occurrences = Counter(word for words in plain for word in words)
        self.spread = Counter(word for words in plain for word in set(words))
        self.mean = sum(counts.total() for counts in self.weighed.values()) / len(documents)

    def scores(self, query, function):
        words = [word for word in content(query.split()) if word in self.spread]
        return {id: function(words, c) for id, c in self.weighed.items() if any(word in c for word in words)}

    def weight(self, word, burstiness=0.75):
        idf = math.log(1 + (len(self.weighed) - self.spread[word] + 0.5) / (self.spread[word] + 0.5))
        return idf * ((self.occurrences[word] + 1) / (self.spread[word] + 1)) ** burstiness

    def bm25(self, words, counts, k1=1.2, b=0.6, burstiness=0.75):
        half_way = k1 * (1 - b + b * counts.total() / self.mean)
        return sum(self.weight(w, burstiness) * (k1 + 1) * counts[w] / (counts[w] + half_way) for w in words)

    def likelihood(self, words, counts):
        shares = [self.occurrences[word] / self.occurrences.total() for word in words]
        return sum(
            math.log((counts[w] + 50 * p) / (counts.total() + 50) / p) for w, p in zip(words, shares, strict=True)
        )


def assert_top(hits, expected, depth):
    assert [score for _, score in hits] == pytest.approx(sorted(expected.values())[::-1][:depth], abs=2e-3, rel=1e-5)
    assert dict(hits) == pytest.approx({id: expected[id] for id, _ in hits}, abs=2e-3, rel=1e-5)
    assert hits == sorted(hits, key=lambda hit: hit[::-1], reverse=True)


@pytest.mark.parametrize(
    ("flags", "formula"),
    [
        ((), BruteForce.bm25),
        (("--k1", 2, "--b", 1, "--burstiness", 0), lambda *a: BruteForce.bm25(*a, k1=2, b=1, burstiness=0)),
        (("--rank", "likelihood", "--mu", 50), BruteForce.likelihood),
    ],
)
def test_every_top_k_equals_brute_force(animals, batch, flags, formula):
    scorer, whole = BruteForce(animals), batch(QUERIES, "--top", 500, *flags)
    for query, hits in zip(QUERIES, whole, strict=True):
        assert_top(hits, scorer.scores(query, lambda *a: formula(scorer, *a)), 500)
    for depth in (1, 2, 7, 64):
        assert batch(QUERIES, "--top", depth, *flags) == [hits[:depth] for hits in whole]
    # A word that many queries share is scored from a whole row, and one of a few queries from its postings.
    assert batch(QUERIES * 9, "--top", 500, *flags)[:4] == batch(QUERIES[:4], "--top", 500, *flags)


@pytest.mark.parametrize(
    ("weighting", "similarity", "settings"),
    [
        ("log", "cosine", {"sublinear_tf": True}),
        ("tfidf", "dot", {"norm": None}),
        ("count", "euclidean", {"norm": None, "use_idf": False}),
        ("binary", "cosine", {"binary": True, "use_idf": False}),
    ],
)
def test_vector_space_equals_scikit_learn(animals, batch, weighting, similarity, settings):
    vectorizer = TfidfVectorizer(stop_words=list(STOP), **settings)
    documents = vectorizer.fit_transform(" ".join(title * 2 + body) for title, body in animals.values())
    queries = vectorizer.transform(QUERIES)
    products = (queries @ documents.T).toarray()
    scores = -euclidean_distances(queries, documents) if similarity == "euclidean" else products
    found = batch(QUERIES, "--rank", "tfidf", "--weighting", weighting, "--similarity", similarity)
    for hits, row, shared in zip(found, scores, products, strict=True):
        assert_top(hits, {id: s for id, s, product in zip(animals, row, shared, strict=True) if product}, 10)


@pytest.mark.parametrize("flags", [("--feedback",), ("--proximity",), ("--rank", "lsi", "--feedback")])
def test_hits_depend_neither_on_jobs_nor_on_depth(animals, batch, flags):
    deep = batch(QUERIES, "--top", 150, "--jobs", 1, *flags)
    assert all(deep)
    assert batch(QUERIES, "--top", 5, "--jobs", 3, *flags) == [hits[:5] for hits in deep]


@pytest.mark.parametrize(
    "flags",
    [(), ("--feedback",), ("--proximity",), *(("--rank", rank) for rank in ("tfidf", "likelihood", "lsi"))],
)
def test_an_explanation_adds_up_to_its_score(animals, tmcli, flags):
    rows = tmcli("search", "dog owl", "--explain", "--json", *flags).rows
    assert [sum(row["explanation"].values()) for row in rows] == pytest.approx([row["score"] for row in rows], 1e-3)
    assert {"dog", "owl"} <= rows[0]["explanation"].keys()


def test_lsi_finds_a_document_that_shares_no_word_with_the_query(ingest, found):
    ingest("car engine", "car automobile engine", "automobile engine", "rose petal", "rose tulip petal")
    assert set(found("car", "--rank", "lsi", "--dimensions", 2)) == {"d0", "d1", "d2"}


def test_nearness_raises_a_score(ingest, found):
    ingest("red fox one two three four", "red one two three four fox")
    assert found("red fox") == ["d1", "d0"]
    assert found("red fox", "--proximity") == ["d0", "d1"]


def test_nearness_in_a_batch_is_each_querys_own(animals, batch):
    assert batch(QUERIES, "--proximity")[:4] == [batch([query], "--proximity")[0] for query in QUERIES[:4]]


def test_nearness_equals_brute_force(animals, batch):
    scorer = BruteForce(animals)
    for query, hits in zip(QUERIES, batch(QUERIES, "--proximity"), strict=True):
        words, expected = [word for word in content(query.split()) if word != "unknown"], {}
        pairs = {frozenset(pair) for pair in pairwise(words) if pair[0] != pair[1]}
        for id, score in scorer.scores(query, scorer.bm25).items():
            text, length = content(animals[id][0] + animals[id][1]), scorer.weighed[id].total()
            for pair in pairs:
                count = sum(
                    1 / gap for gap in (1, 2, 3) for both in zip(text, text[gap:], strict=False) if {*both} == pair
                )
                score += min(scorer.bm25([word], Counter({word: count, "": length - count})) for word in pair) / 4
            expected[id] = score
        assert_top(hits, expected, 10)


def test_feedback_equals_brute_force(animals, batch):
    scorer = BruteForce(animals)
    moved = batch(QUERIES, "--feedback", "--feedback-terms", 4)
    for query, first, hits in zip(QUERIES, batch(QUERIES), moved, strict=True):
        words, pulled = [word for word in content(query.split()) if word in scorer.spread], Counter()
        for rank, (id, _) in enumerate(first, 1):
            counts = scorer.weighed[id]
            profile = {word: scorer.bm25([word], counts) / scorer.weight(word) for word in counts}
            pulled.update({word: share / sum(profile.values()) / rank for word, share in profile.items()})
        kept = sorted(pulled, key=lambda word: -pulled[word] * scorer.weight(word))[:4]
        weights = Counter({word: 2 / 3 * len(words) * pulled[word] / sum(map(pulled.get, kept)) for word in kept})
        weights.update(words)
        expected = {
            id: sum(weight * scorer.bm25([word], counts) for word, weight in weights.items()) / (1 + 2 / 3)
            for id, counts in scorer.weighed.items()
        }
        assert_top(hits, expected, 10)


def test_a_rare_word_among_many_documents_and_a_repeated_query(ingest, batch):
    ingest("owl hen", "owl owl", "hen fox fox", *["cat"] * 200)
    ids = [[id for id, _ in hits] for hits in batch(["owl hen", "fox", "owl hen", "hen"])]
    assert ids == [["d0", "d1", "d2"], ["d2"], ["d0", "d1", "d2"], ["d0", "d2"]]


def test_feedback_finds_what_the_query_alone_misses(ingest, found):
    ingest("jaguar cat jungle", "cat jungle prey", "car engine")
    assert found("jaguar") == ["d0"]
    assert found("jaguar", "--feedback") == ["d0", "d1"]


def test_chosen_documents_steer_the_query(ingest, found):
    ingest("jaguar cat", "jaguar car", "jaguar cat prey", "jaguar car fuel", "tea")
    assert found("jaguar", "--relevant", "d0")[:2] == ["d0", "d2"]
    assert found("jaguar", "--relevant", "d1", "--irrelevant", "d0") == ["d1", "d3", "d2"]


@pytest.mark.parametrize("rank", ["bm25", "tfidf", "likelihood", "lsi"])
def test_like_takes_ids_and_files(ingest, found, tmp_path, rank):
    ingest("cat prey", "car fuel", "cat prey jungle", "car fuel engine", "tea")
    (tmp_path / "note.txt").write_text("engine fuel")
    assert found("--like", "d0", "--rank", rank) == ["d2"]
    assert set(found("--like", "d0", "--like", "d1", "--rank", rank)) == {"d2", "d3"}
    assert found("--like", "note.txt", "--rank", rank) == ["d3", "d1"]


@pytest.mark.parametrize(("flags", "least"), [((), 0.480), (("--feedback",), 0.495)])
def test_mean_ndcg_on_public_collections(tmcli, corpora, flags, least):
    scores = []
    for folder in (corpora / name for name in ("cranfield", "cisi", "npl", "scifact")):
        tmcli("ingest", folder / "corpus.jsonl.gz")
        files = ("--queries", folder / "queries.jsonl", "--qrels", folder / "qrels.tsv")
        scores.append(tmcli("search", *files, *flags, "--top", 10, "--json").json["metrics"]["ndcg@10"])
    assert np.mean(scores) >= least
