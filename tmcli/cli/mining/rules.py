from typing import Annotated, Literal

from typer import Option

from tmcli.cli.mining.flags import MaterialFlags, SetFlags, Top
from tmcli.stages.mining.settings import TOP


def command(
    *,
    flags: SetFlags,
    min_confidence: Annotated[float, Option(min=0, max=1, metavar="X", help="How often a rule must hold.")] = 0.5,
    conclude: Annotated[Literal["any", "term", "label"], Option(help="What a rule may conclude.")] = "any",
    max_p: Annotated[
        float | None, Option(min=0, max=1, metavar="P", help="The highest p-value; 0.001 in an overview.")
    ] = None,
    keep_redundant: Annotated[
        bool, Option("--keep-redundant", help="Also list rules that are no surer than a simpler one.")
    ] = False,
    top: Top = TOP,
    source: MaterialFlags,
) -> None:
    """Find rules: where these terms occur, so does that term or label.

    \b
    tmcli mine rules
    tmcli mine rules --conclude label --min-support 10 --min-confidence 0.9
    """
    from tmcli.stages.mining.associations import rules

    options, out = flags.options(), source.common.out
    with source.material() as material:
        rows = rules(
            material, options, top, conclude=conclude, min_confidence=min_confidence, max_p=max_p,
            keep_redundant=keep_redundant,
        )  # fmt: skip
    if not out.json:
        rows = ({**row, "then": f"label={row['then']}"} if row["concludes"] == "label" else row for row in rows)
    out.rows(rows, ["if", "then", "count", "support", "confidence", "lift", "p_value", "examples"])
