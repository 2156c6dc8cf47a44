"""Each term's share of a decision: for every learner, task and feature type."""

import csv
import json
import math
from collections import Counter
from itertools import permutations
from pathlib import Path

import numpy as np
import pytest

from tmcli import load_model
from tmcli.explaining.decisions import OTHERS, explain_text
from tmcli.explaining.effects import shapley_values
from tmcli.explaining.strongest import TrainingWords, strongest_terms
from tmcli.features.registry import TYPES, parse_type
from tmcli.learners.registry import LEARNERS
from tmcli.sparse import Csr

WORDS = {"fruit": ["apple", "pear", "plum"], "metal": ["iron", "zinc", "gold"], "storm": ["rain", "wind", "hail"]}
SETTINGS = {
    "forest": ["trees=30"],
    "boosting": ["rounds=15"],
    "bagging": ["bags=3", "base=tree"],
    "mlp": ["epochs=60", "hidden=8"],
}
EXACT = {"svm", "ridge", "nbsvm", "nb", "logistic", "sgd", "rocchio", "linear", "svr"}
CASES = [
    *(
        (name, task, SETTINGS.get(name, []), name in EXACT)
        for name, entry in LEARNERS.items()
        for task in entry.tasks
        if task != "unlabelled"
    ),
    ("nb", "multi-class", ["variant=bernoulli"], True),
    ("svm", "multi-class", ["calibration=shift", "weighting=bm25", "scaling=max"], True),
    ("voting", "binary", ["members=svm+nb"], True),
    ("voting", "multi-class", ["members=svm+nb", "vote=hard"], False),
]
SPECS = [
    "words:1-3", "chars:1-5", "lead:8", "tail:8", "shapes", "function-words", "length", "style", "lexicon:terms.txt",
    "lexicon:scores.txt", "patterns:patterns.txt", "rules:rules.txt", "column:channel", "category:channel", "lsa:6",
    "phrases", "hashing:500", "embeddings", "pos:tagger.pkl", "entities:tagger.pkl",
]  # fmt: skip
TEXT = "Café 😀 thanks, but my account, my account! was charged 2 refunds for the order"


def trained(tmcli, learner, settings=()):
    tmcli("train", "--learner", learner, *(word for setting in settings for word in ("--set", setting)))
    tmcli("export", "model", "-o", "model.pkl")
    return load_model("model.pkl")


def ingest_topics(tmcli, task):
    names, random, rows = list(WORDS)[: 3 if task.startswith("multi") else 2], np.random.default_rng(0), []
    for number in range(90):
        name = names[number % len(names)]
        words = [*random.choice(WORDS[name], 2, replace=False), *random.choice(["the", "of", "and", "some"], 3)]
        answers = {
            "multi-label": {"labels": [name, *["odd"] * ("some" in words)]},
            "regression": {"target": number % 2},
        }
        rows.append({"text": " ".join(random.permutation(words)), **answers.get(task, {"label": name})})
    Path("data.jsonl").write_text("".join(json.dumps(row) + "\n" for row in rows))
    tmcli("ingest", "data.jsonl", *(["--target", "target"] if task == "regression" else []))
    tmcli("split", "--test-size", 0, "--folds", 2)


def check_sums(model, text, columns=None, **question):
    """Against the model's own prediction, which knows nothing of shares."""
    counts, reasons = model.counts([text], columns), explain_text(model, text, columns, **question).reasons
    scores = model.fitted.scores(counts)
    logits = dict(zip(model.classes, model.decision.logits(scores)[0].tolist(), strict=False))
    for reason in reasons:
        expected = scores[0, 0] if reason.label is None else logits[reason.label] - logits.get(reason.rival, 0)
        total = reason.base + sum(term.share for term in reason.terms)
        assert [total, reason.score] == pytest.approx([expected] * 2, abs=2e-3, rel=1e-3)
    return reasons[0]


