"""Draws docs/terminal.svg from a real run on the sample corpus: `python -m scripts.picture`."""

import io
import os
import shlex
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import chdir, redirect_stdout
from html import escape
from pathlib import Path

from rich.cells import cell_len
from rich.console import Console
from rich.terminal_theme import MONOKAI
from rich.text import Text

from tmcli.cli.commands.demo import SAMPLE
from tmcli.cli.main import execute

PICTURE = Path(__file__).resolve().parent.parent / "docs" / "terminal.svg"
SHOWN = ("run support_messages.csv --quiet", "search 'charged twice' --top 3 --quiet")
COLUMNS = 100
_CELL, _LINE, _MARGIN = 8, 17, 16


class _Terminal(io.TextIOWrapper):
    def isatty(self) -> bool:
        return True


def transcript() -> list[Text]:
    os.environ.update(COLUMNS=str(COLUMNS), TERM="xterm", NO_COLOR="", TMCLI_PROJECT="tmproject")
    written = io.BytesIO()
    terminal = _Terminal(written, "utf-8", newline="\n", write_through=True)
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder, chdir(folder), redirect_stdout(terminal):
        shutil.copy(SAMPLE, folder)
        for line in SHOWN:
            print(f"\n\x1b[1;32m$ tmcli {line}\x1b[0m")
            if status := execute(shlex.split(line)):
                raise SystemExit(status)
    return list(Text.from_ansi(written.getvalue().decode().strip()).split())


def _spans(line: Text) -> Iterator[str]:
    """Each stretch is pinned to its columns, so that tables line up in any monospaced font."""
    column = 0
    line.rstrip()
    for text, style, _ in line.render(Console()):
        if text.strip():
            looks = f' fill="{style.color.get_truecolor(MONOKAI).hex}"' if style and style.color else ""
            looks += ' font-weight="bold"' if style and style.bold else ""
            unbroken = escape(text, quote=False).replace(" ", "\N{NO-BREAK SPACE}")
            yield f'x="{_MARGIN + column * _CELL}" textLength="{cell_len(text) * _CELL}"{looks}>{unbroken}'
        column += cell_len(text)


def drawing(lines: list[Text]) -> str:
    width, height = COLUMNS * _CELL + 2 * _MARGIN, len(lines) * _LINE + 2 * _MARGIN
    texts = (
        f'<text y="{_MARGIN + 12 + row * _LINE}" {span}</text>\n'
        for row, line in enumerate(lines)
        for span in _spans(line)
    )
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {width} {height}" width="{width}" fill="#e6edf3"'
        ' font-family="Menlo, Consolas, DejaVu Sans Mono, monospace" font-size="13.3">\n'
        "<title>tmcli scores a model and searches the sample corpus</title>\n"
        f'<rect width="{width}" height="{height}" rx="8" fill="#161b22"/>\n{"".join(texts)}</svg>\n'
    )


if __name__ == "__main__":
    PICTURE.write_text(drawing(transcript()), encoding="utf-8", newline="\n")
