"""A PDF's text layer, read with PDFium. Its scripts are never run."""

import re
from collections.abc import Iterator
from contextlib import closing

import pypdfium2

from tmcli.readers import limits
from tmcli.readers.options import ReadOptions
from tmcli.readers.records import MalformedError, Record

# PDFium joins a word that was hyphenated at the end of a line, and leaves one of these where the hyphen was.
_MARKS = re.compile("[\x02\ufffe\xad\r\0]")
_LOCKED = (pypdfium2.raw.FPDF_ERR_PASSWORD, pypdfium2.raw.FPDF_ERR_SECURITY)


def parse(data: bytes, options: ReadOptions) -> Iterator[Record]:
    try:
        with closing(pypdfium2.PdfDocument(data)) as document:
            pages = list(_page_texts(document))
            columns = {name.lower(): document.get_metadata_value(name) or None for name in ("Title", "Author")}
    except pypdfium2.PdfiumError as error:
        if error.err_code in _LOCKED:
            raise MalformedError("the PDF is encrypted; save a copy without its password") from None
        raise MalformedError("the file is damaged, or is not a PDF") from None
    if not any(pages):
        raise MalformedError(
            "the PDF holds no text, as with a scan; add a text layer with an OCR tool such as ocrmypdf"
        )
    columns |= {"pages": len(pages), "pages_without_text": pages.count("")}
    yield Record("\n\n".join(filter(None, pages)), columns=columns)


def _page_texts(document: pypdfium2.PdfDocument) -> Iterator[str]:
    length = 0
    for page in document:
        with closing(page), closing(page.get_textpage()) as layer:
            text = _MARKS.sub("", layer.get_text_range()).strip()
        length += len(text)
        if length > limits.DOCUMENT_BYTES:
            raise MalformedError(limits.TOO_LONG)
        yield text
