import json

import pytest

from tmcli.stages.intake import shards

WITH_ID = ("id", "text", "label")


def test_missing_looking_values_stay_strings(tmcli, table, exported):
    tmcli("ingest", table([("007", "null", "NA"), ("8", "None", "nan")], WITH_ID))
    assert exported("corpus")["007"] == {"id": "007", "text": "null", "label": "NA"}


def test_a_missing_target_is_counted(tmcli, tmp_path, exported):
    (tmp_path / "a.csv").write_text("text;target\none;4\ntwo;3,5\nthree;n/a\n")
    assert tmcli("ingest", "a.csv", "--json").json["unlabelled"] == 1
    assert [row["target"] for row in exported("corpus").values()] == [4, 3.5, None]


def test_spellings_of_a_label_are_merged(tmcli, table):
    result = tmcli("ingest", table([("a", "spam"), ("b", "Spam"), ("c", "spam "), ("d", "ham")]), "--json")
    assert result.json["labels"] == {"ham": 1, "spam": 3}
    assert "'Spam' as the label 'spam'" in result.err


def test_a_whole_number_is_one_label_with_or_without_its_point(tmcli, table, exported):
    tmcli("ingest", table(zip("abcdef", ["1", "1", "1.0", "-1", "-1", "-1.0"], strict=True)))
    assert {row["label"] for row in exported("corpus").values()} == {"1", "-1"}


def test_a_repeated_id(tmcli, table, exported):
    data = table([("1", "first", "x"), ("2", "other", "y"), ("1", "last", "x")], WITH_ID)
    error = tmcli("ingest", data, "--id", "id", status=2).err
    assert all(words in error for words in ("line 2", "line 4", "--on-duplicate"))
    assert tmcli("ingest", data, "--json").json["columns"]["id"] is None
    assert [row["source_id"] for row in exported("corpus").values()] == ["1", "2", "1"]
    for policy, count, text in ("first", 2, "first"), ("last", 2, "last"), ("rename", 3, "first"):
        tmcli("ingest", data, "--on-duplicate", policy)
        assert (len(rows := exported("corpus")), rows["1"]["text"]) == (count, text)


def test_ids_from_content_survive_reordering(tmcli, table, texts, exported):
    rows = [(texts(), label) for label in "xy" * 5] + [("twice", "x")] * 2
    tmcli("ingest", table(rows))
    before = exported("corpus")
    tmcli("ingest", table(rows[::-1]))
    assert exported("corpus") == before
    assert len(before) == 12


@pytest.mark.parametrize("first_column", [0, 1])
def test_appending_doubles_nothing(tmcli, table, texts, exported, tmp_path, monkeypatch, first_column):
    monkeypatch.setattr(shards, "SHARD_DOCUMENTS", 4)
    rows = [(f"d{number}", texts(), "xy"[number % 2])[first_column:] for number in range(20)]
    old, new = (table(part, WITH_ID[first_column:], name) for part, name in ((rows[:10], "a.csv"), (rows[5:], "b.csv")))
    tmcli("ingest", old)
    summaries = [tmcli("ingest", data, "--append", "--json").json for data in (new, new, old)]
    assert [(s["documents"], s["added"], s["skipped"]) for s in summaries] == [(20, 10, 5), (20, 0, 15), (20, 0, 10)]
    assert [(row["text"], row["label"]) for row in exported("corpus").values()] == [row[-2:] for row in rows]
    versions = tmp_path / "tmproject/corpus/default"
    assert (versions / "HEAD").read_text() == "2\n"
    assert (versions / "1/texts/00000.parquet").samefile(versions / "2/texts/00000.parquet")


def test_appending_a_changed_text_under_a_held_id(tmcli, table, exported, snapshot):
    tmcli("ingest", table([("1", "old", "x"), ("2", "other", "y")], WITH_ID))
    before, changed = snapshot(), table([("1", "new", "x")], WITH_ID)
    assert "--on-duplicate" in tmcli("ingest", changed, "--append", status=2).err
    assert snapshot() == before
    tmcli("ingest", changed, "--append", "--on-duplicate", "last")
    assert {id_: row["text"] for id_, row in exported("corpus").items()} == {"1": "new", "2": "other"}


def test_appending_says_when_it_passes_over_a_new_label(tmcli, table, exported):
    tmcli("ingest", table([("1", "a", "x"), ("2", "b", "y")], WITH_ID))
    assert "tmcli label" in tmcli("ingest", table([("1", "a", "y"), ("2", "b", "Y")], WITH_ID), "--append").err
    assert exported("corpus")["1"]["label"] == "x"


