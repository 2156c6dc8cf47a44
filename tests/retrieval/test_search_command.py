import csv
import os
import subprocess
import sys

import pytest


def test_only_matches_are_hits(tmcli, ingest):
    ingest("owl", "big cat", "big dog")
    first, second = tmcli("search", "big", "--top", 10, "--json").rows
    assert (first["id"], second["id"]) == ("d2", "d1")
    assert first["score"] == second["score"] > 0


def test_a_term_in_every_document_scores_above_zero(tmcli, ingest):
    ingest("big", "big")
    assert [row["score"] > 0 for row in tmcli("search", "big", "--json").rows] == [True, True]


@pytest.mark.parametrize(
    ("query", "match", "other"),
    [
        ("烤鸭", "我喜欢北京烤鸭", "上海"),
        ("鸭", "我喜欢北京烤鸭", "上海"),
        ("किताब", "किताब अच्छी है", "कि"),
        ("👎", "ok👍🏽👎 👩‍🔬", "ok"),
        ("we've", "we’ve", "weave"),
        ("résumé", "re\u0301sume\u0301", "result"),
        ("C++", "C++", "C# and C"),
        ("C", "C", "C# and C++"),
        ("D", "vitamin D", "vitamin E"),
    ],
)
def test_tokens(ingest, found, query, match, other):
    ingest(match, other)
    assert found(query) == found("--boolean", query) == ["d0"]


@pytest.mark.parametrize("rank", ["bm25", "tfidf", "likelihood"])
def test_adjacent_characters_outrank_scattered_ones(ingest, found, rank):
    ingest("我在北京住", "我在京北住", "上海")
    assert found("北京", "--rank", rank) == ["d0", "d1"]
    assert found("--boolean", "北京", "--rank", rank) == ["d0"]


def test_stop_words(tmcli, ingest, found):
    ingest("not good", "good", "The Who", "who is the one", "the cats")
    tmcli("preprocess", "--language", "en")
    assert (found("not good")[0], found("good")[0]) == ("d0", "d1")
    assert found("the cat") == ["d4"]
    assert set(found("the who")[:2]) == {"d2", "d3"}
    assert found("--boolean", '"the who"') == ["d2"]
    assert "only stop words" in tmcli("search", "the who", "--rank", "tfidf").err


def test_a_stop_file_passes_through_the_analyzer(tmcli, ingest, found, tmp_path):
    ingest("won’t", "work")
    (tmp_path / "stop.txt").write_text("Won't\n")
    tmcli("preprocess", "--stop-words", "stop.txt")
    assert found("won’t work") == ["d1"]


@pytest.mark.parametrize("query", ["", "?!", "zebra"])
@pytest.mark.parametrize(
    "flags", [(), ("--feedback", "--proximity", "--explain"), ("--rank", "tfidf"), ("--rank", "lsi")]
)
def test_no_hits_is_no_failure(tmcli, ingest, query, flags):
    ingest("cat", "", "...")
    result = tmcli("search", query, *flags)
    assert result.out == "" and "no document matches" in result.err


def test_did_you_mean(tmcli, ingest):
    ingest("refund", "refund", "refunt")
    assert "did you mean 'refund'?" in tmcli("search", "refunx").err
    assert "did you mean 'refund'?" in tmcli("search", "--boolean", "rfeund").err


def test_a_snippet_is_the_passage_with_most_of_the_query(tmcli, ingest):
    ingest("late " + "é filler " * 100 + "the Refund\ncame late " + "filler " * 100, "other")
    row = tmcli("search", "late refund", "--json").json
    assert [row["snippet"][start:end] for start, end in row["matches"]] == ["Refund", "late"]
    assert row["snippet"][0] == row["snippet"][-1] == "…" and len(row["snippet"]) < 200


def test_titles_are_shown_and_weigh_more(tmcli, table, found):
    rows = [("a", "owl", "cat dog"), ("b", "cat", "owl dog")]
    tmcli("ingest", table(rows, ("id", "title", "text")), "--text", "title", "--text", "text")
    assert tmcli("search", "owl", "--top", 1).out.split("\t")[2:] == ["owl", "cat dog\n"]
    assert found("owl", "--title-weight", 1) == ["b", "a"]


