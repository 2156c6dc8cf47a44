"""The list of commands. A command's code is imported only when it is called."""

import inspect
import math
import re
from collections.abc import Callable, Iterator
from dataclasses import is_dataclass
from importlib import import_module
from typing import Annotated, Any

import typer
from typer.core import TyperCommand, TyperGroup

import tmcli
from tmcli.errors import InputError

# By name, which is also that of its module in tmcli.cli.commands.
COMMANDS = {
    "run": "Go from files to a scored model in one step",
    "ingest": "Read files into a corpus",
    "label": "Add or correct labels by id",
    "split": "Divide the corpus into train, validation and test",
    "preprocess": "Cut the texts into tokens",
    "embed": "Encode the documents as vectors, ahead of their first use",
    "featurize": "Count features, with a vocabulary from train alone",
    "train": "Fit a model",
    "evaluate": "Score a model on held-out documents",
    "compare": "Rank models or search runs, with a paired significance test",
    "explain": "Show why a model decides as it does",
    "audit": "Look for wrong labels, leaks, shortcuts and drift",
    "predict": "Apply a model to new documents",
    "cluster": "Group similar documents",
    "index": "Build the search index ahead of the first search",
    "topics": "Find the topics of the corpus",
    "search": "Find documents",
    "mine": "Find rules, phrases, keywords, duplicates, outliers, trends and links",
    "report": "Write the project as one HTML page",
    "status": "Show what the project holds, and what is stale",
    "show": "Show an artifact's options, summary and versions",
    "export": "Write an artifact out for other tools",
    "promote": "Pin a model version under a name",
    "clean": "Remove old versions",
    "demo": "Take a sample corpus through every stage",
}
_SHARED_FLAGS = ("-p", "--project", "--json", "-q", "--quiet", "-j", "--jobs", "--scheduler")
_SETTINGS: dict[str, Any] = {
    "rich_markup_mode": None,
    "context_settings": {"help_option_names": ["-h", "--help"], "max_content_width": 110},
}


class _LazyGroup(TyperGroup):
    def __init__(self, **settings: Any) -> None:
        listed = {name: TyperCommand(name, short_help=summary) for name, summary in COMMANDS.items()}
        super().__init__(**{**settings, "commands": listed})

    def parse_args(self, ctx: Any, args: list[str]) -> Any:
        if args and args[0].partition("=")[0] in _SHARED_FLAGS and not ctx.resilient_parsing:
            raise InputError(f"{args[0].partition('=')[0]} goes after the command's name, as in `tmcli status -p DIR`")
        return super().parse_args(ctx, args)

    def resolve_command(self, ctx: Any, args: list[str]) -> Any:
        name, _, rest = super().resolve_command(ctx, args)
        # No flag has a space in its name, so this is pasted text such as '- late refund'.
        rest = [f" {word}" if re.match(r"-[^=]*\s", word) else word for word in rest] if name == "search" else rest
        return name, name and load_command(name), rest


def application() -> Any:
    app = typer.Typer(cls=_LazyGroup, **_SETTINGS)
    app.callback()(_root)
    return typer.main.get_command(app)


def load_command(name: str) -> Any:
    """A module defines `command`, or else `SUBCOMMANDS`, a dictionary of such functions."""
    module = import_module(f"tmcli.cli.commands.{name}")
    app = typer.Typer(name=name, help=module.__doc__, add_completion=False, **_SETTINGS)
    for called, function in (getattr(module, "SUBCOMMANDS", None) or {name: module.command}).items():
        app.command(called)(_flattened(function))
    return typer.main.get_command(app)


def _show_version(wanted: bool) -> None:
    if wanted:
        print(f"tmcli {tmcli.__version__}")
        raise typer.Exit


def _root(
    _: Annotated[bool, typer.Option("--version", callback=_show_version, help="Show the version and exit.")] = False,
) -> None:
    """A text mining workbench. Each command is a stage that reads and writes versioned artifacts in a project folder.

    \b
    tmcli run reviews.csv
    tmcli predict new.csv -o labelled.csv
    tmcli search 'late refund'
    """


def _flattened(function: Callable[..., None]) -> Callable[..., None]:
    """The function with each parameter that is a dataclass of flags replaced by that class's fields."""

    def leaves(callable_: Any) -> Iterator[inspect.Parameter]:
        for parameter in inspect.signature(callable_).parameters.values():
            if is_dataclass(parameter.annotation):
                yield from leaves(parameter.annotation)
            else:
                yield parameter.replace(kind=inspect.Parameter.KEYWORD_ONLY)

    def call(callable_: Any, values: dict[str, Any]) -> Any:
        parameters = inspect.signature(callable_).parameters.items()
        return callable_(
            **{
                name: call(p.annotation, values) if is_dataclass(p.annotation) else values[name]
                for name, p in parameters
            }
        )

    def command(**values: Any) -> None:
        for name, value in values.items():
            if isinstance(value, float) and math.isnan(value):  # It passes every test of a range.
                raise InputError(f"--{name.replace('_', '-')} needs a number, not nan")
        call(function, values)

    flags = list(leaves(function))
    vars(command)["__signature__"] = inspect.Signature(flags)
    command.__annotations__ = {flag.name: flag.annotation for flag in flags}
    command.__doc__ = function.__doc__
    return command
