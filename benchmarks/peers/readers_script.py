"""Reading a format with the library that a user would pick for it, and keeping the table as Parquet.

Usage: readers_script.py READER PATH. Unlike `ingest`, these check nothing, and neither hash nor fingerprint.
"""

import bz2
import gzip
import io
import json
import re
import sys
from pathlib import Path

import polars as pl


def opened(path):
    return {".gz": gzip.open, ".bz2": bz2.open}.get(path.suffix, open)(path, "rt", encoding="utf-8", newline="")


def files(path):
    """The name and content of each file in a folder or an archive."""
    if path.suffix == ".zip":
        import zipfile

        with zipfile.ZipFile(path) as archive:
            yield from ((info.filename, archive.read(info)) for info in archive.infolist() if not info.is_dir())
    elif path.suffix == ".gz":
        import tarfile

        with tarfile.open(path) as archive:
            yield from ((info.name, archive.extractfile(info).read()) for info in archive if info.isfile())
    else:
        yield from ((str(file), file.read_bytes()) for file in path.glob("**/*.*") if file.is_file())


def each_file(text_of):
    return lambda path: [(name, text_of(data)) for name, data in files(path)]


def with_csv(path):
    import csv

    return list(csv.reader(opened(path), delimiter="\t" if ".tsv" in path.suffixes else ","))[1:]


def with_json(path):
    return json.load(opened(path)) if path.suffix == ".json" else list(map(json.loads, opened(path)))


def with_polars(path):
    read = {".csv": pl.read_csv, ".jsonl": pl.read_ndjson, ".json": pl.read_json, ".parquet": pl.read_parquet}
    return read[path.suffix](path)


def with_calamine(path):
    from python_calamine import CalamineWorkbook

    return [list(map(str, row)) for row in CalamineWorkbook.from_path(path).get_sheet_by_index(0).to_python()[1:]]


def with_liac_arff(path):
    import arff

    return arff.load(opened(path))["data"]


def with_split(path):
    """Lines, with or without a label in front."""
    return [line.rstrip().split(" ", path.suffix == ".ft") for line in opened(path)]


def sentences(path):
    """CoNLL and CoNLL-U, a list for each column."""
    found = []
    for block in opened(path).read().strip().split("\n\n"):
        rows = [line.split("\t" if "\t" in line else " ") for line in block.split("\n") if not line.startswith("# ")]
        found.append(list(map(list, zip(*rows, strict=True))))
    return found


def page_text(data):
    from selectolax.lexbor import LexborHTMLParser

    page = LexborHTMLParser(data)
    links = " ".join(link.attributes["href"] or "" for link in page.css("a[href]"))
    page.strip_tags(["script", "style", "nav"])
    return page.body.text(separator=" ") + links


def docx_text(data):
    import docx

    return "\n".join(paragraph.text for paragraph in docx.Document(io.BytesIO(data)).paragraphs)


def pdf_text(data):
    import pypdfium2

    return "\n".join(page.get_textpage().get_text_range() for page in pypdfium2.PdfDocument(data))


def mail_row(message):
    parts = [part for part in message.walk() if part.get_content_maintype() == "text"]
    text = "\n".join(part.get_payload(decode=True).decode(errors="replace") for part in parts)
    return [text, *(ascii(str(message[name])) for name in ("subject", "from", "to", "date", "message-id"))]


def with_email(path):
    import email
    import mailbox

    if path.suffix == ".mbox":
        return list(map(mail_row, mailbox.mbox(path)))
    return [mail_row(email.message_from_bytes(data)) for _, data in files(path)]


def with_lxml(path):
    """The stories of Reuters-21578, or TREC documents."""
    from lxml import html

    if path.suffix == ".trec":
        elements = html.fromstring(b"<html>" + path.read_bytes()).iter("doc")
        return [(own.findtext("docno"), own.find("text").text_content()) for own in elements]
    parts = [re.sub(rb"&#\d\d?;", b"", data) for name, data in files(path) if name.endswith(".sgm")]
    stories = [story for data in parts for story in html.fromstring(b"<html>" + data).iter("reuters")]
    return [
        (own.get("newid"), " ".join(own.xpath("topics/d/text()")), own.find("text").text_content()) for own in stories
    ]


READERS = {
    "csv": with_csv,
    "json": with_json,
    "polars": with_polars,
    "calamine": with_calamine,
    "liac-arff": with_liac_arff,
    "str.split": with_split,
    "a loop": sentences,
    "pathlib": each_file(bytes.decode),
    "zipfile": each_file(bytes.decode),
    "selectolax": each_file(page_text),
    "python-docx": each_file(docx_text),
    "pypdfium2": each_file(pdf_text),
    "email": with_email,
    "mailbox": with_email,
    "lxml": with_lxml,
}

if __name__ == "__main__":
    rows = READERS[sys.argv[1]](Path(sys.argv[2]))
    if isinstance(rows, list):
        by_name = isinstance(rows[0], dict)
        rows = pl.DataFrame(rows if by_name else {str(n): own for n, own in enumerate(zip(*rows, strict=True))})
    rows.write_parquet("table.parquet", compression="lz4")
    print(json.dumps({"documents": len(rows)}))