@pytest.mark.parametrize(("learner", "task", "settings", "exact"), CASES)
def test_every_learner_s_shares_add_up_and_name_the_cause(tmcli, learner, task, settings, exact):
    ingest_topics(tmcli, task)
    tmcli("featurize", "--type", "words:1", "--type", "chars:3")
    model = trained(tmcli, learner, settings)
    question = {} if task == "regression" else {"label": "metal"}
    if task in ("binary", "multi-class"):
        question["against"] = "fruit"
    reason = check_sums(model, "the iron and zinc of gold", **question)
    assert reason.exact == exact
    if learner in ("tree", "rules"):  # They may know a class only by the absence of other classes' words.
        assert reason.terms or check_sums(model, "apple pear plum rain wind hail", **question).terms
    elif learner == "knn":  # A few letters across a space, as in "d z", can bring the right neighbours.
        assert sum(term.share for term in reason.terms if term.term in WORDS["metal"]) > reason.score / 3
    else:
        assert max(reason.terms, key=lambda term: term.share).term in WORDS["metal"]
    for text in ("", "?", "apple iron some rain"):
        check_sums(model, text)
    strongest = {own.label: own.terms for own in strongest_terms(model, 3, TrainingWords())}
    # A tree or a rule list may know a class only as what is left over.
    telling = {name: terms for name, terms in strongest.items() if terms and (name or "metal") in WORDS}
    assert telling and all(terms[0].term in WORDS[name or "metal"] for name, terms in telling.items()), strongest


def test_every_feature_type_is_tried():
    assert {parse_type(spec)[0] for spec in SPECS} == {name for name, entry in TYPES.items() if entry.location}


@pytest.fixture
def of_type(tmcli, sample, table):
    def train(*flags, learner="svm", preprocess=()):
        Path("terms.txt").write_text("refund*\nmy account\nfor the order\n")
        Path("scores.txt").write_text("refund*\t-2\nthanks\t3\nthe\t0.5\n")
        Path("rules.txt").write_text('refund* OR "my account" -> billing\norder AND NOT the -> delivery\n')
        Path("patterns.txt").write_text("number\t\\d+\nmy \\w+\n")
        with sample.open(encoding="utf-8", newline="") as file:
            header, *rows = csv.reader(file)
        tmcli("ingest", table(rows[:90], header))
        tmcli("preprocess", *preprocess)
        tmcli("featurize", *flags)
        return trained(tmcli, learner, ["calibration=none"])

    return train


@pytest.mark.parametrize("spec", SPECS)
def test_every_feature_type_s_shares_add_up_and_lie_in_the_text(of_type, tmcli, spec):
    if spec == "embeddings":
        pytest.importorskip("onnxruntime", reason="needs the extra tmcli[embeddings]")
    if spec.endswith("tagger.pkl"):
        tags = ("O", "B-X", "O") if spec.startswith("entities") else ("DET", "NOUN", "VERB")
        sentence = "".join(f"{word}\t{tag}\n" for word, tag in zip(("my", "account", "was"), tags, strict=True))
        Path("tags.conll").write_text("\n".join(sentence.replace("was", f"was{n}") for n in range(20)))
        for words in ["ingest", "tags.conll"], ["train"], ["export", "model", "-o", "tagger.pkl"]:
            tmcli(*words, "-p", "tagging")
    model = of_type("--type", spec)
    text = f"{TEXT} {model.vocabulary.blocks[spec].names()[0]}" if spec == "phrases" else TEXT
    reason = check_sums(model, text, {"channel": ["email"]})
    assert reason.exact and reason.terms
    placed = sum(term.share for term in reason.terms if term.count)
    assert sum(token.share for token in reason.highlights) == pytest.approx(placed, abs=1e-5)
    is_of_whole_text = parse_type(spec)[0] in ("length", "style", "column", "category", "pos", "entities")
    unplaced = {term.term for term in reason.terms if not term.count} - {"embeddings:the rest"}
    assert len(unplaced) == (len(reason.terms) if is_of_whole_text else 0)
    check_sums(model, "", {"channel": [None]})
    assert any(own["terms"] for own in tmcli("explain", "--json").json["classes"])


