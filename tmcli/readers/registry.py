"""The formats, by their --format name. Each is a module of `formats`, imported when a file needs it.

A table format defines `read(source: Source) -> Iterator[Rows]`; its columns are then given their roles.

A document format defines `parse(data: bytes, options: ReadOptions) -> Iterable[Record]`, a pure function that may run
in another process, and raises `MalformedError`. It gets the whole file, unless the module also defines
`split(stream: BinaryIO) -> Iterable[tuple[int, bytes]]`, which cuts a file of many documents into pieces, each
with the number of its first line. Such a module may define `is_whole(name: str, head: bytes) -> bool` for the files
that hold just one document, whose path is then its id.
"""

import re
from collections.abc import Iterable
from functools import cache
from importlib import import_module
from types import ModuleType
from typing import NamedTuple


class Format(NamedTuple):
    module: str
    suffixes: tuple[str, ...] = ()
    # A pattern that the file's first bytes match, for files whose name does not tell. The first to match wins.
    signature: bytes | None = None
    table: bool = False

    @cache  # noqa: B019
    def load(self) -> ModuleType:
        return import_module(f"tmcli.readers.formats.{self.module}")


# An mbox envelope, or a block of headers among which is one that only mail has.
_MAIL = (
    rb"(?i)From \S[^\n]*\d:\d\d[^\n]*\n[!-9;-~]+:|(?:[!-9;-~]+:[^\n]*+\n(?:[ \t][^\n]*+\n)*+)*"
    rb"(?:(?:Received|Return-Path|Delivered-To|Message-ID|MIME-Version):|From:[^\n]*@)"
)

FORMATS = {
    "csv": Format("delimited", (".csv", ".psv"), table=True),
    "tsv": Format("delimited", (".tsv", ".tab"), table=True),
    "jsonl": Format("jsonl", (".jsonl", ".ndjson"), rb'\s*\{ *"[^\n]*(\}\s*\n|\Z)', table=True),
    "json": Format("json", (".json",), rb'\s*(\[\s*)?\{\s*"', table=True),
    "parquet": Format("parquet", (".parquet", ".pq"), rb"PAR1", table=True),
    "excel": Format("spreadsheet", (".xlsx", ".xlsm", ".xlsb", ".xls"), table=True),
    "ods": Format("spreadsheet", (".ods",), table=True),
    "fasttext": Format("fasttext", (".ft",), rb"\s*+(__label__\S|([^\n]*[ \t]__label__\S++[ \r]*+\n){2})", table=True),
    "arff": Format("arff", (".arff",), rb"(?i)\s*(%[^\n]*\n\s*)*@relation\s", table=True),
    "conll": Format("conll", (".conll", ".iob", ".iob2", ".bio", ".bioes", ".bmes"), table=True),
    "conllu": Format("conllu", (".conllu",), table=True),
    "pdf": Format("pdf", (".pdf",), rb"%PDF-"),
    "docx": Format("docx", (".docx", ".docm")),
    "reuters": Format("reuters", (), rb"\s*(<!DOCTYPE lewis\b|<REUTERS\s)"),
    "trec": Format("trec", (".trec", ".trectext", ".trecweb"), rb"(?is)\s*<DOC>.*?<DOCNO>"),
    "html": Format(
        "html", (".html", ".htm", ".xhtml"), rb"(?is)\s*+(<\?xml[^>]*>\s*)?(?><!--.*?-->\s*)*<(!doctype )?html\b"
    ),
    "mail": Format("mail", (".eml", ".mbox", ".mbx"), _MAIL),
    "lines": Format("lines", table=True),
    "text": Format("text", (".txt", ".text")),
    "markdown": Format("text", (".md", ".markdown", ".rst")),
}

SENTENCE_FORMATS = ("conll", "conllu")
SNIFFED_BYTES = 8192


@cache
def by_suffix(suffix: str) -> str | None:
    return next((name for name, format in FORMATS.items() if suffix in format.suffixes), None)


def sniff(head: bytes, among: Iterable[str] = FORMATS) -> str | None:
    """The format that a file's first bytes show, if any."""
    head = head[:SNIFFED_BYTES].removeprefix(b"\xef\xbb\xbf")
    for name in among:
        if (signature := _signature(name)) and signature.match(head):
            return name
    return None


@cache
def _signature(name: str) -> re.Pattern[bytes] | None:
    return re.compile(own) if (own := FORMATS[name].signature) else None
