import json

import numpy as np
import openpyxl
import pytest
from scipy import io, sparse
from sklearn.datasets import load_svmlight_file
from sklearn.feature_extraction.text import TfidfVectorizer

from tmcli.stages.intake import shards

TEXTS = ["=1+1 is two", 'a "quoted", text\nof two lines', "null", "烤鸭 é 👍", "- a list", "plain words"]
OUTCOMES = {
    "label": ["-1", "NA", None, "007", "-1", "NA"],
    "labels": [["a", "b c"], [], ["a"], ["é"], ["a"], ["b c"]],
    "target": [-1.5, 2.0, None, 1e-7, 4.25, 1234.5],
}


@pytest.mark.parametrize("format", ["jsonl", "json.gz", "csv", "tsv", "xlsx", "parquet"])
@pytest.mark.parametrize("outcome", OUTCOMES)
def test_a_corpus_is_ingested_back_as_it_was(tmcli, tmp_path, exported, format, outcome):
    rows = [
        {"id": f"00{n}", "body": text, outcome: value, "sent": f"2026-02-0{n + 1} 10:30", "user": f"u{n}"}
        for n, (text, value) in enumerate(zip(TEXTS, OUTCOMES[outcome], strict=True))
    ]
    for name, part in ("a.jsonl", rows[:4]), ("b.jsonl", rows[4:]):
        (tmp_path / name).write_text("\n".join(map(json.dumps, part)))
    tmcli("ingest", "a.jsonl", "--test", "b.jsonl")
    before = exported("corpus")
    assert list(before["000"]) == ["id", "text", outcome, "date", "part", "user"]
    assert [(row["text"], row[outcome]) for row in before.values()] == list(zip(TEXTS, OUTCOMES[outcome], strict=True))
    assert tmcli("export", "corpus", "-o", f"out.{format}", "--verbatim", "--json").json["rows"] == 6
    tmcli("ingest", f"out.{format}")
    assert exported("corpus") == before


def test_fasttext_lines(tmcli, table, exported):
    tmcli("ingest", table([("one\ntwo", "a b"), ("say __label__x", "c")]))
    assert tmcli("export", "corpus", "--format", "fasttext").out == "__label__a_b one two\n__label__c say _label__x\n"
    tmcli("export", "corpus", "-o", "a.ft")
    assert tmcli("ingest", "a.ft", "--json").json["labels"] == {"a_b": 1, "c": 1}


def test_a_part_of_each_kind_holds_the_same_documents(tmcli, trained, exported):
    test = [id_ for id_, row in exported("split").items() if row["part"] == "test"]
    assert len(test) == 84
    for kind in ("corpus", "split", "tokens"):
        assert list(exported(kind, "--part", "test")) == test
    assert [
        line.rpartition(" # ")[2] for line in tmcli("export", "features", "--part", "test").out.splitlines()
    ] == test


def test_matrices_equal_scikit_learns(tmcli, sample, exported, monkeypatch):
    monkeypatch.setattr(shards, "SHARD_DOCUMENTS", 100)
    tmcli("ingest", sample)
    tmcli("featurize", "--type", "words:1", "--weighting", "tfidf")
    train, test = ([row["tokens"] for row in exported("tokens", "--part", p).values()] for p in ("train", "test"))
    vocabulary = [row["feature"] for row in tmcli("export", "features", "--json").rows]
    expected = TfidfVectorizer(analyzer=list, vocabulary=vocabulary).fit(train).transform(test)
    facts = [
        tmcli("export", "features", "--part", "test", "-o", f"a.{x}", "--json").json for x in ("svm", "mtx", "npz")
    ]
    matrix, numbers = load_svmlight_file("a.svm", n_features=facts[0]["features"], zero_based=False)
    for written in (matrix, io.mmread("a.mtx"), sparse.load_npz("a.npz")):
        np.testing.assert_allclose(written.toarray(), expected.toarray(), atol=1e-6)
    labels = [row["label"] for row in exported("corpus", "--part", "test").values()]
    assert numbers.tolist() == [facts[0]["classes"][label] for label in labels]


def test_a_stale_model_is_exported_as_it_is(tmcli, trained):
    tmcli("split", "--seed", 1)
    assert "stale" in tmcli("export", "model", "-o", "model.bin").err
    assert (trained / "model.bin").read_bytes() == (trained / "tmproject/model/default/1/model.pkl").read_bytes()
    tmcli("promote")
    by_file, by_name = (tmcli("predict", "data.csv", "--model", model).out for model in ("model.bin", "production"))
    assert by_file == by_name


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("corpus -o a.doc", "--format"),
        ("corpus --format svmlight", "fasttext"),
        ("corpus --part validation -o a.csv", "no validation"),
        ("corpus --part tset", "train"),
        ("corpus default@7", "default@1"),
        ("model", "-o"),
        ("model --part test -o a.pkl", "--part"),
        ("thing", "corpus"),
    ],
)
def test_what_cannot_be_exported_leaves_no_file(tmcli, trained, line, cause):
    assert cause in tmcli("export", *line.split(), status=2).err
    assert sorted(path.name for path in trained.iterdir()) == ["data.csv", "tmproject"]


def test_fasttext_lines_end_only_with_their_documents(tmcli, tmp_path, exported):
    ends = ["\r\n", "\n\n", "\n\r", *"\n\v\f\r\x1c\x1d\x1e\x1f\x85\u2028\u2029"]
    (tmp_path / "a.jsonl").write_text("\n".join(json.dumps({"text": f"a{end}b{end}"}) for end in ends))
    tmcli("ingest", "a.jsonl")
    tmcli("export", "corpus", "-o", "a.ft")
    lines = [" ".join(row["text"].splitlines()) + "\n" for row in exported("corpus").values()]
    assert (tmp_path / "a.ft").read_bytes() == "".join(lines).encode()


@pytest.mark.parametrize("texts", [["", "a b", "", "", "c", ""], ["", "..."]])
def test_documents_without_tokens_keep_their_rows(tmcli, tmp_path, exported, monkeypatch, texts):
    monkeypatch.setattr(shards, "SHARD_DOCUMENTS", 2)
    (tmp_path / "a.jsonl").write_text("\n".join(json.dumps({"text": text}) for text in [*texts, "d"]))
    tmcli("ingest", "a.jsonl")
    tmcli("preprocess")
    found = [[token for token in row["tokens"] if token.isalpha()] for row in exported("tokens").values()]
    assert found == [text.strip(".").split() for text in [*texts, "d"]]


def test_an_unedited_sheet_changes_no_label(tmcli, table):
    rows = [("=a", "awful thing", "-"), ("'b", "great thing", "+"), ("c", "ask them", "@finance")]
    tmcli("ingest", table(rows, ("id", "text", "label")))
    tmcli("export", "corpus", "-o", "sheet.csv")
    assert tmcli("label", "sheet.csv", "--json").json["unchanged"] == 3


def test_a_blank_cell_leaves_a_workbooks_numbers_as_numbers(tmcli, tmp_path):
    workbook = openpyxl.Workbook()
    for row in ("text", "amount"), ("came late", 1.5), ("was torn", None), ("is fine", 3):
        workbook.active.append(row)
    workbook.save(tmp_path / "sheet.xlsx")
    tmcli("ingest", "sheet.xlsx", "--label", "none")
    assert [row["amount"] for row in tmcli("export", "corpus", "--json").rows] == [1.5, None, 3]
