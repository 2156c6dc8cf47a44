from dataclasses import asdict
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from tmcli.cli.common import Common, CorpusRef, TokensRef, Where, refs
from tmcli.cli.gating import CiFlags, GateFlags
from tmcli.cli.output import Output
from tmcli.cli.search_flags import BatchFlags, RankingFlags, ScoringFlags, SingleFlags, given
from tmcli.errors import InputError
from tmcli.project.manifest import Json
from tmcli.retrieval.settings import Settings

_CURVE = "precision_at_recall:"


def command(
    query: Annotated[list[str] | None, Argument(metavar="[QUERY]", help="What to look for, as plain text.")] = None,
    *,
    top: Annotated[
        int | None, Option("--top", "-n", min=1, metavar="N", help="Hits for each query: 10, or 1000 with --qrels.")
    ] = None,
    where: Where = None,
    ranking: RankingFlags,
    single: SingleFlags,
    batch: BatchFlags,
    scoring: ScoringFlags,
    gates: GateFlags,
    ci: CiFlags,
    output: Annotated[
        Path | None, Option("--output", "-o", metavar="FILE", help="Write the rows to .csv, .xlsx, .jsonl and so on.")
    ] = None,
    verbatim: Annotated[bool, Option("--verbatim", help="Do not escape formulas in CSV and TSV files.")] = False,
    encoder: Annotated[
        str | None, Option(metavar="NAME|DIR", help="dense and hybrid: the sentence encoder, by hub name or folder.")
    ] = None,
    embeddings: Annotated[str | None, Option(metavar="REF", help="dense and hybrid: the embeddings to use.")] = None,
    index: Annotated[str | None, Option(metavar="REF", help="The index to use.")] = None,
    tokens: TokensRef = None,
    corpus: CorpusRef = None,
    common: Common,
) -> None:
    """Find the documents that best match a query, or run a batch of queries and score it.

    \b
    tmcli search late refund
    tmcli search --boolean '"gift card" AND NOT expir*' --where label=billing
    tmcli search --like msg-017 --top 5
    tmcli search --queries queries.jsonl --qrels qrels.tsv --feedback --min ndcg@10=0.5
    """
    settings = Settings(**asdict(ranking))
    _check(query, single, batch, [*given(scoring), *given(ci), *["--min or --max"] * bool(gates.gates)])
    if batch.score and (settings != Settings() or where):
        raise InputError("--score takes a run as it is, so it goes without --where and the flags for ranking")
    _check_feedback(settings, single)
    from tmcli.cli.searching import Search
    from tmcli.stages.searching.opening import completed
    from tmcli.stages.searching.read_only import writable

    inputs = refs(index=index, embeddings=embeddings, tokens=tokens, corpus=corpus)
    with common.pipeline() as opened, writable(opened) as pipeline:
        inputs = completed(pipeline, settings, inputs, encoder)
        search = Search(pipeline, inputs, settings, tuple(where or ()), top, common, output, verbatim)
        if batch.qrels:
            search.score(batch, scoring, gates, ci)
        elif batch.queries:
            search.run_batch(batch)
        else:
            search.answer(" ".join(query or ()), single)


def _check(query: list[str] | None, single: SingleFlags, batch: BatchFlags, scoring: list[str]) -> None:
    if scoring and not batch.qrels:
        raise InputError(f"{scoring[0]} is for scored runs; give --queries FILE and --qrels FILE")
    if batch.score and (batch.queries or batch.run or not batch.qrels):
        raise InputError("--score FILE scores a finished run: it needs --qrels FILE, and no --queries or --run")
    if batch.queries or batch.score:
        if extra := [*["a QUERY"] * bool(query), *given(single)]:
            raise InputError(f"{extra[0]} is for one search, and does not go with {given(batch)[0]}")
    elif flags := given(batch):
        raise InputError(f"{flags[0]} needs --queries FILE; to score a run that exists, give --score FILE --qrels FILE")
    elif query is None and not (single.like or single.relevant):
        raise InputError("say what to look for: a QUERY, --like ID, or --queries FILE")
    if single.explain and (single.count or single.count_by):
        raise InputError("--explain is about hits, which --count and --count-by do not show")


def _check_feedback(settings: Settings, single: SingleFlags) -> None:
    if settings.feedback or settings.rank == "hybrid":
        return
    if settings.feedback_documents != Settings.feedback_documents:
        raise InputError("--feedback-documents does nothing without --feedback")
    if settings.feedback_terms != Settings.feedback_terms and not (single.like or single.relevant or single.irrelevant):
        raise InputError("--feedback-terms does nothing without --feedback or --relevant")


def render(out: Output, summary: Json) -> None:
    out.facts({"queries": summary["queries"], "not judged": summary["unjudged"] or None})
    out.facts({"without hits": summary["without_hits"] or None})
    metrics = summary["metrics"]
    out.table(["metric", "score"], [[name, value] for name, value in metrics.items() if _CURVE not in name])
    curve = [[name.removeprefix(_CURVE), value] for name, value in metrics.items() if _CURVE in name]
    out.table(["recall", "precision"], curve)
