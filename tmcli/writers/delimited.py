"""CSV and TSV that a spreadsheet shows as they are: in the right encoding, and with no text taken for a formula."""

import codecs
import csv
import re
from collections.abc import Iterable, Iterator
from functools import partial
from types import SimpleNamespace
from typing import IO, Any

from tmcli import feedback
from tmcli.phrasing import counted
from tmcli.writers.batches import Batch, as_text, spooled

# A signed number, such as the label -1, is harmless.
_FORMULA = re.compile(r"(?![-+](?:\d+[.,]?\d*|\.\d+)(?:[eE][-+]?\d+)?\Z)\s*[-=+@]")


class _Cells:
    """Turns cells into text, and keeps track of what it met."""

    def __init__(self, verbatim: bool) -> None:
        self._verbatim = verbatim
        self.escaped = 0
        self.is_ascii = True

    def texts(self, cells: list[Any]) -> list[str]:
        texts = cells if set(map(type, cells)) <= {str} else list(map(as_text, cells))
        self.is_ascii = self.is_ascii and all(map(str.isascii, texts))
        if self._verbatim or not any(map(_FORMULA.match, texts)):
            return texts
        safe = ["'" + text if _FORMULA.match(text) else text for text in texts]
        self.escaped += sum(new is not old for new, old in zip(safe, texts, strict=True))
        return safe


def _write(delimiter: str, file: IO[bytes], batches: Iterable[Batch], verbatim: bool) -> int:
    cells = _Cells(verbatim)
    with spooled({name: cells.texts(column) for name, column in batch.items()} for batch in batches) as spool:
        header = cells.texts(spool.columns)
        # Without the mark, Excel takes UTF-8 for the system's code page. Programs on a pipe do not expect one.
        if not verbatim and not cells.is_ascii and file.seekable():
            file.write(codecs.BOM_UTF8)
        if header:
            file.write(_encoded(iter([header]), delimiter))
        for batch in spool:
            file.write(_encoded(zip(*batch.values(), strict=True), delimiter))
    if cells.escaped:
        feedback.note(
            f"put ' before {counted(cells.escaped, 'cell')} that a spreadsheet would run as a formula; --verbatim"
            " leaves text as it is"
        )
    return sum(spool.heights)


def _encoded(rows: Iterator[Iterable[str]], delimiter: str) -> bytes:
    # Told to end lines with LF alone, the csv module would not quote a cell that holds a CR.
    lines: list[str] = []
    csv.writer(SimpleNamespace(write=lambda line: lines.append(line[:-2])), delimiter=delimiter).writerows(rows)
    return "\n".join([*lines, ""]).encode(errors="backslashreplace")


write_csv, write_tsv = partial(_write, ","), partial(_write, "\t")
