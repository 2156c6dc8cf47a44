from importlib import import_module
from typing import Annotated

from typer import Argument

from tmcli.cli.app import COMMANDS
from tmcli.cli.common import Common
from tmcli.cli.completion import among
from tmcli.cli.output import Output
from tmcli.project.manifest import Json
from tmcli.project.refs import DEFAULT, Ref
from tmcli.stages.catalog import STAGES, kind_named
from tmcli.stages.show import describe

Kind = Annotated[str, Argument(metavar="KIND", help=f"One of: {', '.join(STAGES)}.", autocompletion=among(STAGES))]
Which = Annotated[str, Argument(metavar="REF", help="NAME, or NAME@3 for a version.")]


def command(kind: Kind, ref: Which = DEFAULT, *, common: Common) -> None:
    """Show how an artifact was made, its summary and its versions.

    \b
    tmcli show evaluation
    tmcli show model default@2 --json
    """
    with common.pipeline() as pipeline:
        record = describe(pipeline.project, Ref.parse(kind_named(kind), ref))
    if common.json:
        common.out.record(record)
    else:
        _render(common.out, record)


def _render(out: Output, record: Json) -> None:
    print(record["kind"], f"{record['name']}@{record['version']}", sep=" " if out.is_terminal else "\t")
    out.facts(
        {
            "made by": record["command"],
            **{key: record[key] for key in ("created", "stale", "folder", "bytes")},
            "inputs": {kind: f"{given['name']}@{given['version']}" for kind, given in record["inputs"].items()},
            "options": {k: v for k, v in record["options"].items() if v not in (None, []) and k != "paths"},
        }
    )
    out.line()
    name = STAGES[record["kind"]].command
    module = import_module(f"tmcli.cli.commands.{name}") if name in COMMANDS else None
    if render := getattr(module, "render", None):
        render(out, record["summary"])
    else:
        out.facts(record["summary"])
    versions = [[v["version"], v["current"], v["created"], v["command"] or "(damaged)"] for v in record["versions"]]
    out.table(["version", "current", "created", "made by"], versions)
