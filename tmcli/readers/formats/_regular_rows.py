"""Cutting a block of delimited text into columns all at once, where it is strictly regular."""

import re
from itertools import accumulate, repeat
from typing import NamedTuple

_CELL_END, _ROW_END = "\x01", "\x02"


class Regular(NamedTuple):
    columns: list[list[str]]
    # The line on which each row starts, and then that on which the rest does.
    lines: list[int]
    # The start of a row whose closing quote has not come yet.
    rest: str


def cut_regular(text: str, line: int, delimiter: str) -> Regular | None:
    """What `csv.reader` finds, in a third of the time. None unless all rows have one width and sound quotes."""
    if _CELL_END in text or _ROW_END in text or not text.endswith("\n"):
        return None
    # Every second piece is within quotes.
    pieces, rest = text.split('"') if '"' in text else [text], ""
    if len(pieces) % 2 == 0:
        last = next((at for at in range(len(pieces) - 2, -1, -2) if "\n" in pieces[at]), None)
        if last is None:
            return None
        whole, _, opening = pieces[last].rpartition("\n")
        rest, pieces[last:] = '"'.join([opening, *pieces[last + 1 :]]), [whole + "\n"]
    outside = '"'.join(pieces[::2])
    other = f'[^{re.escape(delimiter)}\n"]'
    if "\r" in outside or re.search(f'"(?:(?<={other}")|{other})', outside):
        return None
    count, width = outside.count("\n"), outside.count(delimiter, 0, outside.index("\n")) + 1
    marked = outside.replace(delimiter, _CELL_END).replace("\n", _CELL_END + _ROW_END + _CELL_END)
    if len(pieces) > 1:
        first, *others = marked.split('"')
        pieces[::2] = [first, *(piece or '"' for piece in others)]  # Nothing lies between the halves of "".
        marked = "".join(pieces)
    cells = marked.split(_CELL_END)
    if len(cells) != count * (width + 1) + 1 or cells[width :: width + 1].count(_ROW_END) != count:
        return None
    columns = [cells[at : -1 : width + 1] for at in range(width)]
    if "\n" not in marked:
        return Regular(columns, list(range(line, line + count + 1)), rest)
    breaks = (map(str.count, column, repeat("\n")) for column in columns if "\n" in "".join(column))
    return Regular(columns, list(accumulate(map(sum, zip(repeat(1), *breaks)), initial=line)), rest)
