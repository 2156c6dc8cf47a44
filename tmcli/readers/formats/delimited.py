"""CSV and TSV, with whatever separator the file shows."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import chain, islice
from typing import TYPE_CHECKING

from tmcli.readers import limits, names
from tmcli.readers.blocks import ByteBlocks
from tmcli.readers.grid import Block, Columns, read_grid
from tmcli.readers.header import Row
from tmcli.readers.records import Rows
from tmcli.readers.source import Source

if TYPE_CHECKING:
    from tmcli.readers.formats._regular_rows import Regular

# In order of preference when they fit equally well: prose is full of commas, and seldom holds a tab.
_DELIMITERS = "\t;|,"
# For a file of one column, whose commas are then part of the text.
_NO_DELIMITER = "\x1f"
_EXCEL_HINT = re.compile(r'"?sep=(.)"?[^\S\n]*\n')


def read(source: Source) -> Iterator[Rows]:
    csv.field_size_limit(limits.DOCUMENT_BYTES)
    decoder = ByteBlocks(source)
    blocks, line, text = iter(decoder), 1, ""
    while not text.strip():
        line += text.count("\n")
        if (block := next(blocks, None)) is None:
            return
        text = decoder.text(block, line)
    delimiter = source.options.delimiter
    if hint := _EXCEL_HINT.match(text):
        delimiter, line, text = delimiter or hint[1], line + 1, text[hint.end() :]
    delimiter = delimiter or _find_delimiter(source, text[: 1 << 18])
    # Files typed by hand have a space after each separator, from the header on.
    top = text.lstrip().partition("\n")[0]
    spaced = delimiter not in "\t " and top.count(delimiter) == top.count(f"{delimiter} ") > 0
    splitter = _Splitter(source, delimiter, spaced)
    yield from read_grid(source, splitter.blocks(decoder, chain([text], blocks), line), delimiter)


def _sample_rows(text: str, delimiter: str) -> list[list[str]]:
    rows: list[list[str]] = []
    with suppress(csv.Error):
        reader = csv.reader(io.StringIO(text, newline="\n"), delimiter=delimiter, skipinitialspace=delimiter != "\t")
        rows.extend(islice((row for row in reader if "".join(row).strip()), 200))
    return rows


def _find_delimiter(source: Source, text: str) -> str:
    """The separator that gives a header of known names, or else the most rows of one width."""
    fits = {}
    for delimiter in _DELIMITERS:
        rows = _sample_rows(text, delimiter)
        widths = Counter(len(row) for row in rows if len(row) > 1)
        if not widths:
            continue
        width, count = widths.most_common(1)[0]
        heads = [row for at, row in enumerate(rows[:20]) if len(row) > 1 and (at == 0 or len(row) == width)]
        known = max((names.count_known(row, source.wanted) for row in heads[:3]), default=0)
        if known > 1 or count >= 0.6 * len(rows) or (known and len(rows[0]) > 1):
            fits[delimiter] = (known > 1, round(count / len(rows), 1), known)
    top = text.lstrip().partition("\n")[0].strip().strip('"')
    lone_name = names.is_among(top, (*names.TEXT, *source.wanted)) and not any(fit[0] for fit in fits.values())
    if not fits or lone_name:
        return "\t" if source.format == "tsv" else _NO_DELIMITER
    return max(fits, key=fits.__getitem__)


class _Splitter:
    """Cuts blocks of text into rows, strictly. After a fault it starts again on the next line."""

    def __init__(self, source: Source, delimiter: str, spaced: bool) -> None:
        self._source, self._delimiter, self._spaced = source, delimiter, spaced
        # Many programs write TSV, and lists of texts, without any quoting; a quote is then just a character.
        self._quotes_optional = delimiter in ("\t", _NO_DELIMITER)
        # In a TSV file, how many tabs a whole row has: as many as the first line with any.
        self._tabs = 0
        self._size = 0

    def blocks(self, decoder: ByteBlocks, blocks: Iterable[bytes | str], first: int) -> Iterator[Block | Columns]:
        """Some of the blocks may have been decoded. `first` is the number of their first line."""
        # The lines of a record whose closing quote has not come yet.
        held: list[str] = []
        for block in blocks:
            if isinstance(block, bytes) and not (decoder.may_be_utf8 and (self._tabs or self._delimiter != "\t")):
                block = decoder.text(block, first + len(held))
            if isinstance(block, str) and self._delimiter == "\t" and not self._tabs:
                self._tabs = row[0].count("\t") if (row := re.search(r"\t.*", block)) else 0
            if regular := self._regular(held, block, first):
                if isinstance(block, bytes):
                    decoder.found_utf8(block)
                held, first = _lines(regular.rest.decode().replace("\r\n", "\n")), regular.lines[-1]
                yield Columns(regular.lines[:-1], regular.columns)
                continue
            text = block if isinstance(block, str) else decoder.text(block, first + len(held))
            lines = held + _lines(text)
            if held and '"' not in text and sum(map(len, lines)) <= limits.DOCUMENT_BYTES:
                held = lines
                continue
            rows, used = self._split(lines, first, final=False)
            held, first = lines[used:], first + used
            yield rows
        if held:
            yield self._split(held, first, final=True)[0]

    def _regular(self, held: list[str], block: bytes | str, first: int) -> "Regular | None":
        self._size += len(block)
        # A small file is read before the kernel would be loaded.
        if self._spaced or self._size < limits.BLOCK_BYTES // 2 or sum(map(len, held)) > len(block):
            return None
        from tmcli.readers.formats._regular_rows import cut_regular

        data = block if isinstance(block, bytes) else block.encode()
        found = cut_regular("".join(held).encode() + data, first, self._delimiter)
        # In TSV, the lines that quotes join need a closer look.
        if found and self._tabs and (found.rest or found.lines[-1] - first >= len(found.lines)):
            return None
        return found

    def _split(self, lines: list[str], first: int, final: bool) -> tuple[Block, int]:
        starts: list[int] = []
        # Tuples of strings drop out of the garbage collector's rounds, which lists would slow by half.
        rows: list[Row] = []
        done = 0
        while done < len(lines):
            offset = done
            rest = map(lines.__getitem__, range(offset, len(lines)))
            reader = csv.reader(rest, delimiter=self._delimiter, strict=True, skipinitialspace=self._spaced)
            try:
                for row in reader:
                    end = offset + reader.line_num
                    if end > done + 1 and self._are_rows(lines[done:end]):
                        raise csv.Error("a stray quote was closed by another")
                    rows.append(tuple(row))
                    starts.append(first + done)
                    done = end
            except csv.Error as error:
                unclosed = "end of data" in str(error)
                if unclosed and not final and not (len(lines) > done + 1 and self._are_rows(lines[done:])):
                    break
                record = lines[done].removesuffix("\n")
                if self._quotes_optional:
                    rows.append(tuple(record.split(self._delimiter)))
                    starts.append(first + done)
                else:
                    self._source.reject(first + done, _reason(str(error), reader.line_num > done - offset + 1), record)
                done += 1
        return (starts, rows), done

    def _are_rows(self, lines: list[str]) -> bool:
        """Whether lines that quotes would join are each a whole row of a TSV file."""
        return self._tabs > 0 and all(line.count("\t") == self._tabs for line in lines if line != "\n")


def _lines(text: str) -> list[str]:
    """With their ends. `splitlines` would also cut at form feeds and the like, and `StringIO` is slow."""
    *whole, rest = text.split("\n")
    return [line + "\n" for line in whole] + [rest] * bool(rest)


def _reason(error: str, several_lines: bool) -> str:
    if "field limit" in error:
        return f"a quote is never closed, or {limits.TOO_LONG}"
    if "new-line" in error:
        return "a carriage return stands within a cell that has no quotes around it"
    if "end of data" in error or several_lines:
        return "a quote opens here and is not closed at the end of a cell; close it, or double it"
    return 'text follows a closing quote; within a quoted cell, write a quote as ""'
