"""Excel workbooks in which text is always a string cell: never a formula, a link or a number."""

from collections.abc import Iterable, Iterator
from datetime import datetime
from typing import IO, Any

import xlsxwriter

from tmcli.errors import InputError
from tmcli.writers.batches import Batch, Columns, as_list, as_text, height, spooled
from tmcli.writers.files import staged

MOST_ROWS, MOST_COLUMNS, LONGEST_CELL = 1_048_575, 16_384, 32_767
# Excel keeps 15 digits, and its calendar is wrong before March 1900.
_EXACT_BELOW, _FIRST_DAY = 10**15, datetime(1900, 3, 1)
_INSTEAD = "write .csv, .jsonl or .parquet instead"


def write(file: IO[bytes], batches: Iterable[Columns], _verbatim: bool) -> int:
    with spooled(_fitting(batches)) as spool, staged(file) as path:
        if len(spool.columns) > MOST_COLUMNS:
            raise InputError(f"a sheet holds {MOST_COLUMNS:,} columns, not {len(spool.columns):,}; {_INSTEAD}")
        settings = {"constant_memory": True, "tmpdir": path.parent, "default_date_format": "yyyy-mm-dd hh:mm:ss"}
        book = xlsxwriter.Workbook(path, {**settings, "use_zip64": True})
        sheet = book.add_worksheet()
        sheet.freeze_panes(1, 0)
        _write_row(sheet, 0, spool.columns)
        rows = (cells for batch in spool for cells in zip(*batch.values(), strict=True))
        for row, cells in enumerate(rows, 1):
            _write_row(sheet, row, cells)
        try:
            book.close()
        except xlsxwriter.exceptions.FileCreateError as error:
            raise error.args[0] from None
    return sum(spool.heights)


def _fitting(batches: Iterable[Columns]) -> Iterator[Batch]:
    """The batches with Excel's own types only; refused as soon as they pass one of its limits."""
    count = 0
    for batch in batches:
        if count + height(batch) > MOST_ROWS:
            raise InputError(f"a sheet holds {MOST_ROWS:,} rows under its header, and there are more; {_INSTEAD}")
        converted = {name: list(map(_native, as_list(cells))) for name, cells in batch.items()}
        for name, cells in converted.items():
            for row, cell in enumerate(cells, count + 1):
                if isinstance(cell, str) and len(cell) > LONGEST_CELL // 2 and _units(cell) > LONGEST_CELL:
                    raise InputError(
                        f"row {row:,} has {_units(cell):,} characters in {name!r}, and an Excel cell holds"
                        f" {LONGEST_CELL:,}; {_INSTEAD}"
                    )
        count += height(batch)
        yield converted


def _units(text: str) -> int:
    return len(text.encode("utf-16-le", "surrogatepass")) // 2


def _native(cell: Any) -> Any:
    match cell:
        case int() if abs(cell) < _EXACT_BELOW:
            return cell
        case float() if abs(cell) < float("inf"):
            return cell
        case datetime(tzinfo=None) if cell >= _FIRST_DAY:
            return cell
    return as_text(cell) or None


def _write_row(sheet: Any, row: int, cells: Iterable[Any]) -> None:
    for column, cell in enumerate(cells):
        if not isinstance(cell, str):
            sheet.write(row, column, cell)
        elif cell.startswith("<r>") and cell.endswith("</r>"):  # XlsxWriter would copy it into the file as XML.
            sheet.write_rich_string(row, column, cell[:1], cell[1:2], cell[2:])
        else:
            sheet.write_string(row, column, cell)
