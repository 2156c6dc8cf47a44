from typing import Annotated

from typer import Argument, Option

from tmcli.cli.common import Common, ModelRef
from tmcli.cli.completion import models
from tmcli.cli.output import Output
from tmcli.errors import InputError
from tmcli.project.manifest import Json
from tmcli.project.refs import DEFAULT, Ref
from tmcli.stages.promote import promote

PRODUCTION = "production"


def command(
    ref: Annotated[
        str | None, Argument(metavar="REF", help="The model: NAME, or NAME@3 for a version.", autocompletion=models)
    ] = None,
    to: Annotated[str | None, Argument(metavar="NAME", help="The same as --name.")] = None,
    *,
    name: Annotated[str | None, Option(metavar="NAME", help=f"The name to pin; {PRODUCTION} by default.")] = None,
    model: ModelRef = None,
    common: Common,
) -> None:
    """Pin a model version under a name. No stage rebuilds it, and `clean` keeps all that it rests on.

    \b
    tmcli promote
    tmcli promote nb@3 --name staging
    tmcli predict new.csv --model production
    """
    if model is not None and to is None:
        ref, to = None, ref
    if (ref and model) or (to and name):
        raise InputError("give the model once and the name once: tmcli promote REF --name NAME")
    with common.pipeline() as pipeline:
        outcome = promote(pipeline.project, Ref.parse("model", model or ref or DEFAULT), name or to or PRODUCTION)
        common.report(outcome, render)


def render(out: Output, summary: Json) -> None:
    out.facts({"promoted from": summary["promoted_from"], "learner": summary.get("learner")})
