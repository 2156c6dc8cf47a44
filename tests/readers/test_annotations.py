import json
import random

import pytest

from tmcli.errors import InputError

ENTITIES = "Ada B-PER\nran O\nhome O\n\nGo O\nto O\nRome B-LOC\n"
PARTS_OF_SPEECH = "The DET\ndog NOUN\nran VERB\n\nIt PRON\nsat VERB\n"
GERMEVAL = (
    "#\thttp://example.org/a\t[2010-02-23]\n1\tDie\tO\tO\n2\tUni\tB-ORG\tO\n3\tBonn\tI-ORG\tB-LOC\n4\tlädt\tO\tO\n\n"
    "#\texample.org vom 2.3.2009\t[2009-03-02]\t\n1\tAda\tB-PER\tO\n2\tkam\tO\tO\n"
)


def units(text):
    return len(text.encode("utf-16-le")) // 2


def assert_kept_apart(tmcli, a, b, reason):
    assert reason in tmcli("ingest", a, b, status=2).err
    assert reason in tmcli("ingest", a, "--test", b, status=2).err
    tmcli("ingest", a)
    assert reason in tmcli("ingest", b, "--append", status=2).err


def lines(*records):
    return "\n".join(json.dumps({"text": text, "spans": spans}) for text, spans in records)


def covered(documents):
    return [
        [text[a:b] for a, b, _ in own] for text, own in zip(documents.text, documents.columns["spans"], strict=True)
    ]


@pytest.mark.parametrize("length", [len, units])
@pytest.mark.parametrize("seed", range(5))
def test_offsets_in_either_unit_cover_the_same_words(read, write, length, seed):
    generator, records, names = random.Random(seed), [], []
    for _ in range(200):
        words = generator.choices(["👍", "😀😀", "𝐀", "a", "I", "to", "Rome", "#tag", "Zoë", "!"], k=8)
        at = generator.randrange(8)
        start = length(" ".join([*words[:at], ""]))
        records.append((" ".join(words), [[start, start + length(words[at]), "X"]]))
        names.append([words[at]])
    documents = read(write("a.jsonl", lines(*records)))
    assert covered(documents) == names
    assert ("UTF-16" in documents.notes) == (length is units)


def test_the_text_of_a_span_decides(read, write):
    for start in 4, 5:
        path = write(
            "a.jsonl", lines(("👍我住在北京市里", [{"start": start, "end": start + 2, "text": "北京", "label": "X"}]))
        )
        assert covered(read(path)) == [["北京"]]


def test_offsets_that_fit_both_ways_need_the_flag(read, write):
    path = write("a.jsonl", lines(("👍我住在北京市里", [[5, 7, "LOC"]])))
    with pytest.raises(InputError, match=r"line 1: after an emoji.*'京市'.*'北京'.*--offsets utf-16"):
        read(path)
    assert covered(read(path, offsets="utf-16")) == [["北京"]]
    assert covered(read(path, offsets="characters")) == [["京市"]]
    with pytest.raises(InputError, match="cuts an emoji"):
        read(write("b.jsonl", lines(("👍 Ada", [[1, 6, "X"]]))), offsets="utf-16")


@pytest.mark.parametrize("first, second", [(ENTITIES, PARTS_OF_SPEECH), (PARTS_OF_SPEECH, ENTITIES)])
def test_spans_and_plain_tags_do_not_mix(tmcli, write, first, second):
    a, b = write("a.conll", first), write("b.conll", second)
    assert_kept_apart(tmcli, a, b, "own --name")
    assert "c.conll, line " in tmcli("ingest", write("c.conll", (first + "\n") * 9 + second), status=2).err


def test_files_without_tags_mix_with_either(read, write):
    blank = write("b.conll", "Some _\nwords _\n")
    assert read(write("a.conll", ENTITIES), blank).labels == [("PER",), ("LOC",), ()]
    assert read(blank, write("c.conll", ENTITIES)).choices.spans


@pytest.mark.parametrize("name", ["NER-de-train.tsv", "a.conll", "a.txt"])
def test_the_outer_of_nested_spans_are_taken(read, write, name):
    documents = read(write(name, GERMEVAL))
    assert documents.text == ["Die Uni Bonn lädt", "Ada kam"] and documents.labels == [("ORG",), ("PER",)]
    assert documents.choices.given == () and "--label 4" in documents.notes
    assert read(write(name, GERMEVAL), label=("4",)).labels == [("LOC",), ()]
    assert read(write("b.conll", "1\tBonn\tB-LOC\tB-ORG\n"), like=documents.choices).labels == [("LOC",)]


def test_names_within_chunks_are_still_taken(read, write):
    content = "The DT B-NP O\nold JJ I-NP O\nAda NNP I-NP B-PER\nran VBD B-VP O\n"
    assert read(write("a.conll", content)).labels == [("PER",)]


def sentences_of(word, kind, count):
    return "\n".join(f"{word}{number} B-{kind}\nran O\n" for number in range(count))


@pytest.mark.parametrize(
    "first, second",
    [
        (sentences_of("Ada", "PER", 5), sentences_of("dog", "NP", 5)),
        (sentences_of("Ada", "PER", 1), sentences_of("Ada", "NP", 1)),
        (lines(("Ada ran", [[0, 3, "PER"]])), lines(("Ada ran", [[4, 7, "VP"]])).replace("spans", "entities")),
    ],
)
def test_two_sets_of_spans_do_not_mix(tmcli, write, first, second):
    a, b = write("a/spans.txt", first), write("b/spans.txt", second)
    assert_kept_apart(tmcli, a, b, "no type in common")


def test_files_of_one_set_of_spans_mix(tmcli, write):
    people, places = (write(f"{kind}.conll", sentences_of(kind, kind, 9)) for kind in ("PER", "LOC"))
    tmcli("ingest", people, places, write("both.conll", ENTITIES))
    tmcli("ingest", people, write("few.conll", sentences_of("Rome", "LOC", 2)))


def test_one_of_two_columns_of_spans_is_taken(read, write):
    path = write("a.jsonl", json.dumps({"text": "Ada ran", "spans": [[0, 3, "PER"]], "entities": [[4, 7, "VP"]]}))
    assert read(path).labels == [("PER",)] and "not 'entities'; --label chooses" in read(path).notes
    assert read(path, label=("entities",)).labels == [("VP",)]
    with pytest.raises(InputError, match="one column"):
        read(path, label=("spans", "entities"))
