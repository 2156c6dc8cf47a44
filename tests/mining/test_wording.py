"""Phrases, keywords, concordances and outliers."""

import csv
import gzip
import json
import re

import numpy as np
import pytest

from tmcli.features.blocks import Shard, TrainingText, Wording
from tmcli.features.types.phrases import Phrases
from tmcli.mining.oddness import expectations
from tmcli.parallel import SERIAL
from tmcli.text.analyzer import Analyzer

MINERS = ("itemsets", "rules", "phrases", "keywords", "concordance", "outliers", "trends", "links")


@pytest.fixture
def messages(tmcli, sample):
    tmcli("ingest", sample)
    with sample.open(encoding="utf-8", newline="") as file:
        return {row["id"]: row for row in csv.DictReader(file)}


def test_every_miner_gives_rows_about_the_selected_documents(tmcli, messages):
    for miner in MINERS:
        rows = tmcli("mine", miner, "--where", "label=account", "--top", 2, "--json").rows
        ids = [id_ for row in rows for id_ in row.get("examples") or [row["id"]]]
        assert {messages[id_]["label"] for id_ in ids} == {"account"}, miner
        assert len(tmcli("mine", miner, "--where", "label=account", "--top", 2).out.splitlines()) == len(rows)


@pytest.mark.parametrize("texts", [["one"], ["", "the", "1 2 3"], ["我喜欢北京烤鸭", "北京烤鸭 \x1b[2J", "👍"] * 3])
def test_no_small_corpus_breaks_a_miner(tmcli, table, texts):
    rows = [(text, f"2024-01-0{n + 1}", "ab"[n % 2]) for n, text in enumerate(texts)]
    tmcli("ingest", table(rows, ("text", "date", "label")), "--text", "text", "--label", "label")
    has_several = len(texts) > 1
    for arguments, works in (
        *(([miner], True) for miner in ("itemsets", "rules", "phrases", "keywords", "links")),
        (["rules", "--unit", "sentence"], True),
        (["keywords", "--by", "document"], True),
        (["keywords", "--by", "label"], has_several),
        (["links", "--between", "entities,label"], True),
        (["concordance", "the"], True),
        (["trends"], has_several),
        (["trends", "absent"], has_several),
        (["outliers"], False),
    ):
        assert "\x1b" not in tmcli("mine", *arguments, status=0 if works else 2).out


def test_phrases_are_whole_and_cross_no_comma(tmcli, table):
    filler = [f"It was a report{n} about item{n} for them." for n in range(30)]
    texts = [f"The Bank of England and the New York Stock Exchange met {n} times, red, green." for n in range(6)]
    texts = [text.replace(" met ", f" verb{n} ") for n, text in enumerate(texts)]
    tmcli("ingest", table([[text] for text in texts + filler], ["text"]))
    for measure in ("llr", "npmi"):
        rows = tmcli("mine", "phrases", "--measure", measure, "--json").rows
        found = {(row["phrase"], row["count"], round(row["npmi"], 6)) for row in rows}
        assert found == {("bank of england", 6, 1), ("new york stock exchange", 6, 1)}


def test_the_feature_type_counts_only_phrases_that_it_was_fitted_to():
    def wording_and_shard(texts):
        tokens, lexicon = Analyzer("en").tokenize(texts)
        return Wording(Analyzer("en"), lexicon), Shard(tokens, lambda: texts, lambda _: [])

    wording, shard = wording_and_shard([f"It is the air fryer of {n} of them, as it was." for n in range(8)])
    block = Phrases.from_state(Phrases.fit(None, TrainingText(wording, [lambda: shard], 1, SERIAL)).state())
    wording, shard = wording_and_shard(["Air fryer or air fryer", "air, fryer", "air the fryer", *["cast iron"] * 9])
    assert block.names() == ["air fryer"]
    assert block.extractor(wording)(shard).to_scipy().toarray().ravel().tolist() == [2] + [0] * 11


def test_phrases_are_features_from_train_alone_and_terms_for_clusters(tmcli, table):
    orders = ["air fryer", "fryer air"]
    train = table([(f"It is the {orders[n % 2]}, as it was at {n}.", "ab"[n % 2]) for n in range(40)])
    tmcli("ingest", train, "--test", table([(f"It is cast iron at {n}.", "a") for n in range(9)], name="test.csv"))
    tmcli("preprocess", "--language", "en")
    assert tmcli("featurize", "--type", "phrases", "--json").json["features"] == 2
    summary = tmcli("cluster", "-k", 2, "--method", "kmeans", "--phrases", "--where", "text~air", "--json").json
    assert summary["metrics"]["purity"] == 1


def test_keywords_of_groups_and_documents(tmcli, messages):
    rows = tmcli("mine", "keywords", "--by", "label", "--top", 4, "--json").rows
    assert {("delivery", "parcel"), ("billing", "invoice")} <= {(row["group"], row["term"]) for row in rows}
    assert all(messages[id_]["label"] == row["group"] for row in rows for id_ in row["examples"])
    months = tmcli("mine", "keywords", "--by", "month", "--top", 1, "--json").rows
    assert {row["group"]: row["term"] for row in months}["2026-05"] == "strike"
    assert tmcli("mine", "keywords", "--by", "cluster", "--json").rows[0]["group"].startswith("1. ")
    each = {row["id"]: row["terms"] for row in tmcli("mine", "keywords", "--by", "document", "--top", 3, "--json").rows}
    assert list(each) == list(messages) and "frother" in each["msg-018"]
    assert "there is no column" in tmcli("mine", "keywords", "--by", "colour", status=2).err


