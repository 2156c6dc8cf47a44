"""Document formats through the whole reader: folders, archives, rejection and the public corpora."""

import re
from collections import Counter

import pytest

from tmcli.errors import InputError
from tmcli.readers.batches import concatenate
from tmcli.readers.options import ReadOptions
from tmcli.readers.reading import Reading

MAIL = "From: ann@example.org\nSubject: Hours\n\nAt nine.\n"


def read(path, **options):
    return concatenate(list(Reading([str(path)], ReadOptions(**options))))


def write(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text, encoding="utf-8")
    return folder


def test_maildirs(tmp_path):
    names = ["ham/cur/1717408920.M1P2.host,S=5", "spam/new/1717408921.M1P3.host"]
    documents = read(write(tmp_path, dict.fromkeys(names, MAIL) | {"ham/dovecot-uidlist": "3 V1 N2\n"}))
    assert (documents.text, documents.labels) == (["Hours\n\nAt nine."] * 2, [("ham",), ("spam",)])
    assert documents.id is None


def test_single_mails_are_known_by_path(tmp_path):
    documents = read(write(tmp_path, {"a.eml": MAIL, "b": MAIL}), label=("from",))
    assert (documents.id, documents.labels) == (["a.eml", "b"], [("ann@example.org",)] * 2)


def test_the_lists_that_come_with_reuters_are_no_documents(tmp_path):
    story = '<REUTERS NEWID="1"><TEXT>Oats rose.</TEXT></REUTERS>'
    write(tmp_path, {"reut2-000.sgm": story, "all-topics-strings.lc.txt": "oat", "README.txt": "About"})
    assert read(tmp_path).text == ["Oats rose."]


def test_a_malformed_document_is_named_or_set_aside(tmp_path):
    write(tmp_path, {"news.trec": "<DOC><DOCNO>1</DOCNO>a</DOC>\n<DOC>b</DOC>\n<DOC><DOCNO>3</DOCNO>c</DOC>\n"})
    with pytest.raises(InputError, match=r"news\.trec\D+2\b.*DOCNO"):
        read(tmp_path / "news.trec")
    reading = Reading([str(tmp_path / "news.trec")], ReadOptions(skip_bad=True))
    assert [id for batch in reading for id in batch.id] == ["1", "3"]
    assert [rejected.line for rejected in reading.rejected] == [2]


def test_spamassassin(corpora):
    documents = read(corpora / "spamassassin" / "messages.tar.gz")
    assert Counter(documents.labels) == {("ham",): 4150, ("spam",): 1896}
    assert all(documents.text) and all(documents.date)
    # These few were damaged before they were collected.
    assert sum(bool(re.search("\ufffd|â€|Ã[\x80-\xbf]", text)) for text in documents.text) <= 7
    for words in ("不看會後悔", "汽车、交通行业", "しじみともものコラボレーション", "부동산정보", "РЕАЛЬНЫЕ"):
        assert any(words in text for text in documents.text)


def test_reuters(corpora):
    documents = read(corpora / "reuters21578" / "reuters21578.tar.gz")
    assert Counter(documents.part) == {"train": 9603, "test": 3299, "unused": 8676}
    assert documents.id == [str(number) for number in range(1, 21579)]
    assert all(documents.date)
    earnings = Counter(part for part, labels in zip(documents.part, documents.labels, strict=True) if "earn" in labels)
    assert (earnings["train"], earnings["test"]) == (2877, 1087)
    assert not any(re.search("\ufffd|&lt;|&#|Blah blah|[\x00-\x08]", text) for text in documents.text)
