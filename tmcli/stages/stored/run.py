"""A run: its hits in TREC's format, and every metric for each judged query."""

from typing import Any

from tmcli.project.artifact import Artifact
from tmcli.project.draft import Draft

HITS, _SCORES = "run.trec", "scores.json"
ScoresByQuery = dict[str, dict[str, float]]


def write_scores(out: Draft, scores: ScoresByQuery) -> None:
    out.write_json(_SCORES, scores)


def read_scores(run: Artifact) -> ScoresByQuery:
    scores: ScoresByQuery = run.read_json(_SCORES)
    return scores


def judgements_hash(run: Artifact) -> str:
    """Two runs' scores can be paired only if this is equal."""
    return f"{run.origin.sources[run.origin.options['qrels']]} {run.origin.options['relevance_level']}"


def scores_table(scores: ScoresByQuery) -> dict[str, list[Any]]:
    names = next(iter(scores.values()))
    return {"query": list(scores), **{name: [query[name] for query in scores.values()] for name in names}}
