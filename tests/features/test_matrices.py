"""Stored counts and selections, against scikit-learn and SciPy."""

import numpy as np
import pytest
from scipy.stats import chi2_contingency
from sklearn.feature_extraction.text import CountVectorizer, TfidfVectorizer
from sklearn.metrics import mutual_info_score

from tmcli import load_model
from tmcli.features import statistics
from tmcli.features.fitting import Layout, RecipeFitter
from tmcli.features.weighting import Weighting
from tmcli.piles import Piles
from tmcli.sparse import Csr
from tmcli.truth import Task, Truth

TRAINING = 70


@pytest.fixture
def texts(ingest, messages):
    ingest(messages[:TRAINING], messages[TRAINING:])
    return [text for text, _ in messages]


def assert_same(names, matrix, vectorizer, texts):
    expected = vectorizer.fit(texts[:TRAINING]).transform(texts).toarray()
    used = np.flatnonzero(matrix.any(axis=0))
    assert sorted(names[column] for column in used) == [*vectorizer.get_feature_names_out()]
    np.testing.assert_allclose(matrix[:, used], expected[:, [vectorizer.vocabulary_[names[c]] for c in used]], 1e-5)


@pytest.mark.parametrize(("lowest", "highest", "min_df"), [(1, 1, 1), (1, 3, 1), (2, 2, 2), (1, 2, 3), (3, 4, 2)])
def test_word_counts(featurize, texts, lowest, highest, min_df):
    names, counts = featurize("--type", f"words:{lowest}-{highest}", "--min-df", min_df)
    assert counts[:TRAINING].any(axis=0).all()
    assert_same(names, counts, CountVectorizer(ngram_range=(lowest, highest), min_df=min_df), texts)


@pytest.mark.parametrize(("lowest", "highest", "min_df"), [(1, 1, 1), (2, 5, 1), (3, 4, 4)])
def test_character_counts(featurize, texts, lowest, highest, min_df):
    names, counts = featurize("--type", f"chars:{lowest}-{highest}", "--min-df", min_df)
    vectorizer = CountVectorizer(analyzer="char", ngram_range=(lowest, highest), min_df=min_df)
    assert_same(names, counts, vectorizer, [" " + text for text in texts])


@pytest.mark.parametrize(
    ("flags", "settings"),
    [
        ("--weighting tfidf", {}),
        ("--weighting log", {"sublinear_tf": True}),
        ("--weighting tfidf --scaling none", {"norm": None}),
        ("--weighting count --scaling l2", {"use_idf": False}),
        ("--weighting relative", {"use_idf": False, "norm": "l1"}),
        ("--weighting log --min-df 2 --max-df 0.2", {"sublinear_tf": True, "min_df": 2, "max_df": 0.2}),
        ("--weighting tfidf --max-df 9", {"max_df": 9}),
    ],
)
def test_tf_idf(weighted, texts, flags, settings):
    names, _, matrix = weighted("--type", "words:1-2", *flags.split())
    assert_same(names, matrix, TfidfVectorizer(ngram_range=(1, 2), **settings), texts)


def chi_squared(labels, is_present):
    table = [[np.sum((labels == label) & (is_present == side)) for label in set(labels)] for side in (False, True)]
    return chi2_contingency(table, correction=False).statistic


MERITS = {"chi2": chi_squared, "information-gain": mutual_info_score, "frequency": lambda _, present: present.sum()}


@pytest.mark.parametrize("unlabelled", [0, 20])
@pytest.mark.parametrize("selection", MERITS)
def test_selection_keeps_the_best(ingest, weighted, messages, selection, unlabelled):
    train = [(text, "" if row < unlabelled else label) for row, (text, label) in enumerate(messages[:TRAINING])]
    ingest(train, messages[TRAINING:])
    _, counts, matrix = weighted("--type", "words:1-2", "--min-df", 3, "--select", selection, "--max-features", 15)
    rows = slice(unlabelled, TRAINING)
    labels = np.array([label for _, label in train[rows]])
    merits = np.array([MERITS[selection](labels, column > 0) if column.any() else 0 for column in counts[rows].T])
    kept = matrix.any(axis=0)
    assert kept.sum() == 15
    assert merits[kept].min() >= merits[~kept].max() - 1e-9


