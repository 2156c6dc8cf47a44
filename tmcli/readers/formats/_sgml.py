"""What the SGML test collections share. They are not XML, and their DTDs are never read."""

import html
import re
from collections.abc import Iterator
from functools import cache, lru_cache
from typing import BinaryIO

from tmcli.readers import limits
from tmcli.readers.records import MalformedError

_TAG = re.compile(r"</?[A-Za-z][\w.-]*(?:\s[^<>]*)?/?>|<!--[^<>]*-->")
_ENTITY = re.compile(r"(&#?\w{1,32};)")
_CONTROLS = bytes([*range(0x09), *range(0x0B, 0x20), 0x7F])
# Those of the Federal Register; HTML has a sign for "blank", where a space is meant.
_OWN_ENTITIES = {"&hyph;": "-", "&blank;": " "}
_DECLARATION = re.compile(rb"\xef\xbb\xbf|<[!?][^<>]*>|\x1a")


def split_elements(stream: BinaryIO, name: str) -> Iterator[tuple[int, bytes]]:
    """The file cut before each `<name>`, so that a damaged element costs no other. `element` checks each piece."""
    opening = re.compile(rb"<%b[\s>]" % name.encode(), re.IGNORECASE)
    line, pending = 1, b""
    while block := stream.read(limits.BLOCK_BYTES):
        searched = max(len(pending) - len(name) - 1, 1)
        pending += block
        start = 0
        for found in opening.finditer(pending, searched):
            piece = pending[start : found.start()]
            if opening.match(piece) or _DECLARATION.sub(b"", piece).strip():
                yield line, piece
            line, start = line + piece.count(b"\n"), found.start()
        pending = pending[start:]
        if len(pending) > limits.DOCUMENT_BYTES:
            raise MalformedError(limits.TOO_LONG, line)
    if pending.strip():
        yield line, pending


@cache
def _tags(name: str, flags: int = 0) -> tuple[re.Pattern[str], re.Pattern[str]]:
    return re.compile(rf"<{name}(\s[^<>]*)?>", flags), re.compile(rf"</{name}>", flags)


def element(piece: str, name: str) -> tuple[str, str]:
    """The attributes and the content of the one element that a piece should be."""
    start_tag, end_tag = _tags(name, re.IGNORECASE)
    if not (opening := start_tag.match(piece)):
        raise MalformedError(f"there is text outside any <{name}> element")
    if not (closing := end_tag.search(piece)):
        raise MalformedError(f"this <{name}> element is never closed; the file may have been cut short")
    rest = piece[closing.end() :]
    if rest != "\n" and _DECLARATION.sub(b"", rest.encode()).strip():
        line = piece.count("\n", 0, len(piece) - len(rest.lstrip())) + 1
        raise MalformedError(f"there is text outside any <{name}> element", line)
    return opening[1] or "", piece[opening.end() : closing.start()]


def field(content: str, name: str) -> str | None:
    """The content of the first `<name>`, as written."""
    opening = _tags(name)[0].search(content)
    end = content.find(f"</{name}>", opening.end()) if opening else -1
    return content[opening.end() : end] if opening and end >= 0 else None


def plain(content: str) -> str:
    """Without tags, entities and the control codes of the wire."""
    if not content or content == "\n":
        return ""
    text = _TAG.sub(" ", content) if "<" in content else content
    if "&" in text:
        pieces = _ENTITY.split(text)
        pieces[1::2] = map(_character, pieces[1::2])
        text = "".join(pieces)
    return text.encode().translate(None, _CONTROLS).decode().strip()


@lru_cache(maxsize=1024)
def _character(entity: str) -> str:
    return _OWN_ENTITIES.get(entity) or html.unescape(entity)
