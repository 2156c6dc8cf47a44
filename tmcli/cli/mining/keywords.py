from typing import Annotated

from typer import Option

from tmcli.cli.mining.flags import ClustersRef, MaterialFlags
from tmcli.stages.mining.settings import TOP


def command(
    *,
    by: Annotated[
        str | None,
        Option(metavar="WHAT", help="Those of each document, label, cluster, day … decade, or value of a column."),
    ] = None,
    top: Annotated[
        int | None, Option(min=0, metavar="N", help="The most keywords, with --by for each; 0 lists everything.")
    ] = None,
    clusters: ClustersRef = None,
    source: MaterialFlags,
) -> None:
    """Find the keywords of the corpus or of each document, or those that set each group apart.

    \b
    tmcli mine keywords
    tmcli mine keywords --by label
    tmcli mine keywords --by document --top 5 --json
    """
    from tmcli.stages.mining import keywords

    out, each = source.common.out, keywords.EACH if top is None else top
    with source.material(clusters) as material:
        if by is None:
            rows = keywords.keywords(material, TOP if top is None else top)
            out.rows(rows, ["term", "score", "documents", "count", "examples"])
        elif by.casefold() == "document":
            out.rows(keywords.document_keywords(material, each), ["id", "terms"])
        else:
            rows = keywords.keyness(material, by, each)
            out.rows(rows, ["group", "term", "count", "documents", "log_ratio", "log_likelihood", "examples"])
