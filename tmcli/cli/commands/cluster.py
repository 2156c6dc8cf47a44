from typing import Annotated

from typer import Option

from tmcli.cli.common import Common, CorpusRef, Force, Name, Seed, TokensRef, refs
from tmcli.cli.output import Output
from tmcli.project.manifest import Json
from tmcli.project.refs import DEFAULT
from tmcli.stages.options import ClusterOptions


def command(
    *,
    k: Annotated[int | None, Option("-k", min=1, metavar="N", help="The number of clusters.")] = None,
    seed: Seed = 0,
    corpus: CorpusRef = None,
    tokens: TokensRef = None,
    name: Name = DEFAULT,
    force: Force = False,
    common: Common,
) -> None:
    """Group similar documents.

    \b
    tmcli cluster -k 8
    """
    with common.pipeline() as pipeline:
        given = refs(corpus=corpus, tokens=tokens)
        common.report(pipeline.run("clusters", name, ClusterOptions(k, seed=seed), given, force=force), render)


def render(out: Output, summary: Json) -> None:
    out.facts({"clusters": summary["clusters"], "unassigned": summary["unassigned"], **summary["metrics"]})
    out.table(["cluster", "size", "terms"], [list(cluster.values()) for cluster in summary["details"]])