@pytest.mark.parametrize("flags", [(), ("--boolean",)])
def test_a_title_outside_the_text_is_searched_as_one_inside(tmcli, table, animals, batch, flags):
    queries = ["ant", "owl hen", '"bee cat"', "catfish the fox"]
    inside = batch(queries, "--top", 300, *flags)
    # A body that opens with its title is taken to hold it already, so punctuation leads each.
    rows = [(id, " ".join(title), "? " + ", ".join(body)) for id, (title, body) in animals.items()]
    tmcli("ingest", table(rows, ("id", "title", "text")), "--text", "text", "--label", "none")
    assert all(inside)
    for ours, theirs in zip(batch(queries, "--top", 300, *flags), inside, strict=True):
        assert dict(ours) == pytest.approx(dict(theirs), rel=1e-5)


def test_a_title_is_not_counted_twice_nor_a_label_searched(tmcli, table, found):
    tmcli("ingest", table([("a", "Owl", "Owl cat"), ("b", "Owl", "cat")], ("id", "title", "text")))
    assert len({row["score"] for row in tmcli("search", "owl", "--json").rows}) == 1
    tmcli("ingest", table([("a", "owl", "cat"), ("b", "hen", "dog")], ("id", "subject", "text")), "--label", "subject")
    assert found("owl") == []


def test_accents(tmcli, ingest, found):
    ingest("café", "cafe", "résumés", "naive", "мой")
    tmcli("preprocess", "--language", "en")
    assert found("cafe") == found("café") == ["d1", "d0"]
    assert found("resume") + found("naïve") + found("мои") == ["d2", "d3"]
    tmcli("preprocess", "--language", "fr", "--no-stem")
    assert found("café") + found("cafe") == ["d0", "d1"]
    assert found("resumes") + found("--boolean", "naïve") + found("мои") == ["d2", "d3"]


def test_filters_and_counts(tmcli, table, found):
    rows = [("a", "cat", "pet", "2020-05-01"), ("b", "cat", "wild", "2021-05-01"), ("c", "cat", "wild", "2022-05-01")]
    tmcli("ingest", table([*rows, ("d", "dog", "pet", "2022-05-01")], ("id", "text", "label", "date")))
    assert found("cat", "--where", "label=wild", "--where", "date<2022", "--top", 1) == ["b"]
    assert tmcli("search", "cat", "--count").out == "3\n"
    assert tmcli("search", "cat", "--count-by", "label").out == "label\twild\t2\nlabel\tpet\t1\n"
    assert "no column" in tmcli("search", "cat", "--count-by", "colour", status=2).err


def test_text_stays_text(tmcli, ingest, tmp_path, monkeypatch):
    ingest("=cat [/bold] \x1b[2J", "dog")
    tmcli("search", "cat", "-o", "hits.csv")
    with (tmp_path / "hits.csv").open(encoding="utf-8-sig") as file:
        assert next(csv.DictReader(file))["snippet"].startswith("'=cat")
    monkeypatch.setattr("tmcli.cli.output.Output.is_terminal", True)
    assert "=cat [/bold] \\x1b[2J" in tmcli("search", "cat").out


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ((), "say what to look for"),
        (("cat", "--rank", "best"), "choose from: bm25"),
        (("cat", "--weighting", "binary"), "--rank tfidf"),
        (("cat", "--feedback-terms", "5"), "without --feedback"),
        (("cat", "--min", "map=1"), "--qrels"),
        (("cat", "--queries", "q.txt"), "one search"),
        (("--run", "r.txt", "--qrels", "q.txt"), "--score"),
        (("--like", "d9"), "neither"),
        (("cat", "--relevant", "d9"), "no document has the id"),
        (("--queries", "none.txt"), "none.txt"),
    ],
)
def test_bad_usage(tmcli, ingest, arguments, message):
    ingest("cat", "dog")
    assert message in tmcli("search", *arguments, status=2).err


def test_one_query_imports_no_heavy_library(tmcli, ingest):
    ingest("cat", "dog")
    tmcli("search", "cat")
    command = [sys.executable, "-X", "importtime", "-m", "tmcli", "search", "cat"]
    result = subprocess.run(command, capture_output=True, text=True, check=True, env=os.environ)
    imported = {line.split("|")[-1].strip() for line in result.stderr.splitlines()}
    assert result.stdout.startswith("d0") and not imported & {"polars", "numba", "scipy", "sklearn"}
