"""The groups of flags that `tmcli search` takes."""

from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

from typer import Option

from tmcli.cli.completion import among
from tmcli.features.weighting import SCHEMES
from tmcli.retrieval.settings import RANKS, SIMILARITIES, Settings


@dataclass
class RankingFlags:
    rank: Annotated[str, Option(metavar="NAME", help=f"One of: {', '.join(RANKS)}.", autocompletion=among(RANKS))] = (
        Settings.rank
    )
    boolean: Annotated[
        bool, Option("--boolean", help='Read AND, OR, NOT, (brackets), "phrases", NEAR/5 and prefix*.')
    ] = False
    feedback: Annotated[bool, Option("--feedback", help="Expand the query from its top documents.")] = False
    feedback_documents: Annotated[int, Option(min=1, max=1000, metavar="N", help="How many of those to use.")] = (
        Settings.feedback_documents
    )
    feedback_terms: Annotated[int, Option(min=1, metavar="N", help="How many terms feedback takes.")] = (
        Settings.feedback_terms
    )
    proximity: Annotated[bool, Option("--proximity", help="Favour the query's words standing close together.")] = False
    title_weight: Annotated[float, Option(min=1, max=1000, metavar="X", help="What a word in the title counts as.")] = (
        Settings.title_weight
    )
    k1: Annotated[float, Option("--k1", min=0, max=1000, metavar="X", help="BM25: how long repeats keep adding.")] = (
        Settings.k1
    )
    b: Annotated[float, Option("--b", min=0, max=1, metavar="X", help="BM25: how much length counts against.")] = (
        Settings.b
    )
    burstiness: Annotated[
        float, Option(min=0, max=2, metavar="X", help="BM25: favour words that recur in a document; 0 for none.")
    ] = Settings.burstiness
    weighting: Annotated[str, Option(metavar="NAME", help=f"tfidf: {', '.join(SCHEMES)}.")] = Settings.weighting
    similarity: Annotated[str, Option(metavar="NAME", help=f"tfidf: {', '.join(SIMILARITIES)}.")] = Settings.similarity
    mu: Annotated[
        float | None, Option(min=0.01, max=1e6, metavar="X", help="likelihood: the weight of the corpus, in words.")
    ] = None
    dimensions: Annotated[int, Option(min=1, max=2000, metavar="N", help="lsi: the number of concepts.")] = (
        Settings.dimensions
    )


@dataclass
class SingleFlags:
    """For one query only."""

    like: Annotated[list[str] | None, Option(metavar="ID|FILE", help="Find documents like this one; repeatable.")] = (
        None
    )
    relevant: Annotated[list[str] | None, Option(metavar="ID", help="Move the query towards this document.")] = None
    irrelevant: Annotated[list[str] | None, Option(metavar="ID", help="Move it away from this one.")] = None
    explain: Annotated[bool, Option("--explain", help="Split each score by term.")] = False
    count: Annotated[bool, Option("--count", help="Print only the number of matches.")] = False
    count_by: Annotated[
        list[str] | None, Option(metavar="COL", help="Count the matches by label, or by another column.")
    ] = None


@dataclass
class BatchFlags:
    queries: Annotated[
        str | None, Option(metavar="FILE", help="Run these: JSON Lines, TSV, CSV, one a line, or TREC topics.")
    ] = None
    topic_field: Annotated[
        list[str] | None, Option(metavar="NAME", help="The part of a TREC topic to search: title, desc or narr.")
    ] = None
    run: Annotated[Path | None, Option(metavar="FILE", help="Write the hits as a TREC run.")] = None
    qrels: Annotated[str | None, Option(metavar="FILE", help="Score against these judgements, TREC or BEIR.")] = None
    score: Annotated[str | None, Option(metavar="FILE", help="Score this TREC run instead of searching.")] = None


@dataclass
class ScoringFlags:
    """For use with --qrels."""

    cutoff: Annotated[list[int] | None, Option(min=1, metavar="K", help="Also score the top K; repeatable.")] = None
    relevance_level: Annotated[
        int | None, Option(min=1, metavar="N", help="The lowest grade that is relevant; 1 by default.")
    ] = None
    per_query: Annotated[bool, Option("--per-query", help="Print each query's scores.")] = False
    name: Annotated[str | None, Option(metavar="NAME", help="What to call the scored run.")] = None
    force: Annotated[bool, Option("--force", help="Run and score it again even if it is up to date.")] = False


def given(flags: object) -> list[str]:
    return [f"--{name.replace('_', '-')}" for name, value in vars(flags).items() if value]
