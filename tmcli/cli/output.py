"""All that goes to standard output: tables on a terminal, tab-separated rows in a pipe, or JSON."""

import errno
import os
import sys
from collections.abc import Iterable, Mapping, Sequence
from itertools import islice
from typing import Any

from tmcli.escaping import inert
from tmcli.frozen import frozen

_ROWS_AT_A_TIME = 1000


@frozen
class Marked:
    """A cell whose stretches (start, end) stand out on a terminal."""

    text: str
    stretches: Sequence[tuple[int, int]]
    # One rich style for each stretch.
    styles: Sequence[str] | None = None


@frozen
class Output:
    json: bool = False

    @property
    def is_terminal(self) -> bool:
        return not self.json and sys.stdout.isatty()

    def record(self, value: Mapping[str, Any]) -> None:
        """One JSON object; a number that is not finite becomes null."""
        self.records([value])

    def records(self, values: Iterable[Mapping[str, Any]]) -> None:
        import orjson

        flags = (
            orjson.OPT_PASSTHROUGH_DATACLASS
            | orjson.OPT_SERIALIZE_NUMPY
            | orjson.OPT_APPEND_NEWLINE
            | orjson.OPT_NON_STR_KEYS
        )
        sys.stdout.flush()
        remaining = iter(values)
        while some := list(islice(remaining, _ROWS_AT_A_TIME)):  # The stream may have no buffer.
            sys.stdout.buffer.write(b"".join([orjson.dumps(value, _plain, flags) for value in some]))
        sys.stdout.flush()

    def line(self, text: str = "") -> None:
        print(inert(text))

    def facts(self, facts: Mapping[str, Any]) -> None:
        """Names and values, one pair a line. Those with nothing to say are left out."""
        shown = {name: self._text(value) for name, value in facts.items() if value not in (None, "", [], {}, ())}
        width = max(map(len, shown), default=0)
        for name, text in shown.items():
            print(f"  {inert(name):<{width}}  {text}" if self.is_terminal else f"{inert(name)}\t{text}")

    def rows(self, rows: Iterable[Mapping[str, Any]], columns: Sequence[str], title: str | None = None) -> None:
        """A command's result. JSON gets every key of a row, the others these columns; a pipe gets no header."""
        if self.json:
            self.records(rows)
        elif self.is_terminal:
            self.table(columns, [[row.get(column) for column in columns] for row in rows], title)
        else:
            remaining = iter(rows)
            while some := list(islice(remaining, _ROWS_AT_A_TIME)):
                cells = (self._texts([row.get(column) for row in some]) for column in columns)
                sys.stdout.write("\n".join(map("\t".join, zip(*cells, strict=True))) + "\n")
            sys.stdout.flush()

    def table(self, header: Sequence[str], rows: Sequence[Sequence[Any]], title: str | None = None) -> None:
        """A part of a summary, with its header."""
        if not rows:
            return
        if not self.is_terminal:
            print()
            sys.stdout.writelines("\t".join(map(self._text, row)) + "\n" for row in (header, *rows))
            return
        from tmcli.cli.columns import print_table

        numeric = [all(isinstance(cell, int | float | None) for cell in cells) for cells in zip(*rows, strict=True)]
        head, *body = ([*map(self.styled, row)] for row in (header, *rows))
        print_table(head, body, numeric, self.styled(title) if title else None)

    def styled(self, cell: Any) -> Any:
        """The cell as rich text, in which brackets are not markup."""
        from rich.text import Text

        if not isinstance(cell, Marked):
            return Text(self._text(cell))
        text, end = Text(), 0
        for number, (start, next_end) in enumerate(cell.stretches):
            text.append(inert(cell.text[end:start]))
            end = next_end
            text.append(inert(cell.text[start:end]), cell.styles[number] if cell.styles else "bold yellow")
        return text.append(inert(cell.text[end:]))

    def _texts(self, values: list[Any]) -> Iterable[str]:
        return map(inert if set(map(type, values)) == {str} else self._text, values)

    def _text(self, value: Any) -> str:
        match value:
            case str():
                return inert(value)
            case None:
                return "–" if self.is_terminal else ""
            case bool():
                return "yes" if value else "no"
            case int():
                return f"{value:,}" if self.is_terminal else str(value)
            case float():
                return (
                    self._text(None) if value != value else f"{value:.3g}" if 0 < abs(value) < 1e-3 else f"{value:.4f}"
                )
            case Marked():
                return inert(value.text)
            case Mapping():
                return ", ".join(f"{self._text(key)} {self._text(item)}" for key, item in value.items())
            case list() | tuple():
                return ", ".join(self._texts(list(value)))
        return inert(str(value))


def is_closed_pipe(error: BaseException | None) -> bool:
    """Windows reports a write to a closed pipe as an invalid argument, so one more write must tell the two apart."""
    if sys.platform == "win32" and isinstance(error, OSError) and error.errno == errno.EINVAL and not error.filename:
        try:
            os.write(sys.stdout.fileno(), b"\n")
        except OSError as again:
            return again.errno in (errno.EINVAL, errno.EPIPE)
    return isinstance(error, BrokenPipeError)


def _plain(value: Any) -> Any:
    return value.text if isinstance(value, Marked) else str(value)
