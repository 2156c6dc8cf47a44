import json
import random

import pytest

COLUMNS = ("id", "text", "label")


@pytest.fixture
def prose():
    generator = random.Random(0)
    return lambda words=40: " ".join(f"w{generator.randrange(10**5)}" for _ in range(words))


@pytest.fixture
def texts(tmcli, table, prose):
    """Of a corpus in which a2 is an exact copy of a, and b2 a near copy of b."""
    a, b = prose(), prose()
    texts = {"a": a, "b": b, "c": prose(), "a2": a.upper() + "!", "b2": f"{b} thanks", "e": "", "e2": ""}
    tmcli("ingest", table([(id_, text, "xy"[id_ == "b2"]) for id_, text in texts.items()], COLUMNS))
    return texts


def test_groups_of_exact_and_near_copies(tmcli, texts):
    result = tmcli("mine", "duplicates", "--json")
    assert [(row["ids"], row["kind"], row["similarity"], row["labels"]) for row in result.rows] == [
        (["a", "a2"], "exact", 1, ["x"]),
        (["b", "b2"], "near", pytest.approx(38 / 39), ["x", "y"]),
    ]
    assert "7 documents (2 empty), 2 could be dropped" in result.err
    for flags in ("--threshold", 0.99), ("--where", "label=x"), ("--top", 1):
        assert [row["ids"] for row in tmcli("mine", "duplicates", "--json", *flags).rows] == [["a", "a2"]]
    assert tmcli("mine", "duplicates", "--where", "label=y").out == ""


def test_the_corpus_is_written_without_its_copies(tmcli, texts, tmp_path):
    tmcli("mine", "duplicates", "-o", "clean.jsonl")
    rows = map(json.loads, (tmp_path / "clean.jsonl").read_text().splitlines())
    assert [(row["id"], row["text"]) for row in rows] == [(id_, texts[id_]) for id_ in ("a", "b", "c", "e", "e2")]


@pytest.mark.parametrize("other", ["other.csv", "second", "second@1"])
def test_copies_between_two_corpora(tmcli, table, texts, prose, tmp_path, other):
    own = prose()
    path = table([("n1", "Fwd: " + texts["c"]), ("n2", own), ("n3", own)], COLUMNS[:2], "other.csv")
    tmcli("ingest", path, "--name", "second")
    (row,) = tmcli("mine", "duplicates", "--against", other, "--json", "-o", "clean.jsonl").rows
    assert (row["ids"], row["other_ids"]) == (["c", "n1"], ["n1"])
    assert len((tmp_path / "clean.jsonl").read_text().splitlines()) == 6


def test_a_shared_passage_is_traced(tmcli, table, prose):
    passage = f"Début, {prose(23)} FIN"
    rows = [(f"d{n}", f"{prose()}. {passage if n % 3 == 0 else ''}! {prose()}") for n in range(9)]
    tmcli("ingest", table(rows, COLUMNS[:2]))
    (row,) = tmcli("mine", "duplicates", "--passages", "--json").rows
    assert (row["ids"], row["words"], row["text"]) == (["d0", "d3", "d6"], 25, passage)
    assert tmcli("mine", "duplicates", "--min-words", 26).out == ""
    other = table([("n", f"{prose()} {rows[1][1][:200]}")], COLUMNS[:2], "other.csv")
    (row,) = tmcli("mine", "duplicates", "--passages", "--against", other, "--json").rows
    assert (row["ids"], row["other_ids"]) == (["d1", "n"], ["n"])


def test_text_stays_text(tmcli, table, tmp_path):
    tmcli("ingest", table([("=[/bold] \x1b[2J <script>", "x")] * 2))
    assert "=[/bold] \\x1b[2J <script>" in tmcli("mine", "duplicates").out
    tmcli("mine", "duplicates", "-o", "clean.csv")
    assert "'=[/bold]" in (tmp_path / "clean.csv").read_text()


@pytest.mark.parametrize(
    "flags",
    [
        "--threshold 80",
        "--threshold nan",
        "--threshold 0",
        "--against missing.csv",
        "--text body",
        "-o clean.unknown",
        "-o -",
        "-o clean.csv --passages",
        "--where id=none",
    ],
)
def test_bad_requests_are_refused(tmcli, texts, flags):
    tmcli("mine", "duplicates", *flags.split(), status=2)
