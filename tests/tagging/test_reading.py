import json
from collections import Counter

import pytest

from tmcli.errors import InputError
from tmcli.readers import batches, limits
from tmcli.readers.options import ReadOptions
from tmcli.readers.reading import Reading
from tmcli.tagging.tokenizing import Habits, cut_texts

CONLL = "-DOCSTART- -X- O\n\n# # O\n5 CD O\nAda NNP B-PER\n\n#tag NN O\nin IN O\nNew NNP B-LOC\nYork NNP I-LOC\n"


def read(path, **options):
    reading = Reading([str(path)], ReadOptions(**options))
    return batches.concatenate(list(reading)), reading


@pytest.mark.parametrize("name", ["a.conll", "a.txt", "eng.train", "a.tsv", "a", "x.test.annotated"])
@pytest.mark.parametrize(
    "change",
    [
        str,
        lambda s: s.replace(" ", "\t"),
        lambda s: "\ufeff" + s.replace("\n", " \r\n"),
        lambda s: s.replace(" ", "   "),
    ],
)
def test_conll_whatever_its_name_and_spacing(write, name, change):
    documents, reading = read(write(name, change(CONLL)))
    assert documents.text == ["# 5 Ada", "#tag in New York"] and documents.line == [3, 7]
    assert documents.columns["tags"] == [["O", "O", "B-PER"], ["O", "O", "B-LOC", "I-LOC"]]
    assert documents.labels == [("PER",), ("LOC",)] and documents.threads[0] == documents.threads[1] != ()
    assert reading.choices.spans and reading.choices.given == ("column2",)


def test_label_picks_a_column_and_later_ones_are_not_given(write):
    documents, reading = read(write("a.conll", CONLL), label=("2",))
    assert (
        documents.columns["tags"][0] == ["#", "CD", "NNP"] and not reading.choices.spans and not reading.choices.given
    )


def test_numbered_tokens_comments_and_headers(write):
    documents, reading = read(write("a.tsv", "# source\tx\n1\tAda\tB-PER\n2\tran\tO\n\n1\tGo\tO\n"))
    assert documents.text == ["Ada ran", "Go"] and reading.choices.given == ()
    documents, reading = read(write("b.conll", "word pos ner\nAda NNP B-PER\nran VBD O\n"))
    assert documents.text == ["Ada ran"] and reading.choices.given == ("pos",)


@pytest.mark.parametrize(
    ("content", "format"),
    [
        ("text\tlabel\ngood\tPOS\nbad\tNEG\n", "tsv"),
        ("Roses red\nViolets blue\n\nSugar sweet\nSo true\n", "lines"),
        ("Plan B\nVitamin E\nPlan B\n", "lines"),
        ("The DET\ndog NOUN\nran VERB\n\nIt PRON\nsat VERB\n", "conll"),
    ],
)
def test_what_only_resembles_conll(write, content, format):
    assert read(write("a.txt", content))[1].choices.format == format


def test_sentences_are_whole_however_the_file_is_cut(samples, monkeypatch):
    whole = read(samples / "trade_notes.conll")[0]
    monkeypatch.setattr(limits, "BLOCK_BYTES", 97)
    assert read(samples / "trade_notes.conll")[0] == whole


@pytest.mark.parametrize(
    ("old", "new", "line"),
    [("in IN O", "in O", 8), ("in IN O", "in x IN O", 8), ("NNP I-LOC", "NNP I_LOC", 10), ("#tag NN O", "#tag O", 7)],
)
def test_a_bad_line_is_named_or_set_aside(write, old, new, line):
    path = write("a.txt", CONLL.replace(old, new))
    with pytest.raises(InputError, match=f"a.txt, line {line}:"):
        read(path)
    documents, reading = read(path, skip_bad=True)
    assert documents.text == ["# 5 Ada"] and [own.line for own in reading.rejected] == [line]


