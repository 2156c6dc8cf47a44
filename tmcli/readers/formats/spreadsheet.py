"""Excel and OpenDocument workbooks. A row's number stands in for its line."""

import io
from collections.abc import Iterator
from typing import Any

from python_calamine import CalamineError, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from tmcli.readers import header, unpacking
from tmcli.readers.grid import Block, read_grid
from tmcli.readers.records import Rows
from tmcli.readers.source import Source

_ROWS_AT_A_TIME = 5000
# A sheet is held as a full rectangle, so one stray cell in a far corner could take all the memory there is.
_MOST_CELLS = 50_000_000


def read(source: Source) -> Iterator[Rows]:
    data = source.read_whole()
    if unpacking.is_zip(data):
        unpacking.zip_members(source.name, io.BytesIO(data), unpacking.Allowance(source.name, len(data)))
    try:
        workbook = CalamineWorkbook.from_filelike(io.BytesIO(data))
        rows = _chosen_sheet(source, workbook)
    except CalamineError as error:
        raise source.error(f"cannot be read as a workbook ({error}); if it is really text, give --format csv") from None
    blocks = list(read_grid(source, _blocks(rows)))
    # A blank cell comes as an empty string, which would make text of a column of numbers or dates.
    typed = {name for block in blocks for name, cells in block.columns.items() if set(map(type, cells)) - {str}}
    for block in blocks:
        block.columns.update({name: [None if cell == "" else cell for cell in block.columns[name]] for name in typed})
        yield block


def _chosen_sheet(source: Source, workbook: CalamineWorkbook) -> list[list[Any]]:
    sheets = [sheet for sheet in workbook.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]
    if wanted := source.options.sheet:
        for sheet in sheets:
            if sheet.name.casefold() == wanted.casefold():
                return _cells(source, workbook, sheet.name)
        raise source.error(f"there is no sheet {wanted!r}; choose from: {', '.join(sheet.name for sheet in sheets)}")
    visible = (sheet.name for sheet in sheets if sheet.visible == SheetVisibleEnum.Visible)
    filled = {name: rows for name in visible if (rows := _cells(source, workbook, name))}
    if not filled:
        return []
    # The first sheet is often a cover page or a legend.
    fullest = max(filled, key=lambda name: sum(map(header.count_filled, filled[name])) if len(filled) > 1 else 0)
    if others := [name for name in filled if name != fullest]:
        source.note(f"read the fullest sheet, {fullest!r}, and not {', '.join(map(repr, others))}; --sheet chooses")
    return filled[fullest]


def _cells(source: Source, workbook: CalamineWorkbook, name: str) -> list[list[Any]]:
    sheet = workbook.get_sheet_by_name(name, load_merged_cells=False)
    if sheet.start is None:
        return []
    if sheet.height * sheet.width > _MOST_CELLS:
        raise source.error(f"sheet {name!r} spans over {_MOST_CELLS:,} cells, the limit; save it as CSV")
    above: list[list[Any]] = [[] for _ in range(sheet.start[0])]
    return above + sheet.to_python()


def _blocks(rows: list[list[Any]]) -> Iterator[Block]:
    for start in range(0, len(rows), _ROWS_AT_A_TIME):
        # A workbook keeps every number as a float; what shows as 7 should not become 7.0.
        block: list[header.Row] = [
            [int(cell) if type(cell) is float and cell.is_integer() and abs(cell) < 2**53 else cell for cell in row]
            for row in rows[start : start + _ROWS_AT_A_TIME]
        ]
        yield list(range(start + 1, start + 1 + len(block))), block
