"""CSV and TSV that a spreadsheet shows as they are: in the right encoding, and with no text taken for a formula."""

import codecs
import re
from collections.abc import Iterable
from functools import partial
from typing import IO, Any

from tmcli import feedback
from tmcli.phrasing import counted
from tmcli.writers.batches import Batch, as_texts, spooled

# A signed number, such as the label -1, is harmless.
_FORMULA = re.compile(r"(?![-+](?:\d+[.,]?\d*|\.\d+)(?:[eE][-+]?\d+)?\Z)\s*[-=+@]")
_FORMULA_START = re.compile(r"[-=+@\s]")


class _Cells:
    """Turns cells into text, and keeps track of what it met."""

    def __init__(self, verbatim: bool) -> None:
        self._verbatim = verbatim
        self.escaped = 0
        self.is_ascii = True

    def texts(self, cells: list[Any]) -> list[str]:
        texts = as_texts(cells)
        self.is_ascii = self.is_ascii and all(map(str.isascii, texts))
        if self._verbatim or not any(map(_FORMULA_START.match, {text[:1] for text in texts})):
            return texts
        safe = ["'" + text if not text[:1].isalpha() and _FORMULA.match(text) else text for text in texts]
        self.escaped += sum(new is not old for new, old in zip(safe, texts, strict=True))
        return safe


def _write(delimiter: str, file: IO[bytes], batches: Iterable[Batch], verbatim: bool) -> int:
    cells = _Cells(verbatim)
    texts = ({name: cells.texts(column) for name, column in batch.items()} for batch in batches)
    with spooled(texts, blank="") as spool:
        header = cells.texts(spool.columns)
        # Without the mark, Excel takes UTF-8 for the system's code page. Programs on a pipe do not expect one.
        if not verbatim and not cells.is_ascii and file.seekable():
            file.write(codecs.BOM_UTF8)
        if header:
            file.write(_encoded([[name] for name in header], delimiter))
        for batch in spool:
            file.write(_encoded(list(batch.values()), delimiter))
    if cells.escaped:
        feedback.note(
            f"put ' before {counted(cells.escaped, 'cell')} that a spreadsheet would run as a formula; --verbatim"
            " leaves text as it is"
        )
    return sum(spool.heights)


def _encoded(columns: list[list[str]], delimiter: str) -> bytes:
    """The csv module is several times slower, and quotes a cell that holds a CR only if lines end with one."""
    lines = map(delimiter.join, zip(*(_quoted(cells, delimiter) for cells in columns), strict=True))
    return b"\n".join([*((line or '""').encode("utf-8", "backslashreplace") for line in lines), b""])


def _quoted(cells: list[str], delimiter: str) -> list[str]:
    return [
        '"' + own.replace('"', '""') + '"' if delimiter in own or '"' in own or "\n" in own or "\r" in own else own
        for own in cells
    ]


write_csv, write_tsv = partial(_write, ","), partial(_write, "\t")
