"""TREC documents: <DOC> elements with a <DOCNO>, holding news fields or a crawled web page."""

import re
from collections.abc import Iterator
from dataclasses import replace
from typing import BinaryIO

from tmcli.readers.decoding import decode_and_name
from tmcli.readers.formats._sgml import element, plain, split_elements
from tmcli.readers.options import ReadOptions
from tmcli.readers.records import MalformedError, Record

# Each collection names its fields differently, so all are text but those known to be bookkeeping.
_BOOKKEEPING = frozenset(
    {"docno", "docid", "docoldno", "fileid", "first", "second", "profile", "parent", "date", "date_time", "dd",
     "doctype", "length", "page", "pub", "ht", "url"}
)  # fmt: skip
_OPENING = re.compile(r"<([A-Za-z][\w.-]*)(?:\s[^<>]*)?>")
_CLOSING = re.compile(r"</([A-Za-z][\w.-]*)>")
_CRAWL_HEADER_END = b"</DOCHDR>"
_LONGEST_COLUMN = 1000


def split(stream: BinaryIO) -> Iterator[tuple[int, bytes]]:
    return split_elements(stream, "DOC")


def parse(data: bytes, options: ReadOptions) -> Iterator[Record]:
    head, is_crawled, page = data.partition(_CRAWL_HEADER_END)
    page, closed, _ = page.rpartition(b"</DOC>")
    # A crawled page has an encoding of its own.
    piece, encoding = decode_and_name(head + is_crawled + closed, options.encoding)
    fields = list(_fields(element(piece, "DOC")[1]))
    columns = {name: text for name, text in reversed(fields) if name not in ("", "text", "body", "dochdr")}
    if not columns.get("docno"):
        raise MalformedError("this <DOC> element has no <DOCNO>")
    columns = {name: columns[name] for name, _ in fields if 0 < len(columns.get(name, "")) <= _LONGEST_COLUMN}
    if is_crawled:
        from tmcli.readers.formats import html

        url = next((text.split()[0] for name, text in fields if name == "dochdr" and text), None)
        for record in html.parse(page, options):
            yield replace(record, id=columns["docno"], columns={**columns, "url": url, **record.columns})
    else:
        text = "\n\n".join(text for name, text in fields if text and name not in _BOOKKEEPING)
        yield Record(text, id=columns["docno"], columns=columns, encoding=encoding)


def _fields(content: str) -> Iterator[tuple[str, str]]:
    """The lower-case name and the text of each outermost element. Text between them has the name ""."""
    last_closing = {found[1]: found.start() for found in _CLOSING.finditer(content)}
    position = 0
    for opening in _OPENING.finditer(content):
        if opening.start() >= position and last_closing.get(opening[1], -1) >= opening.end():
            end = content.index(f"</{opening[1]}>", opening.end())
            yield "", plain(content[position : opening.start()])
            yield opening[1].lower(), plain(content[opening.end() : end])
            position = end
    yield "", plain(content[position:])
