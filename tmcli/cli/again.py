"""Runs a command once more, after damage that stopped it has been mended."""

import sys
from typing import Any, NoReturn

from typer import Context, Exit

from tmcli.errors import DamagedError
from tmcli.readers.files import is_pipe


class WatchedOutput:
    """Stands for standard output, and knows whether anything may have been written to it."""

    def __init__(self) -> None:
        self._stream, self.is_used = sys.stdout, False

    def __getattr__(self, name: str) -> Any:
        self.is_used |= name in ("write", "writelines", "buffer")
        return getattr(self._stream, name)


def run_again(context: Context, output: WatchedOutput, cause: DamagedError) -> NoReturn:
    """Neither what was printed nor what was read from a pipe can be taken back; then the user must do it."""
    values = [
        item for value in context.params.values() for item in (value if isinstance(value, list | tuple) else [value])
    ]
    if output.is_used or any(is_pipe(value) for value in values if isinstance(value, str)):
        raise DamagedError(f"{cause}; it has been built again, so run this command once more") from None
    context.command.invoke(context)
    raise Exit from None