def test_a_concordance_finds_what_a_regular_expression_does(tmcli, messages):
    for query, pattern in ("the app", r"\bthe\s+app\b(?!['’])"), ("refund*", r"\brefund\w*"):
        rows = tmcli("mine", "concordance", query, "--top", 0, "--json").rows
        expected = [(id_, hit) for id_, row in messages.items() for hit in re.findall(pattern, row["text"], re.I)]
        assert [(row["id"], row["match"]) for row in rows] == expected
        assert all(r["left"] + r["match"] + r["right"] in " ".join(messages[r["id"]]["text"].split()) for r in rows)
    lines = tmcli("mine", "concordance", "parcel").out.splitlines()
    assert len({line.index("\t") for line in lines if line.isascii()}) == 1


def test_a_concordance_is_sorted_and_stays_within_documents(tmcli, table):
    tmcli("ingest", table([["größe cat zoo"], ["a cats ant"], ["the cat bee, the cat"], ["bee"]], ["text"]))
    tmcli("preprocess", "--language", "en")
    rows = tmcli("mine", "concordance", "cat", "--stems", "--sort", "right", "--json").rows
    assert [row["right"] for row in rows] == ["", " ant", " bee, the cat", " zoo"] and rows[3]["left"] == "größe "
    assert len(tmcli("mine", "concordance", "cat", "bee", "--json").rows) == 1


def area_under_roc(rows):
    scores, is_planted = np.array([row["score"] for row in rows]), np.array(["planted" in row["id"] for row in rows])
    return (scores[is_planted, None] > scores[~is_planted]).mean()


def test_planted_outliers_lead_even_as_copies(tmcli, table, messages):
    planted = ["Quasars emit synchrotron radiation whose spectra reveal relativistic jets near galactic nuclei."] * 25
    planted += ["Der Bundestag beschloss gestern ein neues Gesetz über erneuerbare Energien."]
    rows = [(id_, row["text"]) for id_, row in messages.items()] + [(f"planted{n}", t) for n, t in enumerate(planted)]
    tmcli("ingest", table([*rows, ("blank", "")], ("id", "text")))
    result = tmcli("mine", "outliers", "--top", 0, "--json")
    assert len(result.rows) == len(rows) and "left out 1 empty document" in result.err
    assert area_under_roc(result.rows) > 0.95
    assert "quasars" in next(row["terms"] for row in result.rows if row["id"] == "planted0")


@pytest.mark.parametrize(("host", "guest"), [("imdb", "reuters90"), ("reuters90", "imdb")])
def test_documents_of_another_corpus_are_outliers(tmcli, table, corpora, host, guest):
    def texts(name, count):
        with gzip.open(corpora / name / "test.jsonl.gz") as file:
            lines = file.readlines()
        return [json.loads(line)["text"] for line in lines[:: len(lines) // count]]

    rows = [*enumerate(texts(host, 1500)), *((f"planted{n}", text) for n, text in enumerate(texts(guest, 10)))]
    tmcli("ingest", table(rows, ("id", "text")))
    assert area_under_roc(tmcli("mine", "outliers", "--top", 0, "--json").rows) >= 0.95


def test_usual_words_in_an_unusual_order_are_odd_wording(tmcli, table):
    texts = [
        [f"{slot}{n}" for slot, n in zip("abcdef", row, strict=True)]
        for row in np.random.default_rng(0).integers(8, size=(310, 6))
    ]
    rows = [
        (n, " ".join(words)) if n < 300 else (f"planted{n}", " ".join(words[::-1])) for n, words in enumerate(texts)
    ]
    tmcli("ingest", table(rows, ("id", "text")))
    rows = tmcli("mine", "outliers", "--top", 0, "--json").rows
    assert all(row["score"] == pytest.approx(row["subject"] + row["manner"] + row["wording"]) for row in rows)
    areas = {part: area_under_roc([{**row, "score": row[part]} for row in rows]) for part in ("subject", "wording")}
    assert areas["wording"] > 0.95 and areas["subject"] < 0.75


def test_lacking_what_all_others_have_counts_against_a_document(tmcli, table, messages):
    texts = [row["text"] for row in messages.values()]

    def manners(header):
        rows = [(n, f"{header * bool(n)}{text}") for n, text in enumerate(texts)]
        tmcli("ingest", table(rows, ("id", "text")))
        return {row["id"]: row["manner"] for row in tmcli("mine", "outliers", "--top", 0, "--json").rows}

    assert expectations(np.array([99, 50]), 100).tolist() == pytest.approx([-np.log(1.5 / 101), 0])
    with_header = manners("From: Subject: ")
    assert with_header["0"] == max(with_header.values()) > manners("")["0"] + 1


def test_the_keywords_of_a_script_without_spaces_are_words(tmcli, table):
    subjects = [("世界", "経済"), ("研究", "大学"), ("アメリカ", "旅行")]
    texts = [
        f"{a}{'のとやも'[n % 4]}{b}{'をがはに'[n // 4 % 4]}{chr(0x6000 + n)}ます。"
        for n in range(16)
        for a, b in subjects
    ]
    tmcli("ingest", table([[text] for text in texts], ["text"]))
    words = {word for pair in subjects for word in pair}
    assert {row["term"] for row in tmcli("mine", "keywords", "--json").rows} == words
    assert {row["phrase"] for row in tmcli("mine", "phrases", "--json").rows} == words
    pairs = {frozenset(pair) for pair in subjects}
    assert {frozenset(row["terms"]) for row in tmcli("mine", "itemsets", "--json").rows} == pairs
    assert {frozenset((row["first"], row["second"])) for row in tmcli("mine", "links", "--json").rows} == pairs
