from typing import Annotated

from typer import Option

from tmcli.cli.common import Common, CorpusRef, Force, NameAfterInput, TokensRef, refs
from tmcli.cli.output import Output
from tmcli.project.manifest import Json
from tmcli.stages.options import IndexOptions


def command(
    *,
    dimensions: Annotated[
        int | None, Option(min=1, max=2000, metavar="N", help="Also find this many concepts, for --rank lsi.")
    ] = None,
    anchors: Annotated[bool, Option("--anchors", help="Search each page by the texts of the links to it too.")] = False,
    corpus: CorpusRef = None,
    tokens: TokensRef = None,
    name: NameAfterInput = None,
    force: Force = False,
    common: Common,
) -> None:
    """Build the search index now. Otherwise the first search does.

    \b
    tmcli index
    tmcli preprocess --no-stem --name exact && tmcli index --tokens exact
    """
    with common.pipeline() as pipeline:
        options = IndexOptions(dimensions, anchors)
        outcome = pipeline.run("index", name, options, refs(corpus=corpus, tokens=tokens), force=force)
        common.report(outcome, render)


def render(out: Output, summary: Json) -> None:
    out.facts({name: summary[name] for name in ("documents", "terms", "postings", "segments", "dimensions")})
    out.facts({"title column": summary["title"]})
