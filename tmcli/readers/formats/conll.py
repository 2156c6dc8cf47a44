"""CoNLL columns: a token and its annotations on each line. A row is a sentence, and its cells are lists."""

import re
from collections import Counter
from collections.abc import Iterator

from tmcli.frozen import frozen
from tmcli.phrasing import counted
from tmcli.readers import names
from tmcli.readers.documents import TOKENS
from tmcli.readers.formats._sentences import Block, Sentences, blocks_of
from tmcli.readers.records import Rows
from tmcli.readers.roles import find_column
from tmcli.readers.source import Source
from tmcli.tagging.schemes import OUTSIDE, has_prefix

_WORDS = ("word", "words", "token", "tokens", "form", "text")
_HEADINGS = {*_WORDS, "id", "pos", "upos", "lemma", "chunk", "tag", "tags", "label", "labels", "ner", "ne", "entity"}
_FACT = re.compile(r"#\s*(newdoc|newpar|[\w.]+( id)?\s*= )|-DOCSTART-")
_SPACES = re.compile(r"[ \t]+")


@frozen
class _Layout:
    # None for any run of spaces and tabs.
    delimiter: str | None
    width: int

    @classmethod
    def of(cls, lines: list[str], delimiter: str | None) -> "_Layout":
        lines = [line for line in lines if not line.startswith(("#", "-DOCSTART-"))] or lines
        if delimiter is None and 2 * sum("\t" in line.strip() for line in lines) > len(lines):
            delimiter = "\t"
        widths = Counter(len(cls(delimiter, 0).cells(line)) for line in lines)
        return cls(None if delimiter == " " else delimiter, widths.most_common(1)[0][0])

    def cells(self, line: str) -> list[str]:
        line = line.strip(" \t")
        if self.delimiter and self.delimiter in line:
            return [cell.strip(" ") for cell in line.split(self.delimiter)]
        return _SPACES.split(line)

    def columns(self, lines: list[str]) -> list[list[str]] | None:
        """None unless every line has all its cells."""
        separator = self.delimiter or " "
        joined = f"{separator}\n{separator}".join(lines)
        cells, step = joined.split(separator), self.width + 1
        is_plain = ("\t" if separator == " " else " ") not in joined and "" not in cells
        if is_plain and len(cells) + 1 == len(lines) * step and cells[self.width :: step].count("\n") + 1 == len(lines):
            return [cells[at::step] for at in range(self.width)]
        rows = list(map(self.cells, lines))
        return list(map(list, zip(*rows, strict=True))) if all(map(self.is_whole, rows)) else None

    def is_whole(self, row: list[str]) -> bool:
        return len(row) == self.width and all(row)

    def is_remark(self, line: str, has_span_tags: bool) -> bool:
        """Of a line before a sentence's first token, which may itself be `#` or a hashtag."""
        if not line.startswith(("#", "-DOCSTART-")):
            return False
        cells = self.cells(line)
        is_token = len(cells) == self.width and (not has_span_tags or _is_span_tag(cells[-1]))
        return bool(_FACT.match(line)) or (line[1:2] in " \t" and not is_token)


def _is_span_tag(cell: str) -> bool:
    return cell == OUTSIDE or has_prefix(cell)


def read(source: Source) -> Iterator[Rows]:
    sentences, layout, columns, has_span_tags = Sentences(), None, list[str](), False
    for blocks in blocks_of(source):
        if layout is None:
            sample = [line for block in blocks[:200] for line in block.lines]
            if all(map(_FACT.match, sample)):
                for remark in sample:
                    sentences.other(0, remark)
                continue
            layout = _Layout.of(sample, source.options.delimiter)
            has_span_tags = 2 * sum(_is_span_tag(layout.cells(line)[-1]) for line in sample) > len(sample)
            columns = _columns(source, layout, blocks, has_span_tags)
        for line, lines in blocks:
            skipped = 0
            while skipped < len(lines) and layout.is_remark(lines[skipped], has_span_tags):
                sentences.other(0, lines[skipped])
                skipped += 1
            if not (words := lines[skipped:]):
                continue
            if found := layout.columns(words):
                cells = dict(zip(columns, found, strict=True))
                sentences.add(line + skipped, " ".join(cells[TOKENS]), cells)
                continue
            at, row = next((n, row) for n, row in enumerate(map(layout.cells, words)) if not layout.is_whole(row))
            reason = f"this line has {counted(sum(map(bool, row)), 'column')}, and the others have {layout.width}"
            source.reject(line + skipped + at, reason, "\n".join(lines))
            sentences.drop()
        yield sentences.take()


def _columns(source: Source, layout: _Layout, blocks: list[Block], has_span_tags: bool) -> list[str]:
    """Their names, with `tokens` for the words. A header line is taken out of the blocks."""
    options, first = source.options, layout.cells(blocks[0].lines[0])
    columns = [f"column{number}" for number in range(1, layout.width + 1)]
    is_header = layout.width > 1 and {*map(names.key, first)} <= _HEADINGS and names.matching(_WORDS, first)
    if len(set(first)) == layout.width and (options.header or (options.header is None and is_header)):
        columns, blocks[0] = first, Block(blocks[0].line + 1, blocks[0].lines[1:])
    firsts = [
        [layout.cells(line)[0] for line in block.lines if not layout.is_remark(line, has_span_tags)]
        for block in blocks[:20]
    ]
    is_numbered = layout.width > 1 and all(own == [str(n + 1) for n in range(len(own))] for own in firsts)
    words = next(iter(names.matching(_WORDS, columns)), columns[is_numbered])
    if options.text and not (words := find_column(options.text[0], columns) or ""):
        raise source.error(f"there is no column {options.text[0]!r} for --text; give a number up to {layout.width}")
    renamed = {**({columns[0]: "number"} if is_numbered else {}), "id": "number", words: TOKENS}
    return [renamed.get(name, name) for name in columns]


def resembles(head: bytes) -> str | None:
    """`conll` or `conllu`, if a file's first bytes have that look."""
    text = head.decode("utf-8-sig", "replace").replace("\r\n", "\n").replace("\r", "\n")
    lines = text.split("\n")[: -1 if len(head) > 4000 else None]
    content = [line for line in lines if line.strip() and not line.startswith(("#", "-DOCSTART-"))]
    if not content:
        return None
    if 2 * sum(bool(re.match(r"\d+\t([^\t]+\t){5}(\d+|_)\t[^\t]+\t[^\t]+\t[^\t]+$", own)) for own in content) > len(
        content
    ):
        return "conllu"
    rows = [_SPACES.split(line.strip(" \t")) for line in content]
    width, count = Counter(map(len, rows)).most_common(1)[0]
    if not 2 <= width <= 20 or 3 * count < 2 * len(rows) or len(rows) < 2:
        return None
    rows = [row for row in rows if len(row) == width]
    breaks = len(re.findall(r"\S[ \t]*\n[ \t]*\n\s*\S", text))
    for column in [*zip(*rows, strict=True)][1:]:
        is_marked = any(has_prefix(cell) and len(cell) > 1 for cell in column) or (breaks and OUTSIDE in column)
        if is_marked and 3 * sum(map(_is_span_tag, column)) >= 2 * len(column):
            return "conll"
    tags = [row[-1] for row in rows]
    are_tags = 3 * sum(tag == tag.upper() and not tag.isdigit() for tag in tags) > 2 * len(tags)
    are_tags = are_tags or 3 * len(set(tags)) <= len(tags)
    return (
        "conll" if are_tags and len(rows) / 100 <= breaks < len(rows) / 2 and 10 * count >= 8 * len(content) else None
    )