def test_numbers_cannot_be_appended_to_classes(tmcli, table, snapshot):
    tmcli("ingest", table([("a", "x"), ("b", "y")]))
    before = snapshot()
    assert "--label" in tmcli("ingest", table([("c", 1.5), ("d", 2.5)], ("text", "score")), "--append", status=2).err
    assert snapshot() == before


def test_bad_records_are_set_aside(tmcli, tmp_path):
    (tmp_path / "a.jsonl").write_text('{"text": "a"}\n{"text": \n{"text": "b"}\n')
    assert "line 2" in tmcli("ingest", "a.jsonl", status=2).err
    assert tmcli("ingest", "a.jsonl", "--skip-bad", "--json").json["rejected"] == 1
    assert json.loads((tmp_path / "tmproject/corpus/default/1/rejected.jsonl").read_text())["line"] == 2


def test_labels_are_corrected_and_outlive_a_new_ingest(tmcli, table, exported):
    rows = [("1", "a", "x"), ("2", "b", "y"), ("3", "c", ""), ("4", "d", "y")]
    tmcli("ingest", table(rows, WITH_ID))
    sheet = table([("1", "Y"), ("2", "y"), ("3", "z"), ("4", "")], ("id", "label"), "fixes.csv")
    summary = tmcli("label", sheet, "--json").json
    assert (summary["labelled"], summary["corrected"], summary["unchanged"]) == (1, 1, 1)
    assert not tmcli("label", sheet, "--json").json["built"]
    assert "tmcli label" in tmcli("show", "corpus").out
    data = table([*rows, ("5", "e", "x")], WITH_ID)
    tmcli("ingest", data)
    corpus = exported("corpus", "--provenance")
    assert [row["label"] for row in corpus.values()] == ["y", "y", "z", "y", "x"]
    assert [corpus[id_]["label_source"] for id_ in "12"] == ["fixes.csv line 2", None]
    assert tmcli("ingest", data, "--discard-labels", "--json").json["labels"] == {"x": 2, "y": 2}


def test_an_unlabelled_corpus_can_be_labelled(tmcli, table):
    tmcli("ingest", table([("1", "a b"), ("2", "c d"), ("3", "e f")], ("id", "text")))
    summary = tmcli("label", table([("1", "x"), ("2", "y")], ("id", "label")), "--json").json
    assert (summary["task"], summary["unlabelled"]) == ("binary", 1)


@pytest.mark.parametrize(("rows", "cause"), [([("9", "x")], "'9'"), ([("1", "x"), ("1", "y")], "line 3")])
def test_a_bad_sheet_of_labels_changes_nothing(tmcli, table, snapshot, rows, cause):
    tmcli("ingest", table([("1", "a", "x"), ("2", "b", "y")], WITH_ID))
    before = snapshot()
    assert cause in tmcli("label", table(rows, ("id", "label")), status=2).err
    assert snapshot() == before


@pytest.mark.parametrize(
    ("content", "words", "cause"),
    [
        (None, ["ingest"], "no such file"),
        ("text,label\na,x\n", ["ingest", "--text", "body"], "no column 'body'"),
        ("", ["ingest"], "bad.csv"),
        ("text,label\n", ["ingest"], "bad.csv"),
        ("text,label\n,x\n,y\n", ["ingest"], "empty"),
        ("text,label\na b,x\nc d,x\n", ["run"], "only one class"),
        ("text\na b\nc d\n", ["run"], "no labels"),
    ],
)
def test_bad_input_leaves_the_project_as_it_was(tmcli, table, snapshot, tmp_path, content, words, cause):
    if content is not None:
        (tmp_path / "bad.csv").write_text(content)
    for _ in ("no project", "a project"):
        before = snapshot()
        assert cause in tmcli(*words, "bad.csv", status=2).err
        assert snapshot() == before
        tmcli("ingest", table([("a", "x"), ("b", "y")]))


@pytest.mark.parametrize("command", ["train", "evaluate"])
def test_one_class_is_refused_before_anything_is_built(tmcli, table, snapshot, command):
    tmcli("ingest", table([("a b", "x"), ("c d", "x")]))
    before = snapshot()
    assert "only one class" in tmcli(command, status=2).err
    assert snapshot() == before


def test_appended_documents_that_are_left_behind_are_pointed_out(tmcli, table):
    first, late = table([("one text", "a")], name="first.csv"), table([("another text", "b")], name="late.csv")
    for again, is_told in (([first], True), ([first, late], False)):
        tmcli("ingest", first)
        tmcli("ingest", late, "--append")
        assert ("had appended documents" in tmcli("ingest", *again).err) == is_told
