"""CoNLL-U, the format of Universal Dependencies. A row is a sentence of syntactic words, and its cells are lists."""

import re
from collections.abc import Iterator

from tmcli.phrasing import counted
from tmcli.readers.documents import TOKENS
from tmcli.readers.formats._sentences import Block, Sentences, blocks_of
from tmcli.readers.records import Rows
from tmcli.readers.source import Source

COLUMNS = ("number", TOKENS, "lemma", "upos", "xpos", "feats", "head", "deprel", "deps", "misc")
_NUMBERS = [str(number) for number in range(1, 500)]
# The number of a token of several words, or of a word that is left unsaid.
_NO_WORD = re.compile(r"[0-9]{1,9}[-.][0-9]{1,9}")


def read(source: Source) -> Iterator[Rows]:
    sentences = Sentences()
    for blocks in blocks_of(source):
        for first, lines in blocks:
            skipped = 0
            while skipped < len(lines) and lines[skipped][0] == "#":
                sentences.other(0, lines[skipped])
                skipped += 1
            words, ranges = lines[skipped:], dict[int, list[str]]()
            columns = _columns(words)
            # Most sentences are just their words, numbered in order, and need no look at each line.
            if (
                columns["number"] != _NUMBERS[: len(words)]
                or len(columns["misc"]) != len(words)
                or "" in columns[TOKENS]
            ):
                columns = _columns(words := _words(Block(first + skipped, words), source, sentences, ranges))
            if words:
                sentences.add(first + skipped, _text(columns[TOKENS], columns["misc"], ranges), columns)
        yield sentences.take()


def _columns(lines: list[str]) -> dict[str, list[str]]:
    cells = "\t".join(lines).split("\t") if lines else []
    return {name: cells[at :: len(COLUMNS)] for at, name in enumerate(COLUMNS)}


def _words(block: Block, source: Source, sentences: Sentences, ranges: dict[int, list[str]]) -> list[str]:
    """The lines that are words; none if a line is malformed. `ranges` gets the contractions, by their first word."""
    words: list[str] = []
    for number, written in enumerate(block.lines, block.line):
        cells = (line := written.strip(" \t")).split("\t")
        is_whole = len(cells) == len(COLUMNS) and cells[1]
        if is_whole and cells[0].isdigit():
            words.append(line)
        elif line[0] == "#" or (is_whole and _NO_WORD.fullmatch(cells[0])):
            sentences.other(len(words), line)
            ranges |= {len(words): cells} if line[0] != "#" and "-" in cells[0] else {}
        else:
            source.reject(number, _fault(cells), "\n".join(block.lines))
            sentences.drop()
            return []
    return words


def _fault(cells: list[str]) -> str:
    if len(cells) != len(COLUMNS):
        return f"this line has {counted(len(cells), 'column')} between tabs, and CoNLL-U has {len(COLUMNS)}"
    return f"{cells[0]!r} is no word's number" if cells[1] else "the word is empty"


def _text(forms: list[str], notes: list[str], ranges: dict[int, list[str]]) -> str:
    """As written, but with the words of a contraction spelled out where they are not just its pieces."""
    gaps = ["" if "SpaceAfter=No" in note else " " for note in notes]
    for start, cells in ranges.items():
        first, _, last = cells[0].partition("-")
        if start < (end := start + int(last) - int(first) + 1) <= len(forms):
            inner = "" if "".join(forms[start:end]) == cells[1] else " "
            gaps[start:end] = [*[inner] * (end - start - 1), "" if "SpaceAfter=No" in cells[-1] else " "]
    return "".join(map(str.__add__, forms, gaps)).rstrip(" ")
