"""What a format yields: rows of a table, or finished records of a document format."""

from dataclasses import dataclass, field
from datetime import datetime
from typing import Any


class MalformedError(Exception):
    """A record that cannot be read. `line` counts from 1 within the bytes given; the caller adds the file's name."""

    def __init__(self, reason: str, line: int = 1) -> None:
        super().__init__(reason, line)
        self.reason = reason
        self.line = line


@dataclass
class Rows:
    """Consecutive rows of a table, a list for each column, and the line on which each row starts."""

    columns: dict[str, list[Any]]
    line: list[int]


@dataclass
class Record:
    """One document of a document format. The id, labels and part that it leaves as None come from the file's path."""

    text: str
    # Counts from 1 within the bytes given to `parse`.
    line: int = 1
    id: str | None = None
    labels: tuple[str, ...] | None = None
    # UTC, without a time zone attached.
    date: datetime | None = None
    part: str | None = None
    threads: tuple[str, ...] | None = None
    # Metadata, which --label, --text and the like can name.
    columns: dict[str, Any] = field(default_factory=dict)
    # The encoding that the text was read in, for the summary.
    encoding: str | None = None
    # Whether the format gives a document any number of labels.
    multi_label: bool = False
