"""Rows of cells, from a delimited file or a sheet, as named columns."""

from bisect import bisect_right
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from operator import itemgetter
from typing import Any

from tmcli.readers import cells, header
from tmcli.readers.header import Row
from tmcli.readers.records import Rows
from tmcli.readers.source import Source

# The line on which each row starts, and the rows.
Block = tuple[list[int], list[Row]]


@dataclass
class Columns:
    """A block whose rows are all of one width."""

    lines: list[int]
    cells: list[list[str]]

    def by_rows(self) -> Block:
        return self.lines, list(zip(*self.cells, strict=True))


def read_grid(source: Source, blocks: Iterable[Block | Columns], delimiter: str | None = None) -> Iterator[Rows]:
    """`delimiter` is what a text was cut at if it spilled over several cells; a sheet has none."""
    grid: _Grid | None = None
    held: Block = [], []
    for block in blocks:
        if isinstance(block, Columns):
            if grid and grid.is_plain(block):
                yield grid.named(block.lines, block.cells)
                continue
            block = block.by_rows()
        if grid is None:
            held = block = held[0] + block[0], held[1] + block[1]
            filled = _without_blank_rows(block)
            # On a pipe the header can arrive by itself.
            if len(filled[1]) < 1 + (source.options.header is not False):
                held = held if source.account.keep_blank_lines else filled
                continue
            grid = _Grid(source, *filled, delimiter)
        yield grid.columns(block)
    if grid is None and (filled := _without_blank_rows(held))[1]:
        yield _Grid(source, *filled, delimiter).columns(held)


def _blank_rows(rows: list[Row]) -> set[int]:
    return {at for at, row in enumerate(rows) if not (row and str(row[0]).strip()) and not header.count_filled(row)}


def _without_blank_rows(block: Block) -> Block:
    lines, rows = block
    if not (blank := _blank_rows(rows)):
        return block
    kept = [at for at in range(len(rows)) if at not in blank]
    return [lines[at] for at in kept], [rows[at] for at in kept]


class _Grid:
    def __init__(self, source: Source, lines: list[int], rows: list[Row], delimiter: str | None) -> None:
        self._source, self._delimiter = source, delimiter
        titles, has_header = header.locate(rows, source.options.header, source.wanted)
        for line in lines[:titles]:
            source.note("skipped title rows above the table", line)
        start = titles + has_header
        self._last_line_above = lines[start - 1] if start else 0
        self._header = rows[titles] if has_header else None
        body = rows[start:]
        if self._header and _has_row_names(self._header, body):
            self._header = ("", *self._header)
        if self._header is None:
            if source.options.header is None:
                source.note("found no header, so columns are named column1, column2…; --header says there is one")
            self._width = named = Counter(map(len, body)).most_common(1)[0][0]
        else:
            self._width = len(self._header)
            named = max(at for at, cell in enumerate(self._header, 1) if cells.as_text(cell).strip())
        # Columns after the last name are padding, unless they are well filled. A sheet cannot spill.
        for at in range(named, self._width):
            count = len(cells.filled([row[at] for row in body if at < len(row)]))
            if count * 2 > len(body) or (count and delimiter is None):
                named = at + 1
        self._repeats = _repeats_of(self._header) if self._header else []
        self._names = header.column_names(self._header or [], named)
        self._ends_with_text = named < self._width and _wordiest(body[:200], named) == named - 1

    def _body(self, block: Block) -> Block:
        start, width = bisect_right(block[0], self._last_line_above), len(self._names)
        lines, rows = block[0][start:], block[1][start:]
        if not self._source.account.keep_blank_lines or not (blank := _blank_rows(rows)):
            return _without_blank_rows((lines, rows))
        # An empty line is a row only in a table of one column; in a wider one, a row has separators.
        kept = [at for at, row in enumerate(rows) if at not in blank or len(row) > 1 or width == 1]
        return [lines[at] for at in kept], [("",) * width if at in blank else rows[at] for at in kept]

    def columns(self, block: Block) -> Rows:
        (lines, rows), width = self._body(block), len(self._names)
        if set(map(len, rows)) != {width} or any(map(rows.__contains__, self._repeats)):
            kept = [(line, fit) for line, row in zip(lines, rows, strict=True) if (fit := self._fitted(line, row))]
            lines, rows = [line for line, _ in kept], [row for _, row in kept]
        return self.named(lines, [list(map(itemgetter(at), rows)) for at in range(width)])

    def is_plain(self, block: Columns) -> bool:
        """Whether it surely has no blank row, no repeat of the header and no padding."""
        if len(block.cells) != len(self._names) or not any(all(map(str.strip, own)) for own in block.cells):
            return False
        return not any(all(map(list.__contains__, block.cells, repeat)) for repeat in self._repeats)

    def named(self, lines: list[int], columns: list[list[Any]]) -> Rows:
        if lines and header.is_total([column[-1] for column in columns]):
            self._source.note("read what looks like a row of totals as a document", lines[-1])
        return Rows(dict(zip(self._names, columns, strict=True)), lines)

    def _fitted(self, line: int, row: Row) -> Row | None:
        """The row, with any text that spilled into the padding joined again; None if it is no document."""
        width, delimiter = len(self._names), self._delimiter or ""
        if row in self._repeats and width > 1:
            self._source.note("skipped repeats of the header", line)
            return None
        if len(row) == width or (len(row) > width and not header.count_filled(row[width:])):
            return row
        if width < len(row) <= self._width and self._ends_with_text:
            last = max(at for at, cell in enumerate(row) if cell)
            self._source.note("joined text that had spilled into unnamed columns", line)
            return (*row[: width - 1], delimiter.join(row[width - 1 : last + 1]))
        advice = f"put quotes around a cell that holds {delimiter!r}" if len(row) > width else "add the missing ones"
        reason = f"the row has {len(row)} cells and the table {width} columns; {advice}, or give --delimiter"
        self._source.reject(line, reason, delimiter.join(map(cells.as_text, row)))
        return None


def _repeats_of(names: Row) -> list[Row]:
    """Files that were joined keep their byte order marks, and after one a quote opens nothing."""
    return [names, *((first, *names[1:]) for first in (f"\ufeff{names[0]}", f'\ufeff"{names[0]}"'))]


def _has_row_names(names: Row, body: list[Row]) -> bool:
    """R's write.table numbers the rows, and gives that column no place in the header."""
    is_numbered = all(len(row) == len(names) + 1 and str(row[0]).isdecimal() for row in body)
    return is_numbered and len({row[0] for row in body}) == len(body) > 1 and any(row[-1] for row in body)


def _wordiest(rows: list[Row], width: int) -> int:
    return max(range(width), key=lambda at: cells.wordiness([row[at] for row in rows if at < len(row)]))
