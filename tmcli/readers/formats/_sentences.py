"""Files that have a token on each line, and a blank line after each sentence."""

import re
from collections.abc import Iterator
from itertools import chain
from typing import Any, NamedTuple

from tmcli.readers import limits
from tmcli.readers.blocks import text_blocks
from tmcli.readers.records import Rows
from tmcli.readers.source import Source

# Lines that are no tokens, each after the number of tokens before it; they are kept for writing the file back.
OTHER_LINES, DOCUMENT, SENTENCE_ID = "other_lines", "document", "id"
_GAP = re.compile(r"\n(?:[ \t]*+\n)++")
_FACT = re.compile(r"#\s*(newdoc|sent_id)\b(?:\s*id)?\s*=?\s*(.*)")


class Block(NamedTuple):
    line: int
    lines: list[str]


def blocks_of(source: Source) -> Iterator[list[Block]]:
    """The runs of lines that are not blank, as many at a time as have been read."""
    held, line = "\n", 0  # What is held starts with the end of that line.
    for text in chain((text for _, text in text_blocks(source)), ["\n\n"]):
        text, blocks, done = held + text, [], 0
        for gap in _GAP.finditer(text):
            if gap.start() > done:
                blocks.append(Block(line + 1, text[done + 1 : gap.start()].split("\n")))
            line, done = line + text.count("\n", done, gap.end() - 1), gap.end() - 1
        if len(held := text[done:]) > limits.DOCUMENT_BYTES:
            raise source.error("a sentence is too long; put a blank line after each", line + 1)
        if blocks:
            yield blocks


class Sentences:
    """Collects sentences as rows, and follows which document they are in."""

    def __init__(self) -> None:
        self._rows: list[dict[str, Any]] = []
        self._lines: list[int] = []
        self._others: list[tuple[int, str]] = []
        self._id: str | None = None
        self._document: str | None = None
        self._opens_document = False

    def other(self, place: int, line: str) -> None:
        self._others.append((place, line))
        fact = _FACT.match(line)
        if line.startswith("-DOCSTART-") or (fact and fact[1] == "newdoc"):
            self._document, self._opens_document = fact[2].strip() if fact else None, True
        elif fact:
            self._id = fact[2].strip()

    def add(self, line: int, text: str, columns: dict[str, Any]) -> None:
        if self._opens_document and not self._document:
            self._document = f"line {line}: {text[:60]}"
        facts = {SENTENCE_ID: self._id, DOCUMENT: self._document, OTHER_LINES: self._others or None}
        self._rows.append({**columns, "text": text, **facts})
        self._lines.append(line)
        self.drop()
        self._opens_document = False

    def drop(self) -> None:
        self._others, self._id = [], None

    def take(self) -> Rows:
        rows, lines, self._rows, self._lines = self._rows, self._lines, [], []
        columns = {name: [row[name] for row in rows] for name in (rows[0] if rows else ())}
        return Rows({name: cells for name, cells in columns.items() if any(cells)}, lines)