def random_problem():
    generator = np.random.default_rng(3)
    dense, labels = generator.poisson(0.5, (200, 30)), generator.integers(4, size=200)
    ids, known = labels.astype(np.int32), np.ones(200, bool)
    return dense, labels, Truth(Task("multi-class"), [*"abcd"], np.arange(201), ids, np.zeros(200), known)


def test_merits_have_the_textbook_values():
    dense, labels, truth = random_problem()
    table = statistics.class_frequencies(Piles.of(Csr.from_dense(dense)), truth)
    found = statistics.chi_squared(table, truth, (dense > 0).sum(axis=0).astype(float))
    np.testing.assert_allclose(found, [chi_squared(labels, column > 0) for column in dense.T], 1e-6)
    gains = [mutual_info_score(labels, column > 0) for column in dense.T]
    np.testing.assert_allclose(statistics.information_gain(table, truth), gains, 1e-6)


@pytest.mark.parametrize("settings", [{"weighting": "bm25", "scaling": "max"}, {"emphasis": 0.5, "select": "chi2"}])
def test_a_matrix_in_piles_gives_the_same_recipe(monkeypatch, tmp_path, settings):
    dense, _, truth = random_problem()
    matrix, layout = Csr.from_dense(dense), Layout(["words"], np.array([0, 30]), np.array([True]))
    monkeypatch.setattr("tmcli.piles.PILE_ENTRIES", 500)
    piles = Piles.deal([([matrix], np.arange(200))], len(matrix.data), tmp_path)
    assert len(piles) > 2
    weighting = Weighting(max_features=12, **settings)
    whole, dealt = (RecipeFitter(counts, layout, truth).fit(weighting) for counts in (Piles.of(matrix), piles))
    np.testing.assert_allclose(dealt.transform(matrix).data, whole.transform(matrix).data, 1e-5)


def test_every_term_filtered_away(tmcli, ingest):
    ingest([("the owl", "a"), ("the cat", "b"), ("the dog", "a")], [("the eel", "b")])
    message = tmcli("featurize", "--type", "words:1", "--min-df", 2, "--max-df", 0.5, status=2).err
    assert "--min-df 2 took 3" in message and "--max-df 0.5 took 1" in message
    tmcli("preprocess", "--stop-words", "en")
    message = tmcli("featurize", "--type", "words:1", "--min-df", 2, status=2).err
    assert "stop list took 1 term" in message and "--min-df 2 took 3" in message and "lower --min-df" in message


def test_a_word_that_occurs_only_in_test(tmcli, ingest, featurize, messages):
    weights = []
    for test in ([("zebra zebra ba", "x"), ("zebra", "y")], [("quagga kon", "x"), ("dirt dirt", "y")]):
        ingest(messages, test)
        names, _ = featurize("--type", "words:1-2", "--type", "chars:3", "--type", "lsa:4", "--type", "style")
        assert not any("zeb" in name or "qua" in name for name in names)
        tmcli("train", "--learner", "svm")
        tmcli("export", "model", "-o", "model.pkl")
        weights.append(load_model("model.pkl").state())
    np.testing.assert_equal(*weights)


def test_trigrams_capped_at_100_features(tmcli, texts):
    assert tmcli("featurize", "--type", "words:1-3", "--max-features", 100, "--json").json["features"] == 100
    tmcli("train", "--learner", "svm")
    tmcli("export", "model", "-o", "model.pkl")
    (block,) = load_model("model.pkl").vocabulary.blocks.values()
    assert len(block.names()) == 100
    assert set(block.units) == {word for name in block.names() for word in name.split()}
