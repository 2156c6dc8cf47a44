from pathlib import Path
from typing import Annotated

from typer import Option

from tmcli import feedback
from tmcli.cli.mining.flags import ClustersRef, MaterialFlags, TaggerRef, Top, check_tagger
from tmcli.errors import InputError, unknown
from tmcli.stages.mining.settings import TOP

_PAGE_ORDERS = ("pagerank", "hub", "authority", "inlinks", "outlinks")
_PAIR_ORDERS = ("surprise", "npmi", "llr", "lift")


def command(
    *,
    between: Annotated[
        str | None, Option(metavar="A[,B]", help="Pair up terms, entities[:TYPE], label, cluster, or columns' values.")
    ] = None,
    pages: Annotated[bool, Option("--pages", help="Rank pages by their links; the default for hypertext.")] = False,
    sort: Annotated[
        str | None, Option(metavar="NAME", help=f"Pages: {', '.join(_PAGE_ORDERS)}. Pairs: {', '.join(_PAIR_ORDERS)}.")
    ] = None,
    min_count: Annotated[int | None, Option(min=1, metavar="N", help="The fewest documents that hold a pair.")] = None,
    top: Top = TOP,
    output: Annotated[
        Path | None, Option("--output", "-o", metavar="FILE", help="Write all pages, or the listed pairs, as GraphML.")
    ] = None,
    clusters: ClustersRef = None,
    tagger: TaggerRef = None,
    source: MaterialFlags,
) -> None:
    """Rank linked pages with their anchor texts, or find things that occur together unusually often.

    \b
    tmcli mine links -o site.graphml
    tmcli mine links --between places,topics
    tmcli mine links --between entities
    tmcli mine links --between entities:PER,entities:ORG --tagger names.pkl
    """
    from tmcli.stages.mining import pages as linked
    from tmcli.stages.mining.pairs import pairs
    from tmcli.writers.files import STDOUT, replacing_packed, suffix_of

    pages, sides = (
        pages or sort in _PAGE_ORDERS,
        [side.strip() for side in (between or ("entities" if tagger else "terms")).split(",")],
    )
    wants_pairs = bool(between or tagger or min_count or sort in _PAIR_ORDERS)
    if sort and sort not in (*_PAGE_ORDERS, *_PAIR_ORDERS):
        raise unknown("order", sort, (*_PAGE_ORDERS, *_PAIR_ORDERS))
    if pages and wants_pairs:
        raise InputError("--pages and its orders do not go with --between, --min-count or the orders of pairs")
    if len(sides) > 2:
        raise InputError(f"--between takes one name or two, as in places,topics; not {between!r}")
    if output and suffix_of(output) not in ("graphml", "xml", ""):
        raise InputError(f"-o writes GraphML, so end {output} in .graphml; for the rows, redirect the output")
    check_tagger(tagger, "--between", sides)
    with source.material(clusters, tagger) as material:
        hypertext = None if wants_pairs else linked.hypertext_of(material.corpus, material.rows)
        if hypertext and (pages or hypertext.links):
            rows, graph = linked.pages(material, hypertext, top, sort or "pagerank")
            columns = [
                "id",
                "title",
                sort if sort in _PAGE_ORDERS[1:3] else "pagerank",
                "inlinks",
                "outlinks",
                "anchors",
            ]
        else:
            if hypertext:
                feedback.note(f"no links, so these are pairs of terms; a link graph needs {linked.NEEDS}")
            rows, graph = pairs(material, sides[0], sides[-1], top, sort or "surprise", min_count)
            columns = ["first", "second", "count", "expected", "npmi", "p_value", "examples"]
    if output:
        with replacing_packed(output) as file:
            graph.write_graphml(file)
    if output != STDOUT:
        source.common.out.rows(rows, columns)
