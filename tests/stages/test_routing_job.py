"""The slips of a routing job: spreadsheets as they are saved, forgotten flags, gates, and odd corpora."""

import csv
import random
import warnings
from pathlib import Path

import pytest

TICKETS = [(f"{word} matter number {n}", word) for word in ("late", "torn", "charged") for n in range(10)]


def rows_of(path):
    with open(path, newline="", encoding="utf-8-sig") as file:
        return list(csv.reader(file))


@pytest.mark.parametrize(
    ("content", "texts"),
    [
        ("id,text\n,\n1,late\n,\n\n2,torn\n,\n", ["", "late", "", "torn", ""]),
        ("Export,\n,\nid,text\n1,late\n,\n2,torn\n", ["late", "", "torn"]),
        ('text\nlate\n\n""\ntorn\n', ["late", "", "", "torn"]),
    ],
)
def test_predict_keeps_rows_of_empty_cells(tmcli, table, content, texts):
    tmcli("run", table(TICKETS))
    Path("new.csv").write_text(content)
    tmcli("predict", "new.csv", "-o", "routed.csv")
    header, *rows = rows_of("routed.csv")
    assert [row[header.index("text")] for row in rows] == texts
    assert [row[-1] == "true" for row in rows] == [not text for text in texts]
    assert tmcli("ingest", "new.csv", "--json").json["documents"] == 2


def test_a_helpdesk_export_needs_no_flags(tmcli, table):
    rows = [(n, ("chat", "web")[n % 2], text, label if n else "") for n, (text, label) in enumerate(TICKETS)]
    said = tmcli("run", table(rows, ("Ticket #", "Channel", "Description", "Queue"))).err
    assert "label from Queue; id from Ticket #" in said and "1 unlabelled" in said


def test_forgotten_columns_are_pointed_out(tmcli, table):
    rows = [(("chat", "web")[n % 2], "help", text, label) for n, (text, label) in enumerate(TICKETS)]
    export = table(rows, ("channel", "subject", "body", "desk"))
    assert "'desk'" in tmcli("run", export, status=2).err
    tmcli("ingest", export, "--text", "subject", "--text", "body", "--label", "desk")
    assert "label" not in tmcli("audit", export).err
    assert "was read with --text" in tmcli("ingest", export, "--label", "desk").err


def test_another_seed_keeps_the_split_and_the_learner(tmcli, table):
    export = table([(*row, n % 10) for n, row in enumerate(TICKETS)], ("text", "label", "customer"))
    tmcli("ingest", export)
    tmcli("split", "--group", "customer")
    tmcli("train", "--learner", "rocchio")
    tmcli("run", export, "--seed", "1")
    split, model = (tmcli("show", kind, "--json").json["options"] for kind in ("split", "model"))
    assert (split["group"], split["seed"], model["learner"], model["seed"]) == ("customer", 1, "rocchio", 1)


@pytest.mark.parametrize("has_ids", [False, True])
def test_label_reads_back_the_sheet_of_another_file(tmcli, table, has_ids):
    def sheet(id_, label):
        tmcli("predict", table([(id_, "box was wet")], ("id", "text"), "new.csv"), "--uncertain", 1, "-o", "sheet.csv")
        header, row = rows_of("sheet.csv")
        return table([[*row[:2], label, *row[3:]]], header, "sheet.csv")

    tmcli("run", table([(n, *row) for n, row in enumerate(TICKETS)], ("id" if has_ids else "n", "text", "label")))
    added = tmcli("label", sheet("new", "torn"), "--json").json
    assert (added["labelled"], added["documents"], added["labels"]["torn"]) == (1, 31, 11)
    changed = tmcli("label", sheet("new", "late"), "--json").json
    assert (changed["corrected"], changed["documents"], changed["labels"]["late"]) == (1, 31, 11)
    if has_ids:
        assert "has another text" in tmcli("label", sheet("3", "torn"), status=2).err


