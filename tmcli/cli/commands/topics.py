from dataclasses import replace
from typing import Annotated

from typer import Option

from tmcli.cli.commands.cluster import MinDf
from tmcli.cli.common import Common, CorpusRef, Force, Name, Seed, TokensRef, Where, refs
from tmcli.cli.output import Output
from tmcli.errors import unknown
from tmcli.project.manifest import Json
from tmcli.project.refs import DEFAULT
from tmcli.stages.clusters.checks import parse_k
from tmcli.stages.options import TopicsOptions
from tmcli.topics.registry import METHODS, MOST_TOPICS

_WIDEST_TABLE = 10


def command(
    *,
    k: Annotated[
        str, Option("-k", metavar="N|auto", help="The number of topics; auto goes by size, up to 20.")
    ] = "auto",
    method: Annotated[str, Option(metavar="NAME", help=f"One of: {', '.join(METHODS)}.")] = "nmf",
    by: Annotated[
        str | None, Option(metavar="COL", help="Show shares by label, a column, date, or day, week … decade.")
    ] = None,
    min_df: MinDf = None,
    where: Where = None,
    seed: Seed = 0,
    corpus: CorpusRef = None,
    tokens: TokensRef = None,
    name: Name = DEFAULT,
    force: Force = False,
    common: Common,
) -> None:
    """Find the topics of the corpus, and each document's mixture of them.

    \b
    tmcli topics -k 12
    tmcli topics --by month --where label=complaint
    """
    if method not in METHODS:
        raise unknown("topic model", method, METHODS)
    options = TopicsOptions(parse_k(k, MOST_TOPICS), method, seed, tuple(where or ()), min_df)
    with common.pipeline() as pipeline:
        given, grouping = refs(corpus=corpus, tokens=tokens), None
        if by:
            from tmcli.stages.stored.corpus import Corpus
            from tmcli.stages.topic_shares import Grouping

            # It is a view, and no part of the artifact; a wrong name is refused before the fit.
            grouping = Grouping(Corpus(pipeline.inputs(["corpus"], given)["corpus"].artifact), by)
        outcome = pipeline.run("topics", name, options, given, force=force)
        shares = grouping.shares(outcome.artifact) if grouping else {}
        common.report(replace(outcome, summary={**outcome.summary, **shares}), render)


def render(out: Output, summary: Json) -> None:
    counts = {key: summary[key] or None for key in ("filtered_out", "unassigned")}
    out.facts({key: summary[key] for key in ("topics", "method", "documents")} | counts | summary["metrics"])
    details = summary["details"]
    rows = [[t["topic"], t["share"], t["coherence"], t["terms"], "; ".join(t["phrases"])] for t in details]
    out.table(["topic", "share", "coherence", "terms", "phrases"], rows)
    if "groups" not in summary:
        return
    header, groups = [summary["by"], "documents"], summary["groups"]
    if len(details) <= _WIDEST_TABLE or not out.is_terminal:
        rows = [[group["group"], group["documents"], *group["shares"]] for group in groups]
        out.table([*header, *(str(topic["topic"]) for topic in details)], rows, "Shares")
        return

    def largest(shares: list[float]) -> str:
        ranked = sorted(zip(shares, details, strict=True), key=lambda pair: -pair[0])[:3]
        return "; ".join(f"{share:.0%} {t['topic']}. {', '.join(t['terms'][:2])}" for share, t in ranked)

    out.table([*header, "largest topics"], [[g["group"], g["documents"], largest(g["shares"])] for g in groups])