@pytest.mark.parametrize("spec", ["words:1-2", "lsa:6", "lexicon:terms.txt", "hashing:500"])
def test_selected_features_add_up_too(of_type, spec):
    check_sums(of_type("--type", spec, "--type", "chars:2", "--max-features", 150), TEXT)


def test_a_share_is_the_weight_times_the_value(of_type):
    model = of_type("--type", "words:1-2")
    reason, vector = check_sums(model, TEXT), model.fitted.vectors(model.counts([TEXT]))
    own, rival = (model.fitted.shape.column(model.classes.index(name)) for name in (reason.label, reason.rival))
    names = model.vocabulary.blocks["words:1-2"].names()
    expected = {names[n]: value * (own[n] - rival[n]) for n, value in zip(vector.indices, vector.data, strict=True)}
    assert {t.term: t.share for t in reason.terms} == pytest.approx({n: s for n, s in expected.items() if s}, abs=1e-6)
    assert {term.term: term.count for term in reason.terms}["my account"] == 2


def test_character_n_grams_are_credited_to_their_words(of_type):
    model, text = of_type("--type", "chars:3"), "my refund"
    reason, vector = check_sums(model, text), model.fitted.vectors(model.counts([text]))
    own, rival = (model.fitted.shape.column(model.classes.index(name)) for name in (reason.label, reason.rival))
    names, expected = model.vocabulary.blocks["chars:3"].names(), Counter()
    for n, value in zip(vector.indices, vector.data, strict=True):
        for word in {" my": ["my"] * 2, "my ": ["my"] * 2, "y r": text.split()}.get(names[n], ["refund"] * 2):
            expected[word] += value * (own[n] - rival[n]) / 2
    assert {term.term: term.share for term in reason.terms} == pytest.approx(expected, abs=1e-6)


@pytest.mark.parametrize(
    ("spec", "marked"),
    [
        ("lexicon:terms.txt", "my account my account refunds for the order"),
        ("patterns:patterns.txt", "my account my account 2"),
    ],
)
def test_highlights_cover_the_very_words(of_type, spec, marked):
    reason = check_sums(of_type("--type", spec), TEXT)
    assert [TEXT[token.start : token.end] for token in reason.highlights] == marked.split()


def test_a_word_counts_for_the_tail_only_at_the_end(of_type):
    text = "the order " * 20
    reason = check_sums(of_type("--type", "tail:8"), text)
    assert min(token.start for token in reason.highlights) == len(text) - len("the order " * 4)


def test_people_see_words_and_not_stems(of_type, tmcli):
    model = of_type("--type", "words:1-2", preprocess=["--stem", "--stop-words", "en"])
    assert "charged" in {term.term for term in check_sums(model, TEXT).terms}
    shown = {w for c in tmcli("explain", "--json").json["classes"] for t in c["terms"] for w in t["term"].split()}
    stems = set(model.vocabulary.blocks["words:1-2"].units)
    assert shown - stems and not shown & {"charg", "deliveri", "invoic"}


def test_the_many_terms_of_a_long_text_are_pooled(of_type, sample):
    reason = check_sums(of_type("--type", "words", learner="knn"), sample.read_text(encoding="utf-8")[:3000])
    assert OTHERS in {term.term for term in reason.terms}


def test_sampled_shapley_values_are_near_the_true_ones():
    table = np.random.default_rng(0).random((5, 4))
    table[4] = 0

    def worth(sums):
        return np.tanh(sums[..., 0] * sums[..., 1]) - np.maximum(sums[..., 2], 1)

    expected = np.zeros(5)
    for order in map(list, permutations(range(5))):
        expected[order] += np.diff(worth(np.vstack([np.zeros(4), table[order].cumsum(axis=0)]))) / math.factorial(5)
    found = shapley_values(lambda vectors: worth(vectors.to_scipy().toarray()), Csr.from_dense(table))
    assert found == pytest.approx(expected, abs=0.03) and found[4] == 0
