"""CSV and TSV that a spreadsheet shows as they are: in the right encoding, and with no text taken for a formula."""

import codecs
from collections.abc import Iterable
from functools import partial
from typing import IO

from tmcli import feedback
from tmcli.formulas import FORMULA_START, guarded
from tmcli.phrasing import counted
from tmcli.writers.batches import Cells, Columns, as_texts, has_series, spooled


class _Cells:
    """Turns cells into text, and keeps track of what it met."""

    def __init__(self, verbatim: bool) -> None:
        self._verbatim = verbatim
        self.escaped = 0
        self.is_ascii = True

    def texts(self, cells: Cells) -> Cells:
        if isinstance(cells, list):
            texts = as_texts(cells)
            self.is_ascii = self.is_ascii and all(map(str.isascii, texts))
            return self._defused(texts) if self._risky({text[:1] for text in texts}) else texts
        from tmcli.writers import columns

        series = columns.texts_of(cells)
        self.is_ascii = self.is_ascii and series.str.len_bytes().equals(series.str.len_chars())
        starts = series.str.head(1)
        risky = self._risky(starts.unique().to_list())
        return columns.amended(series, starts.is_in(risky), self._defused) if risky else series

    def _risky(self, starts: Iterable[str]) -> list[str]:
        return [] if self._verbatim else list(filter(FORMULA_START.match, starts))

    def _defused(self, texts: list[str]) -> list[str]:
        safe = guarded(texts)
        self.escaped += sum(new is not old for new, old in zip(safe, texts, strict=True))
        return safe


def _write(delimiter: str, file: IO[bytes], batches: Iterable[Columns], verbatim: bool) -> int:
    cells = _Cells(verbatim)
    texts = ({name: cells.texts(column) for name, column in batch.items()} for batch in batches)
    with spooled(texts, blank="") as spool:
        header = cells.texts(spool.columns)
        # Without the mark, Excel takes UTF-8 for the system's code page. Programs on a pipe do not expect one.
        if not verbatim and not cells.is_ascii and file.seekable():
            file.write(codecs.BOM_UTF8)
        if spool.columns:
            file.write(_encoded({name: [text] for name, text in zip(spool.columns, header, strict=True)}, delimiter))
        for batch in spool:
            file.write(_encoded(batch, delimiter))
    if cells.escaped:
        feedback.note(
            f"put ' before {counted(cells.escaped, 'cell')} that a spreadsheet would run as a formula; --verbatim"
            " leaves text as it is"
        )
    return sum(spool.heights)


def _encoded(texts: Columns, delimiter: str) -> bytes:
    """The csv module is several times slower, and quotes a cell that holds a CR only if lines end with one."""
    if has_series(texts):
        from tmcli.writers.columns import delimited_lines

        return delimited_lines(texts, delimiter)
    lines = map(delimiter.join, zip(*(_quoted(cells, delimiter) for cells in texts.values()), strict=True))
    return b"\n".join([*((line or '""').encode("utf-8", "backslashreplace") for line in lines), b""])


def _quoted(cells: Iterable[str], delimiter: str) -> list[str]:
    return [
        '"' + own.replace('"', '""') + '"' if delimiter in own or '"' in own or "\n" in own or "\r" in own else own
        for own in cells
    ]


write_csv, write_tsv = partial(_write, ","), partial(_write, "\t")
