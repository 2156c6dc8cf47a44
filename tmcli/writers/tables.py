"""Writes batches of rows as a table, in the format that the file's name asks for."""

from collections.abc import Iterable
from pathlib import Path

from tmcli import lazy
from tmcli.errors import InputError, unknown
from tmcli.writers.batches import Columns
from tmcli.writers.files import is_packed, is_stream, replacing_packed, suffix_of

# Each is called with a binary file, the batches and `verbatim`, and returns the number of rows.
FORMATS = {
    "csv": "delimited:write_csv",
    "tsv": "delimited:write_tsv",
    "jsonl": "json:write_lines",
    "json": "json:write_array",
    "xlsx": "workbook:write",
    "parquet": "parquet:write",
}
_ALIASES = {"ndjson": "jsonl", "tab": "tsv", "excel": "xlsx", "pq": "parquet"}


def table_format(path: Path, format: str | None = None) -> str:
    """The format that is named, or else the suffix's. A pipe without a suffix gets JSON Lines."""
    name = format.lower() if format else suffix_of(path) or ("jsonl" if is_stream(path) else "")
    name = _ALIASES.get(name, name)
    if name not in FORMATS and format:
        raise unknown("output format", format, FORMATS)
    if name not in FORMATS:
        raise InputError(f"cannot tell the format of {path}; end its name in one of: .{', .'.join(FORMATS)}")
    if is_packed(path) and name in ("xlsx", "parquet"):
        raise InputError(f"{path}: {name} files are compressed already; leave out .gz")
    return name


def write_table(path: Path, batches: Iterable[Columns], format: str | None = None, *, verbatim: bool = False) -> int:
    """Returns the number of rows. With `verbatim`, CSV and TSV are not made safe for a spreadsheet."""
    write = lazy.load(f"tmcli.writers.{FORMATS[table_format(path, format)]}")
    with replacing_packed(path) as file:
        return int(write(file, batches, verbatim))
