"""fastText's supervised format: a document on each line, with words such as `__label__spam` anywhere in it."""

import re
from collections.abc import Iterator

from tmcli.readers.blocks import numbered_lines
from tmcli.readers.records import Rows
from tmcli.readers.source import Source

# fastText's own data sets put a lone comma after the label.
_LABEL = re.compile(r"__label__(?<!\S__label__)(\S+)\s*(?:,\s+)?")


def read(source: Source) -> Iterator[Rows]:
    for numbers, lines in numbered_lines(source):
        pieces = list(map(_LABEL.split, lines))
        # Only a line with several labels makes a list, so that an ordinary file is not taken for multi-label.
        labels = [found[1::2] if len(found) > 3 else "".join(found[1::2]) for found in pieces]
        yield Rows({"label": labels, "text": ["".join(found[::2]).strip() for found in pieces]}, numbers)
