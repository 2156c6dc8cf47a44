"""Taggers and names in German, Chinese and Hindi."""

import json
from collections import Counter
from itertools import pairwise, product

import pytest

from tmcli.tagging.names import capitalised_names, name_key, sure_names
from tmcli.tagging.passages import Passages
from tmcli.tagging.tokenizing import Habits, cut_texts


def sentences(text):
    cut = cut_texts([text], Habits())
    return [text[cut.bounds[start, 0] : cut.bounds[end - 1, 1]] for start, end in pairwise(cut.sentences)]


def annotated(*pieces):
    """A piece is some text, or some text and its label."""
    text, spans = "", []
    for piece in pieces:
        words, *label = [piece] if isinstance(piece, str) else piece
        spans += [[len(text), len(text) + len(words), *label]] * len(label)
        text += words
    return json.dumps({"text": text, "label": spans}) + "\n"


@pytest.mark.parametrize(
    "expected",
    [
        ["Seit dem 3. Mai ist z. B. Köln dabei.", "Es waren 3.", "Dann kam er."],
        ["„Wir bleiben.“", "Anna geht."],
        ["He left.", "“We stay.”"],
    ],
)
def test_sentences_end_where_a_reader_ends_them(expected):
    assert sentences(" ".join(expected)) == expected


def test_a_chinese_quotation_opens_the_next_sentence():
    assert sentences("他走了。“我们留下。”好") == ["他走了。", "“我们留下。”", "好"]


def test_an_abbreviation_inside_spans_ends_no_sentence(tmcli, write):
    names, cities = ["राम शर्मा", "सीता देवी", "अर्जुन सिंह", "ज़ाकिर ख़ान"], ["दिल्ली", "मुंबई", "पटना", "जयपुर", "आगरा"]
    rows = [annotated((f"पं. {a}", "PER"), " आज ", (b, "LOC"), " में हैं।") for a, b in product(names, cities)]
    assert tmcli("run", write("hi.jsonl", "".join(rows)), "--json").json["metrics"]["span_f1"] == 1
    row = tmcli("predict", write("new.txt", "पं. राम सिंह आज पटना में हैं।\n"), "--json").json
    assert [span["text"] for span in row["spans"]] == ["पं. राम सिंह", "पटना"] and len(row["sentences"]) == 1


def test_chinese_is_cut_as_its_training_files_were(tmcli, write):
    people, cities = ["王小明", "李华", "张伟", "欧阳静"], ["北京", "上海", "广州", "乌鲁木齐", "北京市"]
    blocks = [f"{a} B-PER\n住在 O\n{b} B-LOC\n。 O\n\n" for a, b in product(people, cities)]
    tmcli("run", write("words.txt", "".join(blocks)))
    row = tmcli("predict", write("new.txt", "王小明住在北京市。\n"), "--json").json
    assert row["tokens"] == ["王小明", "住在", "北京市", "。"] and row["tags"] == ["B-PER", "O", "B-LOC", "O"]
    assert row["offsets"] == [[0, 3], [3, 5], [5, 8], [8, 9]]
    cut = cut_texts(["", "在ABC 25年𠮷"], Habits.of(Counter("他在IBM工作了12年")))
    assert cut.forms == [*"在ABC25年𠮷"] and cut.bounds[:, 0].tolist() == [0, 1, 2, 3, 5, 6, 7, 8]


def test_names_keep_their_vowels_and_ignore_how_they_are_cut():
    assert name_key(["सीता"]) != name_key(["सती"])
    assert name_key([*"北京大学"]) == name_key(["北京", "大学"]) and len(name_key([*"北京大学"])) == 1
    assert name_key(["Ko\u0308ln"]) == name_key(["KÖLN"])


def test_relations_are_mined_among_annotated_spans(tmcli, write):
    pairs = [("青山公司", "广州"), ("东海银行", "上海"), ("北京大学", "北京")]
    rows = [annotated((a, "ORG"), "位于", (b, "LOC"), "。") for a, b in pairs]
    tmcli("ingest", write("zh.jsonl", "".join(rows)))
    row = tmcli("mine", "relations", "--pair", "青山公司，广州", "--pair", "东海银行,上海", "--json").json
    assert (row["first"], row["second"]) == pairs[2]


def test_a_capital_that_only_opens_a_sentence_makes_no_name():
    texts = ["Tonight I met Ada. Yesterday Acme Corp hired Ada, as of yesterday. Thanks for World War I."]
    passages = Passages.of(texts, {}, Habits())
    spans = sure_names(passages, capitalised_names(passages, frozenset({"i"})))
    assert [passages.quote(start, end) for start, end, _ in spans] == ["Ada", "Acme Corp", "Ada", "World War I"]


def test_a_text_is_cut_alike_beside_any_other():
    texts = ["Ask Mr", ". Then go", "Er kam.“", "so z. B", ". Gut", "Ja. “"]
    whole = cut_texts(texts, Habits())
    for text, first, last in zip(texts, whole.documents, whole.documents[1:], strict=False):
        own = [at - first for at in whole.sentences if first <= at <= last]
        assert own == cut_texts([text], Habits()).sentences.tolist()
