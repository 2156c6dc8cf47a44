import random

import numpy as np
import pytest

from tmcli.auditing import labels, shortcuts
from tmcli.auditing.drift import label_drift, word_drift
from tmcli.sparse import Csr
from tmcli.truth import Truth

COLUMNS = ("id", "text", "label")


@pytest.fixture
def about():
    """Makes a text on some subjects, none of whose words is in every such text."""
    generator = random.Random(0)

    def text(*subjects):
        words = [f"{subject}{generator.randrange(30)}" for subject in subjects for _ in range(8)]
        return " ".join([*words, *(f"any{generator.randrange(200)}" for _ in range(16))])

    return text


@pytest.fixture
def rows(about):
    return [[f"d{n}", about("abc"[n % 3]), "abc"[n % 3]] for n in range(240)]


@pytest.fixture
def audit(tmcli, table):
    def run(rows, *flags, columns=COLUMNS, ingest=()):
        tmcli("ingest", table(rows, columns), *ingest)
        return tmcli("audit", "--json", *flags).json

    return run


def test_a_sound_corpus_has_no_findings(audit, rows):
    found = audit([[*row, f"u{n % 7}", n * 37 % 101] for n, row in enumerate(rows)], columns=(*COLUMNS, "user", "age"))
    assert (found["findings"], found["checked_labels"], found["leaked_test_documents"]) == ([], 240, 0)


@pytest.mark.parametrize("most_entries", [10**9, 30_000])
def test_flipped_labels_rank_first_in_every_part(audit, rows, monkeypatch, most_entries):
    monkeypatch.setattr(labels, "_MOST_ENTRIES", most_entries)
    flipped = {row[0]: row[2] for row in rows[::10]}
    for row in rows[::10]:
        row[2] = {"a": "b", "b": "c", "c": "a"}[row[2]]
    found = audit(rows, "--top", 24)
    assert {row["id"]: row["suggested"] for row in found["suspect_labels"]} == flipped
    assert {row["part"] for row in found["suspect_labels"]} == {"train", "test"}
    assert (found["likely_wrong_labels"], found["checked_labels"]) == (24, 240)


def test_copies_do_not_vouch_for_a_wrong_label(audit, rows, about):
    text = about("a")
    found = audit([*rows, *([f"w{n}", f"{text} x{n}", "b"] for n in range(6))], "--top", 6)
    assert {row["id"] for row in found["suspect_labels"]} == {f"w{n}" for n in range(6)}


def test_wrong_targets_and_label_sets_are_found(audit, about):
    numbers = [[f"d{n}", about("abc"[n % 3]), n % 3 + n % 7 / 100 + 3 * (n == 9)] for n in range(150)]
    first = audit(numbers, columns=("id", "text", "y"), ingest=("--target", "y"))["suspect_labels"][0]
    assert (first["id"], first["suggested"]) == ("d9", pytest.approx(0, abs=0.5))
    sets = [["a"], ["b"], ["c"], ["a", "b"], ["b", "c"]] * 40
    rows = [[f"d{n}", about(*own), "c" if n == 4 else "|".join(own)] for n, own in enumerate(sets)]
    first = audit(rows, columns=("id", "text", "labels"))["suspect_labels"][0]
    assert (first["id"], first["label"], first["suggested"]) == ("d4", ["c"], ["b", "c"])


def test_leaks_are_counted_and_scored_without(tmcli, table, audit, rows, about):
    held = [["t0", rows[0][1], "a"], ["t1", "Re: " + rows[1][1], "b"], ["t2", about("a"), "a"], ["t3", about("a"), "c"]]
    found = audit(rows, ingest=("--test", table(held, COLUMNS, "held.csv")))
    assert [(leak["id"], leak["train_id"]) for leak in found["leaks"]] == [("t0", "d0"), ("t1", "d1")]
    assert (found["leaked_test_documents"], found["test_documents"]) == (2, 4)
    assert (found["metrics"]["accuracy"], found["metrics_without_leaks"]["accuracy"]) == (0.75, 0.5)
    tmcli("split", "--resplit")
    assert tmcli("audit", "--json").json["leaked_test_documents"] == 0


def test_repeats_conflicts_rare_classes_and_empty_documents(audit, rows, about):
    more = [["same", rows[0][1], "a"], ["other", rows[1][1] + " ok", "c"], ["r", about("z"), "rare"], ["e", " ", "a"]]
    found = audit([*rows, *more])
    assert (found["repeated_documents"], found["copy_groups"]) == (2, 2)
    assert [(group["ids"], group["labels"]) for group in found["conflicting_labels"]] == [(["d1", "other"], ["b", "c"])]
    assert (found["rare_classes"], found["empty_ids"]) == ({"rare": 1}, ["e"])
    assert found["not_checked"]["suspect_labels"].startswith("2 documents")
    assert all(finding["advice"] for finding in found["findings"])


def test_foreign_documents_are_named(tmcli, table, sample):
    texts = {
        "de": "Ich habe die Rechnung schon vor zwei Wochen bezahlt und warte auf eine Antwort",
        "es": "Hola, el paquete que pedí la semana pasada todavía no ha llegado a mi casa",
        "ru": "Здравствуйте, я не могу войти в свою учётную запись уже два дня",
    }
    tmcli("ingest", sample)
    assert tmcli("audit", "--json").json["foreign"] == []
    tmcli("ingest", table(texts.items(), ("id", "text")), "--append")
    assert {row["id"]: row["language"] for row in tmcli("audit", "--json").json["foreign"]} == {c: c for c in texts}


