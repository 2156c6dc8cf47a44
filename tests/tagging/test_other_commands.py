"""What explain, mine, audit, label and split do with tags and spans."""

import json

import pytest

TEXT = "Ada Brook works in Leeds."


def conll(documents):
    lines = (
        "-DOCSTART- O\n\n"
        + "".join("".join(f"{w} {'B-X' if w.istitle() else 'O'}\n" for w in s.split()) + "\n" for s in own)
        for own in documents
    )
    return "".join(lines)


def test_a_tagger_and_its_tags_are_explained(tmcli, samples):
    tmcli("run", samples / "trade_notes.jsonl")
    overview = tmcli("explain", "--top", "4", "--json").json
    assert {own["label"]: len(own["terms"]) for own in overview["classes"]} == {"company": 4, "person": 4, "place": 4}
    assert {line.split("\t")[0] for line in tmcli("explain", "--label", "place").out.splitlines()} == {"place"}
    found = tmcli("explain", TEXT, "--json").json
    assert [own["tag"] for own in found["reasons"]] == found["tags"] and found["spans"][0]["text"] == "Ada Brook"
    assert all(own["rival"][2:] != (own["label"] or "") for own in found["reasons"])
    (leeds,) = tmcli("explain", TEXT, "--label", "place", "--against", "person", "--json").json["reasons"]
    assert leeds["token"] == "Leeds" and leeds["rival"].endswith("-person")
    first = tmcli("export", "corpus", "--json").rows[0]
    stored = tmcli("explain", "--id", first["id"], "--json").json
    assert stored["part"] and sum(own["true"].startswith("B-") for own in stored["reasons"]) == len(first["spans"])
    assert "company, person, place" in tmcli("explain", TEXT, "--against", "city", status=2).err
    tmcli("export", "model", "-o", "m.pkl")
    assert tmcli("explain", TEXT, "--model", "m.pkl", "-p", "none", "--json").json == found


def test_a_tagger_that_reads_a_column_is_explained_on_conll(tmcli, write):
    path = write("a.conll", "".join(f"dog{n} NN B-NP\nruns VB O\n\n" for n in "abcdefghijkl"))
    tmcli("run", path)
    assert "'column2'" in tmcli("explain", "dog runs", status=2).err
    rows = tmcli("explain", "--file", path, "--json").rows
    assert len(rows) == 12 and tmcli("explain", "--id", rows[0]["id"], "--json").json["tags"] == ["B-NP", "O"]


def test_entities_come_from_annotations_or_a_tagger(tmcli, write):
    stories = [(a, b, n) for a, b in (("ada", "leeds"), ("bob", "turin"), ("cyd", "quito")) for n in range(8)]
    rows = [{"text": f"{a} saw {b} on day {n}", "label": [[0, 3, "PER"], [8, 13, "LOC"]]} for a, b, n in stories]
    tmcli("run", write("a.jsonl", "\n".join(map(json.dumps, rows))))
    tmcli("ingest", write("raw.txt", "\n".join(row["text"] for row in rows)), "--name", "raw")
    for flags in (), ("--corpus", "raw", "--tagger", "default"):
        found = tmcli("mine", "links", "--between", "entities:per,entities:LOC", *flags, "--json").rows
        assert {(row["first"], row["second"], row["count"]) for row in found} == {(a, b, 8) for a, b, _ in stories}
    assert "--tagger" in tmcli("mine", "links", "--between", "entities", "--corpus", "raw").err
    assert "LOC, PER" in tmcli("mine", "links", "--between", "entities:ORG", status=2).err
    assert "--between entities" in tmcli("mine", "links", "--between", "terms", "--tagger", "default", status=2).err


def test_audit_finds_leaks_and_unlike_annotations(tmcli, write):
    train = conll([[f"Ada saw item{n} there" for n in range(12)]]) + "Ada O\nsaw O\nitem0 B-X\nthere O\n\n"
    tmcli(
        "ingest", write("train.conll", train), "--test", write("test.conll", conll([["Ada saw item5 there", "Bo ran"]]))
    )
    found = tmcli("audit", "--json").json
    assert (found["leaked_test_documents"], found["copy_groups"], found["conflicting_groups"]) == (1, 2, 1)
    assert "item0" in found["conflicting_labels"][0]["text"]
    assert "evaluate --cv --errors" in found["not_checked"]["suspect_labels"]


def test_label_refuses_a_tagged_corpus(tmcli, samples, table, snapshot):
    tmcli("ingest", samples / "trade_notes.conll")
    first, before = tmcli("export", "corpus", "--json").rows[0], snapshot()
    assert "tokens or spans" in tmcli("label", table([(first["id"], "x")], ("id", "label")), status=2).err
    assert snapshot() == before


@pytest.mark.parametrize("seed", range(3))
def test_a_short_sentence_does_not_join_documents(tmcli, write, seed):
    long = "Ada wrote this very long sentence and then quoted it word for word in story"
    documents = [[f"Ada saw item{n}", "Thanks a lot", f"{long} {n // 2} {n // 2} {n // 2}"] for n in range(40)]
    tmcli("ingest", write("a.conll", conll(documents)))
    result = tmcli("split", "--seed", seed, "--json")
    assert 12 <= result.json["parts"]["test"] <= 36 and "flatters" not in result.err
    parts = [row["part"] for row in tmcli("export", "split", "--json").rows]
    assert all(len(set(parts[n : n + 6])) == 1 for n in range(0, 120, 6))


def test_only_true_copies_count_as_overlap(tmcli, write):
    train, test = ([[f"{name} saw item{n}", "Thanks a lot"] for n in range(5)] for name in ("Ada", "Bob"))
    tmcli("ingest", write("train.conll", conll(train)), "--test", write("test.conll", conll(test)))
    assert tmcli("split", "--json").json["overlap"] == 5


def test_crf_is_among_the_learners(tmcli):
    assert "crf" in tmcli("train", "--help").out and "crf" in tmcli("train", "--learner", "cfr", status=2).err
    assert ("crf", "dropout") in {
        (row["learner"], row.get("setting")) for row in tmcli("train", "--list", "--json").rows
    }
