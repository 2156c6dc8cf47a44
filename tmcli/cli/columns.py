"""Fits a table to the terminal without breaking its numbers, ids and words."""

from collections.abc import Sequence

from rich import box
from rich.cells import cell_len
from rich.console import Console
from rich.padding import Padding
from rich.table import Table
from rich.text import Text

Row = Sequence[Text]
# A longer word may be broken, and prose with less room than this goes under its row.
_READABLE = 24
_MARGINS, _GAP = 2, 3


def print_table(header: Row, rows: Sequence[Row], numeric: Sequence[bool], title: Text | None) -> None:
    console = Console(highlight=False)
    columns = [[cell.plain for cell in column] for column in zip(header, *rows, strict=True)]
    whole = [max(1, *map(cell_len, column)) for column in columns]
    least = [min(max(map(cell_len, " ".join(column).split()), default=1), _READABLE) for column in columns]
    room = console.width - _MARGINS
    is_cramped = len(header) > 1 and sum(least[:-1]) + _GAP * (len(header) - 1) + min(whole[-1], _READABLE) > room
    count = len(header) - (is_cramped and header[-1].plain == "text")
    gap = next((gap for gap in range(_GAP, 1, -1) if sum(least[:count]) + gap * (count - 1) <= room), 1)
    widths = _shared(room - gap * (count - 1), least[:count], whole[:count])

    def table(some: Sequence[Row], with_header: bool) -> Table:
        padding = (0, int(gap > 1), 0, int(gap > 2))
        made = Table(box=box.SIMPLE_HEAD, padding=padding, pad_edge=False, show_edge=False, show_header=with_header)
        for name, width, is_numeric in zip(header, widths, numeric, strict=False):
            made.add_column(name, justify="right" if is_numeric else "left", overflow="fold", width=width)
        for row in some:
            made.add_row(*row[:count])
        return made

    if title:
        console.print(title, style="table.title")
    console.line()
    if count == len(header):
        console.print(Padding.indent(table(rows, True), 1))
    else:
        for number, row in enumerate(rows):
            console.print(Padding.indent(table([row], number == 0), 1))
            if row[-1]:
                console.print(Padding.indent(row[-1], 5))
    console.line()


def _shared(room: int, least: Sequence[int], whole: Sequence[int]) -> list[int]:
    """Columns that need little more to be whole are served first."""
    if sum(least) > room:  # Some words must break, so the longest do.
        least, whole = [1] * len(least), least
    widths, spare = list(least), max(room - sum(least), 0)
    for served, at in enumerate(sorted(range(len(least)), key=lambda at: whole[at] - least[at])):
        extra = min(whole[at] - least[at], spare // (len(least) - served))
        widths[at], spare = widths[at] + extra, spare - extra
    return widths
