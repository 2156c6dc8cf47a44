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
        labels, texts = zip(*map(_parted, lines), strict=True)
        yield Rows({"label": list(labels), "text": list(texts)}, numbers)


def _parted(line: str) -> tuple[str | list[str], str]:
    """Only a line with several labels makes a list, so that an ordinary file is not taken for multi-label."""
    # Looking for one character is many times faster than looking for the pattern.
    if (first := _LABEL.match(line)) and "_" not in (text := line[first.end() :]):
        return first[1], text
    found = _LABEL.split(line)
    return found[1::2] if len(found) > 3 else "".join(found[1::2]), "".join(found[::2]).strip()
