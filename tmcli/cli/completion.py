"""What the shell offers for the values of flags and arguments. With nothing to offer, it completes file names."""

import os
from collections.abc import Callable, Iterable
from contextlib import suppress
from pathlib import Path
from typing import Annotated

from typer import Context, Option

from tmcli.errors import TmcliError


def among(choices: Iterable[str]) -> Callable[[], list[str]]:
    def offer() -> list[str]:
        return list(choices)

    return offer


def models(ctx: Context) -> list[str]:
    from tmcli.project.store import Project

    folder = ctx.params.get("project") or os.environ.get("TMCLI_PROJECT") or "tmproject"
    with suppress(TmcliError, OSError):
        return list(Project(Path(folder)).names("model"))
    return []


ModelOrFile = Annotated[
    str | None, Option(metavar="REF|FILE", help="A model of the project, or an exported one.", autocompletion=models)
]
