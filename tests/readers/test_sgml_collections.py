import io
from datetime import datetime

import pytest

from tmcli.readers import limits, registry
from tmcli.readers.formats import reuters, trec
from tmcli.readers.options import ReadOptions
from tmcli.readers.records import MalformedError

FULL = "&#2;<TITLE>OATS &lt;OAT> UP</TITLE><DATELINE> OSLO - </DATELINE><BODY>Oats &amp; rye rose.&#3;</BODY>"
TREC = b"""<DOC>
<DOCNO> N-1 </DOCNO><DATE>910514</DATE>
<HEADLINE>Oats up</HEADLINE>
<TEXT><P>Long&hyph;term, 1 < 2 at AT&T.</P></TEXT>
</DOC>
<DOC><DOCNO>N-2</DOCNO>
Bare words
</DOC>
"""


def story(text=FULL, split="TRAIN", topics="YES"):
    return f"""<REUTERS TOPICS="{topics}" LEWISSPLIT="{split}" NEWID="7">
<DATE> 2-MAR-1987 15:01:01.79&#5;F</DATE><TOPICS><D>oat</D><D>grain</D><D>oat</D></TOPICS><PLACES><D>norway</D></PLACES>
<UNKNOWN>f0704</UNKNOWN><TEXT>{text}</TEXT>
</REUTERS>
""".encode()


def read(format, data):
    return [record for _, piece in format.split(io.BytesIO(data)) for record in format.parse(piece, ReadOptions())]


def test_a_reuters_story():
    data = b'<!DOCTYPE lewis SYSTEM "lewis.dtd">\n' + story()
    [record] = read(reuters, data)
    assert registry.sniff(data) == "reuters"
    assert (record.id, record.text, record.labels) == ("7", "OATS <OAT> UP\n\nOats & rye rose.", ("oat", "grain"))
    assert (record.date, record.columns["places"]) == (datetime(1987, 3, 2, 15, 1, 1), ["norway"])


def test_briefs_and_unprocessed_stories():
    data = story("******<TITLE>OATS UP\n</TITLE>Blah blah blah.") + story("&#2;\nOATS 1,337")
    assert [record.text for record in read(reuters, data)] == ["OATS UP", "OATS 1,337"]


def test_the_mod_apte_split():
    data = story() + story(split="TEST") + story(topics="NO") + story(split="NOT-USED")
    assert [record.part for record in read(reuters, data)] == ["train", "test", "unused", "unused"]


def test_trec_documents():
    first, second = read(trec, TREC)
    assert registry.sniff(TREC) == "trec"
    assert (first.id, first.text) == ("N-1", "Oats up\n\nLong-term, 1 < 2 at AT&T.")
    assert first.columns == {"docno": "N-1", "date": "910514", "headline": "Oats up"}
    assert (second.id, second.text) == ("N-2", "Bare words")


def test_a_crawled_page():
    page = "<meta charset=koi8-r><script>x</script><p>Привет".encode("koi8-r")
    [record] = read(trec, b"<DOC><DOCNO>W</DOCNO><DOCHDR>\nhttp://example.org/ 200\n</DOCHDR>" + page + b"</DOC>")
    assert (record.id, record.text, record.columns["url"]) == ("W", "Привет", "http://example.org/")


@pytest.mark.parametrize("block", [1, 3, 7, 1000])
def test_pieces_do_not_depend_on_the_block_size(block, monkeypatch):
    monkeypatch.setattr(limits, "BLOCK_BYTES", block)
    pieces = list(trec.split(io.BytesIO(TREC)))
    assert [line for line, _ in pieces] == [1, 6]
    assert b"".join(piece for _, piece in pieces) == TREC


@pytest.mark.parametrize(
    ("data", "reason"),
    [
        (TREC[:-8], "never closed"),
        (TREC.replace(b"</DOC>", b"", 1), "never closed"),
        (TREC + b"stray", "outside"),
        (b"stray" + TREC, "outside"),
        (b"<DOC>words</DOC>", "no <DOCNO>"),
    ],
)
def test_malformed_trec(data, reason):
    with pytest.raises(MalformedError, match=reason):
        read(trec, data)