def test_slips_in_gates_and_their_files(tmcli, table):
    tmcli("run", table(TICKETS))
    assert "may be unset" in tmcli("evaluate", "--markdown", "", status=2).err
    assert "of their own" in tmcli("evaluate", "--markdown", "out", "--junit", "./out", status=2).err
    assert "a lower log_loss is better" in tmcli("evaluate", "--min", "log_loss=0").err
    assert "missed" not in tmcli("promote").err
    tmcli("evaluate", "--max", "accuracy=0.1", "--by", "label", status=1)
    assert "missed the gate" in tmcli("promote").err
    assert "no table" in tmcli("export", "model", "-o", "data.csv", status=2).err
    assert "standard input" in tmcli("predict", "my parcel is late.", status=2).err


def test_a_run_that_missed_its_gate_can_be_compared(tmcli, table):
    tmcli("ingest", table([(n, text) for n, (text, _) in enumerate(TICKETS)], ("id", "text")))
    Path("queries.tsv").write_text("q1\tlate\nq2\ttorn\n")
    Path("qrels.txt").write_text("q1 0 3 1\nq2 0 13 1\n")
    batch = ["search", "--queries", "queries.tsv", "--qrels", "qrels.txt"]
    tmcli(*batch)
    tmcli(*batch, "--name", "short", "--top", 1, "--min", "map=0.9", status=1)
    assert [row["run"] for row in tmcli("compare", "default", "short", "--json").json["models"]][1] == "short@1"


def test_a_one_class_model_is_scored_on_its_own_classes(tmcli, table):
    tmcli("run", table(TICKETS))
    tmcli("train", "--learner", "rocchio", "--name", "other")
    tmcli("train", "--learner", "one-class", "--set", "class=late", "--name", "odd")
    scores = tmcli("evaluate", "--model", "odd", "--json").json
    assert {name: own["support"] for name, own in scores["classes"].items()} == {"late": 2, "outlier": 4}
    assert [*map(sum, scores["confusion"])] == [2, 4]
    assert {row["name"] for row in tmcli("compare", "--json").json["models"]} == {"default", "other"}


@pytest.mark.parametrize("count", [5, 8, 10])
def test_a_few_numbers_still_have_a_test_part(tmcli, table, count):
    rows = [(text, n / 2) for n, (text, _) in enumerate(TICKETS[:count])]
    assert tmcli("run", table(rows), "--target", "label", "--json").json["documents"] == round(count / 5)


def test_a_model_that_learned_nothing_is_called_so(tmcli, table):
    assert "baseline" not in tmcli("run", table(TICKETS)).err
    assert "no better here than the baseline" in tmcli("run", table([*TICKETS[:9], TICKETS[-1]])).err


def test_many_rare_classes(tmcli, table):
    draw = random.Random(0)
    texts = [
        (f"k{c} " + " ".join(f"w{draw.randrange(900)}" for _ in range(4)), c) for c in range(120) for _ in range(3)
    ]
    assert len(tmcli("ingest", table([(text, f"c{c}") for text, c in texts[::2]])).out.splitlines()) < 40
    tmcli("featurize", "--type", "words")
    tmcli("evaluate")
    assert max(map(len, tmcli("show", "evaluation").out.splitlines())) < 200
    assert len(tmcli("explain", "--label", "c1000", status=2).err) < 200
    with warnings.catch_warnings():
        warnings.simplefilter("error", RuntimeWarning)
        assert tmcli("audit", "--json").json["checked_labels"]


def test_a_lexicon_that_matches_nothing(tmcli, table):
    Path("words.txt").write_text("zebra\n")
    assert "occurs in the 24 training" in tmcli("run", table(TICKETS), "--type", "lexicon:words.txt", status=2).err


def test_an_empty_test_part_is_explained(tmcli, table):
    assert "more distinct ones" in tmcli("run", table(TICKETS[::10]), status=2).err
