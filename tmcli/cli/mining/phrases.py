from typing import Annotated, Literal

from typer import Option

from tmcli.cli.mining.flags import MaterialFlags, Top
from tmcli.stages.mining.settings import TOP


def command(
    *,
    measure: Annotated[
        Literal["llr", "npmi"], Option(help="Log-likelihood favours common phrases, and NPMI fixed ones.")
    ] = "llr",
    min_df: Annotated[int | None, Option(min=1, metavar="N", help="The fewest documents that hold a phrase.")] = None,
    max_size: Annotated[int, Option(min=2, max=10, metavar="N", help="The most words in a phrase.")] = 4,
    top: Top = TOP,
    source: MaterialFlags,
) -> None:
    """Find words that stand together far more often than by chance.

    \b
    tmcli mine phrases --measure npmi
    tmcli featurize --type words:1 --type phrases
    """
    from tmcli.stages.mining.phrases import phrases

    with source.material() as material:
        rows = phrases(material, top, measure, min_df, max_size)
    source.common.out.rows(rows, ["phrase", "count", "documents", "log_likelihood", "npmi", "examples"])
