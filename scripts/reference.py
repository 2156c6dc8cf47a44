"""Writes docs/reference.md from the commands and the registries: `python -m scripts.reference`."""

import inspect
import math
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import fields
from pathlib import Path
from typing import Any

from tmcli.cli.app import COMMANDS, load_command
from tmcli.cli.common import Common
from tmcli.clustering.registry import METHODS
from tmcli.features.registry import TYPES
from tmcli.learners.registry import LEARNERS, SHARED
from tmcli.parameters import Parameter, assignments_of
from tmcli.readers.registry import FORMATS
from tmcli.stages.export import EXPORTERS
from tmcli.writers.tables import FORMATS as TABLE_FORMATS

PAGE = Path(__file__).resolve().parent.parent / "docs" / "reference.md"
VARIABLES = {
    "TMCLI_PROJECT": "As `--project`",
    "TMCLI_SCHEDULER": "As `--scheduler`",
    "TMCLI_CACHE": "The folder for compiled inner loops; by default the installation, or else the user's cache folder",
    "TMCLI_ENCODER": "The folder of a stored model's sentence encoder, if that has moved",
    "TMCLI_DEBUG": "If set, a bug shows its traceback",
    "TMCLI_CLEAN_EXIT": "If set, Python shuts down in full, as profilers and coverage tools need",
}
_COMMON = {field.name for field in fields(Common)}


def every_command() -> Iterator[tuple[str, Any]]:
    """Each command and subcommand, with the words that call it."""
    for name in COMMANDS:
        command = load_command(name)
        yield f"tmcli {name}", command
        yield from ((f"tmcli {name} {word}", below) for word, below in getattr(command, "commands", {}).items())


def prose_and_examples(command: Any) -> tuple[str, str]:
    paragraphs = inspect.cleandoc(command.help).split("\n\n")
    examples = [paragraph for paragraph in paragraphs if paragraph.startswith("\b") and "tmcli " in paragraph]
    others = (f"```\n{p[2:]}\n```" if p.startswith("\b") else _escaped(p) for p in paragraphs if p not in examples)
    return "\n\n".join(others), "\n".join(paragraph[2:] for paragraph in examples)


def page() -> str:
    return "\n\n".join(filter(None, [*_opening(), *_commands(), *_registries()])) + "\n"


def _opening() -> Iterator[str]:
    yield "# Reference"
    yield "`make docs` writes this page from the commands and registries. `tmcli COMMAND --help` shows one command."
    yield (
        "[Commands](#commands) · [Input formats](#input-formats) · [Feature types](#feature-types) · "
        "[Learners](#learners) · [Clustering methods](#clustering-methods) · [Exports](#exports) · "
        "[Environment](#environment)"
    )


def _commands() -> Iterator[str]:
    yield "## Commands"
    yield _table(["Command", "Does"], [(f"[`{name}`](#tmcli-{name})", does) for name, does in COMMANDS.items()])
    yield "Every command takes these flags, after its name:"
    status = load_command("status")
    yield _flags(status, [flag for flag in status.params if flag.name in _COMMON])
    for words, command in every_command():
        prose, examples = prose_and_examples(command)
        yield from ("#" * (1 + len(words.split())) + f" {words}", prose, f"```sh\n{examples}\n```")
        yield _flags(command, [flag for flag in command.params if flag.name not in _COMMON])


def _flags(command: Any, flags: Sequence[Any]) -> str:
    rows = []
    for flag in flags:
        if record := flag.get_help_record(command.context_class(command)):
            written = record[0].split()[0] if flag.param_type_name == "argument" else record[0]
            # Typer's own additions, in brackets, change with its version.
            usual = "" if flag.default is None or flag.default in (False, "", ()) else _code([flag.default])
            rows.append((_code([written]), _escaped(flag.help or ""), "required" if flag.required else usual))
    return _table(["Flag or argument", "Meaning", "Default"], rows)


def _registries() -> Iterator[str]:
    yield "## Input formats"
    yield "For `--format`. See [Reading files](reading-files.md)."
    yield _table(["Format", "Suffixes"], [(_code([name]), _code(form.suffixes)) for name, form in FORMATS.items()])
    yield "## Feature types"
    yield "For `--type`. See [Features](features.md)."
    yield _table(["Example", "Features"], [(_code([kind.example]), _escaped(kind.summary)) for kind in TYPES.values()])
    yield "## Learners"
    yield "For `--learner` and `--set KEY=VALUE`. See [Learners](learners.md). These settings are shared:"
    yield _settings(SHARED)
    for name, learner in LEARNERS.items():
        yield from (f"### {name}", f"{_escaped(learner.summary)}. Tasks: {', '.join(learner.tasks)}.")
        yield f"It starts from {_code(assignments_of(learner.weighting))}." if learner.weighting else ""
        yield _settings(learner.parameters)
    yield "## Clustering methods"
    yield "For `cluster --method`. See [Clusters and topics](clustering.md)."
    rows = [(_code([name]), _code(map(_as_flag, way.flags)), _code([way.reduction])) for name, way in METHODS.items()]
    yield _table(["Method", "Own flags", "Default reduction"], rows)
    yield "## Exports"
    yield "For `export KIND --format`."
    offered = {kind: [*(TABLE_FORMATS if way.rows else ()), *way.files] for kind, way in EXPORTERS.items()}
    yield _table(["Kind", "Formats"], [(_code([kind]), _code(formats)) for kind, formats in offered.items()])
    yield "## Environment"
    yield _table(["Variable", "Meaning"], [(_code([name]), meaning) for name, meaning in VARIABLES.items()])


def _settings(parameters: Mapping[str, Parameter]) -> str:
    rows = [
        (_code([key]), _escaped(own.help), _values(own), "" if own.default is None else _code([own.default]))
        for key, own in parameters.items()
    ]
    return _table(["Setting", "Meaning", "Values", "Default"], rows)


def _values(parameter: Parameter) -> str:
    if parameter.kind in (str, bool):
        return _code(parameter.choices if parameter.kind is str else ("true", "false"))
    return f"{parameter.least:g} " + (f"to {parameter.most:g}" if parameter.most < math.inf else "or more")


def _as_flag(name: str) -> str:
    return "-" * min(len(name), 2) + name.replace("_", "-")


def _code(values: Iterable[Any]) -> str:
    return ", ".join(f"`{value}`" for value in values)


def _escaped(text: str) -> str:
    """Plain text as Markdown, with its `code` kept."""
    return re.sub(r"(`[^`]*`)|([*<~\\])", lambda found: found[1] or f"\\{found[2]}", text)


def _table(header: Sequence[str], rows: Sequence[Sequence[str]]) -> str:
    lines = [[cell.replace("|", "\\|") for cell in row] for row in (header, ["---"] * len(header), *rows)]
    return "\n".join(f"| {' | '.join(line)} |" for line in lines) if rows else ""


if __name__ == "__main__":
    PAGE.write_text(page(), encoding="utf-8", newline="\n")
