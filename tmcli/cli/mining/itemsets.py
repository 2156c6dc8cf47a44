from typing import Annotated, Literal

from typer import Option

from tmcli.cli.mining.flags import MaterialFlags, SetFlags, Top
from tmcli.stages.mining.settings import TOP


def command(
    *,
    flags: SetFlags,
    kind: Annotated[
        Literal["frequent", "closed", "maximal"],
        Option(help="A closed set has no superset that is as common; a maximal one has no frequent superset."),
    ] = "frequent",
    min_size: Annotated[int | None, Option(min=1, metavar="N", help="The fewest items in a set.")] = None,
    top: Top = TOP,
    source: MaterialFlags,
) -> None:
    """Find sets of terms that occur together.

    \b
    tmcli mine itemsets
    tmcli mine itemsets --min-support 0.5% --max-size 3 --top 0 --json
    """
    from tmcli.stages.mining.associations import each_itemset

    options = flags.options()
    with source.material() as material:
        rows = each_itemset(material, options, top, kind, min_size)
    source.common.out.rows(rows, ["terms", "count", "support", "lift", "examples"])