@pytest.mark.parametrize(
    ("form", "kind", "part"),
    [
        ("From: {mark}@example.org\nSubject: n{n}\n\n{text}", "header", "headers"),
        ("{text}\n-- \n{mark} from sales", "signature", "signatures"),
    ],
)
def test_shortcuts_are_found_until_they_are_stripped(tmcli, audit, rows, form, kind, part):
    dressed = [[i, form.format(mark=f"user{n % 12}", n=n, text=text), label] for n, (i, text, label) in enumerate(rows)]
    assert [(row["kind"], row["accuracy"]) for row in audit(dressed)["shortcuts"]] == [(kind, 1)]
    tmcli("preprocess", "--strip", part)
    assert tmcli("audit", "--json").json["shortcuts"] == []


def test_columns_and_words_that_give_the_label_away(audit, rows):
    marked = [[i, text + " approved" * (c == "a"), c, ord(c) + n / 1000] for n, (i, text, c) in enumerate(rows)]
    found = audit(marked, columns=(*COLUMNS, "refund"))["shortcuts"]
    assert [(row["kind"], row["name"]) for row in found] == [("column", "refund"), ("word", "approved")]


@pytest.mark.parametrize("seed", range(5))
def test_a_shortcut_is_scored_by_leaving_each_document_out(seed):
    generator = np.random.default_rng(seed)
    values = generator.integers(60, size=300)
    ids = np.where(generator.random(300) < 0.8, values % 3, generator.integers(3, size=300))
    right = 0
    for row in range(300):
        votes = np.bincount(np.delete(ids, row)[np.delete(values, row) == values[row]], minlength=3)
        own, rival = votes[ids[row]], np.delete(votes, ids[row]).max()
        right += own > rival if own != rival else ids[row] == np.bincount(ids).argmax()
    (found,) = shortcuts.in_columns({"c": [f"v{value}" for value in values]}, Truth.of_classes([*"abc"], ids))
    assert found.accuracy == right / 300


def test_drift_is_told_from_more_of_the_same(tmcli, table, audit, rows, about):
    same = table([(about(label), label) for label in "abc" * 30], name="same.csv")
    assert audit(rows, same)["drift"]["drifted"] is False
    other = table([(about(label) + " outage", label) for label in "aaaz" * 25], name="other.csv")
    drift = tmcli("audit", other, "--json").json["drift"]
    assert (drift["drifted"], drift["words"]["rising"][0]["word"], drift["labels"]["unseen"]) == (True, "outage", ["z"])
    assert drift["words"]["roc_area"] > 0.8
    assert "outage" in tmcli("audit", other).out
    tiny = table([("hello",)], ("text",), "tiny.csv")
    assert "drift" in tmcli("audit", tiny, "--json").json["not_checked"]


def test_chance_is_seldom_called_drift():
    generator, word_values, label_values = np.random.default_rng(0), [], []
    for _ in range(100):
        table = Csr.from_dense(generator.random((300, 200)) < 1 / np.arange(2, 202))
        word_values.append(word_drift(table, [""] * 200, np.arange(300) < 50, generator.random(300) < 0.5).p_value)
        sides = (generator.multinomial(size, [0.7, 0.2, 0.1]) for size in (250, 50))
        label_values.append(label_drift("abc", *sides).p_value)
    assert max(np.mean(np.less(values, 0.05)) for values in (word_values, label_values)) <= 0.1


@pytest.mark.parametrize("given", [["", "", ""], ["a", "a", "a"], ["a", "b", ""]])
def test_what_cannot_be_checked_is_said(tmcli, table, about, given):
    tmcli("ingest", table([(about("a"), label) for label in given]))
    assert "suspect_labels" in tmcli("audit", "--json").json["not_checked"]
    assert "not checked" in tmcli("audit").out


def test_text_stays_text_and_jobs_change_nothing(tmcli, table, rows):
    hostile = "[/bold] \x1b[2J <script>"
    tmcli("ingest", table([*rows, *([f"\x1b{n}", hostile, f"\x1b{n}"] for n in range(2))], COLUMNS))
    out = tmcli("audit", "--jobs", 1).out
    assert "\x1b" not in out
    assert "[/bold] \\x1b[2J <script>" in out
    assert tmcli("audit", "--jobs", 2).out == out
    tmcli("audit", "missing.csv", status=2)
    tmcli("audit", "--text", "body", status=2)


def test_the_repeats_of_sms_spam(tmcli, corpora):
    tmcli("ingest", corpora / "sms_spam" / "all.jsonl.gz")
    found = tmcli("audit", "--json").json
    assert (found["copies"][0]["documents"], found["copies"][0]["text"]) == (30, "Sorry, I'll call later")
    assert found["repeated_documents"] > 400


def test_the_headers_of_20newsgroups(tmcli, corpora):
    tmcli("ingest", corpora / "20newsgroups" / "test.jsonl.gz")
    found = tmcli("audit", "--json").json["shortcuts"]
    assert {"From", "Organization"} <= {row["name"] for row in found if row["kind"] == "header"}