def test_conllu(write):
    def line(number, form, tag="_", misc="_"):
        return "\t".join([number, form, "_", tag, *"_____", misc]) + "\n"

    lines = [line("1-2", "zum"), line("1", "zu", "ADP"), line("2", "dem", "DET"), line("2.1", "x")]
    content = "".join(
        ["# newdoc id = d\n# sent_id = s\n", *lines, line("3", "See", "NOUN", "SpaceAfter=No"), line("4", "!", "PUNCT")]
    )
    documents, reading = read(write("a.txt", content))
    assert (documents.text, documents.id, documents.threads) == (["zu dem See!"], ["s"], [("d",)])
    assert documents.columns["tags"] == [["ADP", "DET", "NOUN", "PUNCT"]] and not reading.choices.given
    with pytest.raises(InputError, match="line 7: this line has 9 columns"):
        read(write("b.conllu", content.replace("See\t_", "See")))


ADA, ROME = {"start": 2, "end": 5, "label": "PER"}, {"start": 9, "end": 13, "label": "LOC"}


@pytest.mark.parametrize(
    "record",
    [
        {"label": [[8, 13, "LOC"], [2, 5, "PER"]], "relations": [[1, 0, "in"]]},
        {
            "entities": [
                {"id": n, "start_offset": s["start"], "end_offset": s["end"], "label": s["label"]}
                for n, s in ((7, ADA), (3, ROME))
            ],
            "relations": [{"id": 1, "from_id": 7, "to_id": 3, "type": "in"}],
        },
        {
            "spans": [ADA, ROME],
            "answer": "accept",
            "relations": [{"head": 1, "child": 3, "head_span": ADA, "child_span": ROME, "label": "in"}],
        },
    ],
)
def test_spans_as_tools_export_them(write, record):
    documents, _ = read(write("a.jsonl", json.dumps({"text": "👍 Ada in Rome", **record})))
    assert documents.columns["spans"] == [[(2, 5, "PER"), (9, 13, "LOC")]]
    assert documents.columns["relations"] == [[(0, 1, "in")]]


def test_the_last_annotation_of_a_label_studio_task_counts(write):
    results = [[{"value": {"start": 0, "end": 3, "labels": [label]}}] for label in ("LOC", "PER")]
    task = {"data": {"text": "Ada in Rome"}, "annotations": [{"result": result} for result in results]}
    documents, _ = read(write("a.json", json.dumps([task])))
    assert documents.columns["spans"] == [[(0, 3, "PER")]]


@pytest.mark.parametrize(
    "spans",
    [
        [[4, 99, "a"]],
        [[3, 1, "a"]],
        [[-1, 2, "a"]],
        [[2, 2, "a"]],
        [[3, 4, "a"]],
        [[0, 5, "a"], [4, 7, "b"]],
        [[0, 3]],
        "x",
    ],
)
def test_an_impossible_span_names_its_line(write, spans):
    records = [{"text": "Ada ran", "label": own} for own in ([[0, 3, "a"]], [], [[4, 7, "a"]], spans)]
    with pytest.raises(InputError, match=r"a\.jsonl, line 4: "):
        read(write("a.jsonl", "\n".join(map(json.dumps, records))))


def test_spans_beside_a_class_are_metadata_unless_named(write):
    path = write("a.jsonl", json.dumps({"text": "👍 Ada in Rome", "intent": "travel", "entities": [ADA]}))
    assert read(path)[0].labels == [("travel",)] and read(path, label=("entities",))[0].labels == [("PER",)]


def test_raw_text_is_cut_as_the_training_sentences_were():
    text = "  Dr. Müller's 👍 so-called firm, Acme Inc., didn't pay. Why? 他来了。好"
    habits = Habits.of(Counter(["'s", "n't", "Inc.", "well-known", "Dr."]))
    cut = cut_texts(["", text], habits)
    assert " ".join(cut.forms[:13]) == "Dr. Müller 's 👍 so-called firm , Acme Inc. , did n't pay"
    assert [text[start:end] for start, end in cut.bounds] == cut.forms
    assert [cut.forms[start] for start in cut.sentences[:-1]] == ["Dr.", "Why", "他", "好"]
