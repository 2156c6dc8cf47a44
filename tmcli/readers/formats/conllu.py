"""CoNLL-U, the format of Universal Dependencies. A row is a sentence of syntactic words, and its cells are lists."""

import re
from collections.abc import Iterator

from tmcli.phrasing import counted
from tmcli.readers.documents import TOKENS
from tmcli.readers.formats._sentences import Sentences, blocks_of
from tmcli.readers.records import Rows
from tmcli.readers.source import Source

COLUMNS = ("number", TOKENS, "lemma", "upos", "xpos", "feats", "head", "deprel", "deps", "misc")
# The number of a token of several words, or of a word that is left unsaid.
_NO_WORD = re.compile(r"[0-9]{1,9}[-.][0-9]{1,9}")


def read(source: Source) -> Iterator[Rows]:
    sentences = Sentences()
    for blocks in blocks_of(source):
        for first, lines in blocks:
            words: list[str] = []
            start, ranges = first, dict[int, list[str]]()
            for number, line in enumerate(lines, first):
                if line[0] == "#":
                    sentences.other(len(words), line)
                    continue
                line = line.strip(" \t")
                name, _, rest = line.partition("\t")
                is_whole = rest.count("\t") == len(COLUMNS) - 2 and rest[0] != "\t"
                if is_whole and name.isdigit():
                    start = start if words else number
                    words.append(line)
                elif is_whole and _NO_WORD.fullmatch(name):
                    sentences.other(len(words), line)
                    ranges |= {len(words): line.split("\t")} if "-" in name else {}
                else:
                    source.reject(number, _fault(line.split("\t")), "\n".join(lines))
                    sentences.drop()
                    break
            else:
                if words:
                    cells = "\t".join(words).split("\t")
                    columns = {name: cells[at :: len(COLUMNS)] for at, name in enumerate(COLUMNS)}
                    sentences.add(start, _text(columns[TOKENS], columns["misc"], ranges), columns)
        yield sentences.take()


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
