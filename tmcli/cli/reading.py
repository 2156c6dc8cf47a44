"""The flags of every command that reads documents."""

from dataclasses import dataclass
from typing import Annotated

from typer import Argument, Option

from tmcli.readers.options import ReadOptions
from tmcli.readers.registry import FORMATS

Paths = Annotated[
    list[str], Argument(metavar="PATH...", help="Files, folders, globs, archives, or - for standard input.")
]


@dataclass
class ReadFlags:
    text: Annotated[list[str] | None, Option(metavar="COL", help="The text column; repeat it to join several.")] = None
    label: Annotated[
        list[str] | None, Option(metavar="COL", help="The class column; repeat it for 0/1 columns; or none.")
    ] = None
    target: Annotated[str | None, Option(metavar="COL", help="A column of numbers to predict.")] = None
    id: Annotated[str | None, Option(metavar="COL", help="The id column, or none.")] = None
    date: Annotated[str | None, Option(metavar="COL", help="The date column, or none.")] = None
    format: Annotated[str | None, Option(metavar="NAME", help=f"One of: {', '.join(FORMATS)}.")] = None
    encoding: Annotated[str | None, Option(metavar="NAME", help="For files not in UTF-8, UTF-16 or Windows-1252.")] = (
        None
    )
    delimiter: Annotated[str | None, Option(metavar="CHAR", help="What separates a table's columns.")] = None
    header: Annotated[bool | None, Option("--header/--no-header", help="Whether the first row names the columns.")] = (
        None
    )
    label_separator: Annotated[str | None, Option(metavar="TEXT", help="What separates the labels in a cell.")] = None
    date_format: Annotated[str | None, Option(metavar="FORM", help="dmy, mdy, or a pattern such as %d/%m/%Y.")] = None
    decimal: Annotated[str | None, Option(metavar="CHAR", help="The decimal mark of targets: . or ,")] = None
    sheet: Annotated[str | None, Option(metavar="NAME", help="The sheet of a workbook.")] = None
    offsets: Annotated[str | None, Option(metavar="UNIT", help="What spans count: characters or utf-16.")] = None
    keep_quotes: Annotated[bool, Option("--keep-quotes", help="Keep quoted replies and list footers in mail.")] = False
    skip_bad: Annotated[bool, Option("--skip-bad", help="Set malformed records aside instead of stopping.")] = False

    def options(self) -> ReadOptions:
        return ReadOptions(**{**vars(self), "text": tuple(self.text or ()), "label": tuple(self.label or ())})
