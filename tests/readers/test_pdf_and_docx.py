import io
import zipfile

import pytest

from tmcli.readers import limits
from tmcli.readers.formats import docx, pdf
from tmcli.readers.options import ReadOptions
from tmcli.readers.records import MalformedError

NAMESPACES = 'xmlns="http://schemas.openxmlformats.org/wordprocessingml/2006/main"'


def read(format, data):
    [record] = format.parse(data, ReadOptions())
    return record


def pdf_of(*pages, trailer=""):
    """A PDF with a list of lines for each page."""
    kids = " ".join(f"{4 + 2 * n} 0 R" for n in range(len(pages)))
    objects = [
        "<</Type/Catalog/Pages 2 0 R>>",
        f"<</Type/Pages/Kids[{kids}]/Count {len(pages)}>>",
        "<</Type/Font/Subtype/Type1/BaseFont/Helvetica/Encoding/WinAnsiEncoding>>",
    ]
    for lines in pages:
        content = "BT /F 12 Tf 14 TL 20 180 Td " + "".join(f"({line}) Tj T* " for line in lines) + "ET"
        resources = "/MediaBox[0 0 300 200]/Resources<</Font<</F 3 0 R>>>>"
        objects.append(f"<</Type/Page/Parent 2 0 R{resources}/Contents {len(objects) + 2} 0 R>>")
        objects.append(f"<</Length {len(content)}>>stream\n{content}\nendstream")
    body = "".join(f"{n} 0 obj\n{text}\nendobj\n" for n, text in enumerate(objects, 1))
    return f"%PDF-1.4\n{body}trailer\n<</Root 1 0 R{trailer}>>\n%%EOF\n".encode("cp1252")


def docx_of(body, prologue="", footnote=""):
    def relationships(kind, target):
        return f'<Relationships><Relationship Type="a/{kind}" Target="{target}"/></Relationships>'

    data = io.BytesIO()
    with zipfile.ZipFile(data, "w", zipfile.ZIP_DEFLATED) as package:
        package.writestr("_rels/.rels", relationships("officeDocument", "/word/main.xml"))
        package.writestr("word/_rels/main.xml.rels", relationships("footnotes", "notes.xml"))
        package.writestr("word/main.xml", f"{prologue}<document {NAMESPACES}><body>{body}</body></document>")
        package.writestr("word/notes.xml", f"<footnotes {NAMESPACES}><footnote>{footnote}</footnote></footnotes>")
    return data.getvalue()


def paragraph(text):
    return f"<p><r><t>{text}</t></r></p>"


def test_pdf_pages_and_hyphenation():
    record = read(pdf, pdf_of(["The café is extra-", "ordinary.", "Come in."], [], ["Page three"]))
    assert record.text == "The café is extraordinary.\nCome in.\n\nPage three"
    assert (record.columns["pages"], record.columns["pages_without_text"]) == (3, 1)


@pytest.mark.parametrize(
    ("data", "reason"),
    [
        (pdf_of([]), "OCR"),
        (pdf_of(["a"], trailer=f"/Encrypt<</Filter/Standard/V 1/R 2/P -4/O({'o' * 32})/U({'u' * 32})>>"), "encrypted"),
        (b"%PDF-1.4\nnothing", "damaged"),
        (b"", "damaged"),
    ],
)
def test_unreadable_pdf(data, reason):
    with pytest.raises(MalformedError, match=reason):
        read(pdf, data)


def test_docx_runs_tables_changes_boxes_and_notes():
    box = f"<txbxContent>{paragraph('Boxed')}</txbxContent>"
    body = (
        "<p><pPr><tabs><tab/></tabs></pPr><r><t>Ca</t></r><hyperlink><r><t>fé</t><tab/></r></hyperlink>"
        "<del><r><delText>shut</delText></r></del><ins><r><t>open</t></r></ins><r><instrText>PAGE</instrText></r>"
        f"<AlternateContent><Choice>{box}</Choice><Fallback>{box}</Fallback></AlternateContent></p>"
        f"<tbl><tr><tc>{paragraph('Tea')}</tc><tc>{paragraph('2')}</tc></tr></tbl>"
    )
    assert read(docx, docx_of(body, footnote=paragraph("Daily"))).text == "Café\topen\nBoxed\nTea\t2\nDaily"


@pytest.mark.parametrize(
    ("data", "reason"),
    [
        (b"plain text", "damaged"),
        (docx_of(paragraph("a"))[:200], "damaged"),
        (docx_of("<p>"), "damaged"),
        (docx_of("<p>" * 1000 + "</p>" * 1000), "depth"),
        (b"\xd0\xcf\x11\xe0\xa1\xb1", "encrypted"),
    ],
    ids=["text", "cut", "unclosed", "deep", "encrypted"],
)
def test_unreadable_docx(data, reason):
    with pytest.raises(MalformedError, match=reason):
        read(docx, data)


def test_docx_entities_are_refused(tmp_path):
    (tmp_path / "other.txt").write_text("other")
    prologue = f'<!DOCTYPE document [<!ENTITY x SYSTEM "{(tmp_path / "other.txt").as_uri()}">]>'
    with pytest.raises(MalformedError, match="document type"):
        read(docx, docx_of(paragraph("&x;"), prologue))


def test_docx_that_unpacks_too_far(monkeypatch):
    monkeypatch.setattr(limits, "DOCUMENT_BYTES", 1000)
    with pytest.raises(MalformedError, match="over the limit"):
        read(docx, docx_of(paragraph("a" * 1_000_000)))
