"""CoNLL-U, the format of Universal Dependencies. A row is a sentence of syntactic words, and its cells are lists."""

from collections.abc import Iterator

from tmcli.phrasing import counted
from tmcli.readers.documents import TOKENS
from tmcli.readers.formats._sentences import Sentences, blocks_of
from tmcli.readers.records import Rows
from tmcli.readers.source import Source

COLUMNS = ("number", TOKENS, "lemma", "upos", "xpos", "feats", "head", "deprel", "deps", "misc")


def read(source: Source) -> Iterator[Rows]:
    sentences = Sentences()
    for blocks in blocks_of(source):
        for first, lines in blocks:
            rows: list[list[str]] = []
            start, ranges = first, dict[int, list[str]]()
            for number, line in enumerate(lines, first):
                cells = line.strip(" \t").split("\t")
                if cells[0].isdigit() and len(cells) == len(COLUMNS) and cells[1]:
                    start = start if rows else number
                    rows.append(cells)
                elif line[0] == "#":
                    sentences.other(len(rows), line)
                elif (
                    len(cells) == len(COLUMNS)
                    and cells[0].replace("-", "", 1).replace(".", "", 1).isdigit()
                    and cells[1]
                ):
                    sentences.other(len(rows), line)  # A token of several words, or a word that is left unsaid.
                    ranges |= {len(rows): cells} if "-" in cells[0] else {}
                else:
                    source.reject(number, _fault(cells), "\n".join(lines))
                    sentences.drop()
                    break
            else:
                if rows:
                    columns = dict(zip(COLUMNS, map(list, zip(*rows, strict=True)), strict=True))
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
        if first and last and start < (end := start + int(last) - int(first) + 1) <= len(forms):
            inner = "" if "".join(forms[start:end]) == cells[1] else " "
            gaps[start:end] = [*[inner] * (end - start - 1), "" if "SpaceAfter=No" in cells[-1] else " "]
    return "".join(map(str.__add__, forms, gaps)).rstrip(" ")
