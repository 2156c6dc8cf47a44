"""Write rows of ids, texts and labels in each format that tmcli reads."""

import bz2
import gzip
import html
import mailbox
import re
import shutil
import textwrap
from collections.abc import Iterator
from pathlib import Path

from benchmarks.inputs import COLUMNS, read_rows, write_rows

Row = dict[str, str]
_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f]")
_MENU = "".join(f'<li class="item"><a href="/section/{number}.html">Section {number}</a></li>' for number in range(20))


def write_formats(sources: list[Path], paths: list[Path], count: int) -> float:
    """Write `count` rows to each path, in the format of its suffix, repeating if need be. Returns the MB of text.

    A path such as `folder.html` becomes a folder for each class, with a file for each document.
    """
    rows = [row for source in sources for row in read_rows(source)]
    step = max(len(rows) // count, 1)
    rows = [rows[number * step % len(rows)] | {"id": f"d{number}"} for number in range(count)]
    for path in paths:
        _write(rows, path)
    return sum(len(row["text"].encode()) for row in rows) / 1e6


def _write(rows: list[Row], path: Path) -> None:
    if path.suffix in (".gz", ".bz2"):
        packing = gzip if path.suffix == ".gz" else bz2
        path.write_bytes(packing.compress(path.with_suffix("").read_bytes(), 1))
    elif path.suffix == ".zip":
        shutil.make_archive(str(path.with_suffix("")), "zip", path.with_suffix(""))
    elif path.stem == "folder":
        for row in rows:
            (folder := path / row["label"]).mkdir(parents=True, exist_ok=True)
            _FILES[path.suffix](_CONTROL.sub("", row["text"]), folder / f"{row['id']}{path.suffix}")
    elif path.suffix == ".xlsx":
        import polars

        polars.DataFrame(rows).select(COLUMNS).write_excel(path)
    elif path.suffix in _LINES:
        path.write_text("".join(f"{line}\n" for line in _LINES[path.suffix](rows)), "utf-8")
    else:
        write_rows(rows, path)


def _flat(row: Row) -> str:
    return " ".join(row["text"].split())


def _arff(rows: list[Row]) -> Iterator[str]:
    classes = ",".join(sorted({row["label"] for row in rows}))
    yield f"@relation texts\n@attribute text string\n@attribute class {{{classes}}}\n@data"
    for row in rows:
        yield "'{}',{}".format(re.sub(r"['\\]", r"\\\g<0>", _flat(row)), row["label"])


def _trec(rows: list[Row]) -> Iterator[str]:
    for row in rows:
        yield f"<DOC>\n<DOCNO> {row['id']} </DOCNO>\n<TEXT>\n{html.escape(row['text'], False)}\n</TEXT>\n</DOC>"


def _page(text: str, path: Path) -> None:
    body = "".join(f'<div class="part"><p>{html.escape(part)}</p></div>\n' for part in text.split("\n\n"))
    head = f'<head><meta charset="utf-8"><title>{path.stem}</title><script>var a = 1;</script></head>'
    path.write_text(f"<!DOCTYPE html><html>{head}<body><nav><ul>{_MENU}</ul></nav>{body}</body></html>", "utf-8")


def _docx(text: str, path: Path) -> None:
    import docx

    document = docx.Document()
    for line in text.split("\n")[:200]:
        document.add_paragraph(line)
    document.save(str(path))


def _pdf(text: str, path: Path) -> None:
    lines = textwrap.wrap(re.sub(r"[()\\]", "", text), 90)[:60]
    content = "BT /F 9 Tf 12 TL 40 800 Td " + "".join(f"({line}) Tj T* " for line in lines) + "ET"
    objects = [
        "<</Type/Catalog/Pages 2 0 R>>",
        "<</Type/Pages/Kids[3 0 R]/Count 1>>",
        "<</Type/Page/Parent 2 0 R/MediaBox[0 0 595 842]/Resources<</Font<</F 4 0 R>>>>/Contents 5 0 R>>",
        "<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>",
        f"<</Length {len(content)}>>stream\n{content}\nendstream",
    ]
    body = "".join(f"{number} 0 obj\n{own}\nendobj\n" for number, own in enumerate(objects, 1))
    path.write_bytes(f"%PDF-1.4\n{body}trailer\n<</Root 1 0 R>>\n%%EOF\n".encode("ascii", "replace"))


def write_mailboxes(archive: Path, folder: Path, mbox: Path) -> None:
    """The messages of an archive as files in a folder, and as one mbox."""
    shutil.unpack_archive(archive, folder, filter="data")
    box = mailbox.mbox(mbox)
    for path in sorted(path for path in folder.rglob("*") if path.is_file()):
        box.add(path.read_bytes())
    box.close()


_LINES = {
    ".ft": lambda rows: (f"__label__{row['label']} {_flat(row)}" for row in rows),
    ".txt": lambda rows: map(_flat, rows),
    ".arff": _arff,
    ".trec": _trec,
}
_FILES = {".txt": lambda text, path: path.write_text(text, "utf-8"), ".html": _page, ".docx": _docx, ".pdf": _pdf}
