"""Scores the rankings of a batch, or of another engine's run, against judgements."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from statistics import fmean

from tmcli.errors import InputError
from tmcli.frozen import frozen
from tmcli.phrasing import counted, listed
from tmcli.project.manifest import Json
from tmcli.retrieval.measures import CUTOFFS, Scores, measure
from tmcli.retrieval.query_files import read_queries
from tmcli.retrieval.searcher import Searcher
from tmcli.retrieval.trec_files import Judgements, Run, read_judgements, read_run, spaceless
from tmcli.stages.options import SearchOptions
from tmcli.stages.searching.batch import rounds

# As in TREC.
DEPTH = 1000


@frozen
class Scored:
    summary: Json
    # For each judged query.
    scores: dict[str, Scores]


def score(
    options: SearchOptions,
    texts: Mapping[str, str],
    searcher: Searcher | None,
    keep: Callable[[bytes], object],
    shown: Callable[[str], str] = str,
) -> Scored:
    """`texts` holds each file that the options name, and `keep` is handed the lines of the run."""
    judgements, warnings = read_judgements(shown(options.qrels), texts[options.qrels]), []
    if options.queries and searcher:
        queries = read_queries(shown(options.queries), texts[options.queries], options.topic_field)
        _check_overlap("query", spaceless(list(queries)), judgements)
        warnings = _unknown_documents(searcher, judgements)

        def rankings() -> Iterator[Run]:
            for piece in rounds(searcher, queries, options.top or DEPTH):
                keep(bytes(piece.lines()))
                yield piece.rankings()

        return _scored(rankings(), judgements, options, warnings)
    assert options.score is not None
    run = read_run(shown(options.score), texts[options.score])
    if run:
        _check_overlap("query", list(run), judgements)
    return _scored([{query: ranking[: options.top] for query, ranking in run.items()}], judgements, options, warnings)


def _check_overlap(what: str, ids: Iterable[str], judged: Iterable[str]) -> None:
    ids, judged = list(ids), list(judged)
    if set(ids).isdisjoint(judged):
        advice = "; ingest with --id COLUMN" if what == "document" else ""
        raise InputError(
            f"no {what} is judged: ids here look like {ids[0]!r}, and in --qrels like {judged[0]!r}{advice}"
        )


def _unknown_documents(searcher: Searcher, judgements: Judgements) -> list[str]:
    index = searcher.index
    ids, judged = spaceless(index.ids(index.id_order)), {id: None for grades in judgements.values() for id in grades}
    _check_overlap("document", ids, judged)
    relevant = {id for grades in judgements.values() for id, grade in grades.items() if grade > 0}
    missing = sorted(relevant.difference(ids))
    return [f"the corpus lacks {counted(len(missing), 'relevant document')}: {listed(missing, 3)}"] if missing else []


def _scored(rankings: Iterable[Run], judgements: Judgements, options: SearchOptions, warnings: list[str]) -> Scored:
    cutoffs, level = sorted({*CUTOFFS, *options.cutoff}), options.relevance_level
    found, sizes = {}, {}
    for run in rankings:
        for query, ranking in run.items():
            sizes[query] = len(ranking)
            if query in judgements:
                found[query] = measure(ranking, judgements[query], cutoffs, level)
    scores = {query: found.get(query) or measure([], grades, cutoffs, level) for query, grades in judgements.items()}
    if absent := [query for query in judgements if query not in sizes]:
        source = "--queries" if options.queries else "the run"
        lacking = counted(len(absent), "judged query", "judged queries")
        warnings.append(f"{source} lacks {lacking}, scored as zero: {listed(absent, 3)}")
    summary = {
        "queries": len(scores),
        "unjudged": len(sizes) - len(found),
        "without_hits": sum(not sizes.get(query) for query in judgements),
        "metrics": {name: fmean(query[name] for query in scores.values()) for name in next(iter(scores.values()))},
        "warnings": warnings,
    }
    return Scored(summary, scores)
