"""One document on each line that is not blank."""

from collections.abc import Iterator

from tmcli.readers.blocks import numbered_lines
from tmcli.readers.records import Rows
from tmcli.readers.source import Source


def read(source: Source) -> Iterator[Rows]:
    for numbers, lines in numbered_lines(source, source.account.keep_blank_lines):
        yield Rows({"text": lines}, numbers)
