"""A Word document with its tables, text boxes and notes, as it reads with tracked changes accepted.

The XML is read directly: python-docx's paragraphs leave out tracked insertions, content controls and text boxes.
"""

import io
import posixpath
import zipfile
import zlib
from collections.abc import Iterator

from lxml import etree

from tmcli.readers import limits
from tmcli.readers.options import ReadOptions
from tmcli.readers.records import MalformedError, Record

_OLE_SIGNATURE = b"\xd0\xcf\x11\xe0"
# Formatting, text that was deleted or moved away, pronunciation guides, and a text box's copy for older programs.
_SKIPPED = frozenset({"pPr", "rPr", "del", "moveFrom", "rt", "Fallback"})
_CHARACTERS = {"tab": "\t", "ptab": "\t", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}


def parse(data: bytes, options: ReadOptions) -> Iterator[Record]:
    if data.startswith(_OLE_SIGNATURE):
        raise MalformedError("the document is encrypted or in the old .doc format; save it as .docx with no password")
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as package:
            parts = _related_parts(package, "")
            main = parts["officeDocument"]
            document = _xml(package, main)
            if _name(document) != "document":
                raise MalformedError("this Office file is not a Word document; give its --format")
            related = _related_parts(package, main)
            notes = [_xml(package, related[kind]) for kind in ("footnotes", "endnotes") if kind in related]
            properties = list(_xml(package, parts["core-properties"])) if "core-properties" in parts else []
    except (zipfile.BadZipFile, zlib.error, EOFError, KeyError, RuntimeError, ValueError):
        raise MalformedError("the file is damaged, or is not a .docx document") from None
    lines = "".join(_text(root) for root in [document, *notes]).split("\n")
    found = {_name(element): element.text for element in properties}
    columns = {"title": found.get("title"), "author": found.get("creator"), "created": found.get("created")}
    yield Record("\n".join(filter(None, map(str.strip, lines))), columns=columns)


def _related_parts(package: zipfile.ZipFile, part: str) -> dict[str, str]:
    """The parts within the package that a part points to, by the kind of relationship."""
    folder, name = posixpath.split(part)
    listing = posixpath.join(folder, "_rels", f"{name}.rels")
    present = set(package.namelist())
    targets = {
        posixpath.basename(link.get("Type", "")): posixpath.normpath(posixpath.join(folder, link.get("Target", "")))
        for link in (_xml(package, listing) if listing in present else ())
    }
    return {kind: target.lstrip("/") for kind, target in targets.items() if target.lstrip("/") in present}


def _xml(package: zipfile.ZipFile, part: str) -> etree._Element:
    entry = package.getinfo(part)
    # zipfile stops at the stated size, so a false one gains nothing.
    if entry.file_size > min(
        limits.WHOLE_FILE_BYTES, max(limits.DOCUMENT_BYTES, limits.UNPACK_RATIO * entry.compress_size)
    ):
        raise MalformedError(f"{part} would unpack to {entry.file_size // limits.MB} MB, which is over the limit")
    parser = etree.XMLParser(resolve_entities=False, no_network=True, remove_comments=True, remove_pis=True)
    try:
        with package.open(entry) as stream:
            tree = etree.parse(stream, parser)
    except etree.XMLSyntaxError as error:
        raise MalformedError(f"{part} is damaged: {error.msg}") from None
    if tree.docinfo.doctype:
        raise MalformedError(f"{part} has a document type declaration, which Word never writes")
    return tree.getroot()


def _text(element: etree._Element) -> str:
    """libxml2 refuses more than 256 levels, which bounds the recursion."""
    name = _name(element)
    if name == "t":
        return element.text or ""
    if name in _SKIPPED:
        return ""
    text = "".join(map(_text, element))
    if name == "tc":
        return text.strip() + "\t"
    if name == "txbxContent":
        return "\n" + text
    return text + ("\n" if name in ("p", "tr") else _CHARACTERS.get(name, ""))


def _name(element: etree._Element) -> str:
    # Without the namespace, which differs between the strict and the transitional format.
    return str(element.tag).rpartition("}")[2]
