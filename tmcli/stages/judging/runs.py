"""Compares search runs by their scores for each judged query."""

import numpy as np

from tmcli.errors import InputError, unknown
from tmcli.evaluation.names import spelled
from tmcli.evaluation.paired import leaderboard
from tmcli.evaluation.statistic import Statistic
from tmcli.project.manifest import Json
from tmcli.project.refs import Ref
from tmcli.stages.compare import Comparison, Request, summary_of
from tmcli.stages.judging.contenders import differing, options_of
from tmcli.stages.lineage import Lineage
from tmcli.stages.pipeline import Pipeline
from tmcli.stages.stored.run import judgements_hash, read_scores
from tmcli.stages.viewing import as_shown, open_as_is

_HEADLINE = ("ndcg@10", "map")


def _lineage(pipeline: Pipeline, ref: Ref) -> Lineage:
    """A run that missed its gate is not the current one, yet it is the one meant. It is used as it is."""
    project, shown = pipeline.project, as_shown(pipeline.project, ref)
    if shown.version == project.head_version(ref.kind, ref.name):
        return pipeline.current(ref)
    return pipeline.current(open_as_is(project, ref).ref)


def compare_runs(pipeline: Pipeline, request: Request) -> Comparison:
    if request.paths or request.given or request.part != "test":
        raise InputError("search runs are compared on their judged queries; leave out --on, --corpus and --split")
    lineages = {name: _lineage(pipeline, Ref.parse("run", ref)) for name, ref in request.names.items()}
    inputs = {name: {kind: link.artifact for kind, link in lineage.items()} for name, lineage in lineages.items()}
    runs, baseline = {name: own["run"] for name, own in inputs.items()}, next(iter(request.names))
    metric = spelled(request.metric or _HEADLINE[0])
    for name, run in runs.items():
        if judgements_hash(run) != judgements_hash(runs[baseline]):
            raise InputError(
                f"the runs {baseline} and {name} were scored against different judgements; make both with the same"
                " --qrels and --relevance-level"
            )
        if metric not in run.summary["metrics"]:
            raise unknown(
                f"metric of the run {name} called", metric, [m for m in run.summary["metrics"] if ":" not in m]
            )
    by_query = {name: read_scores(run) for name, run in runs.items()}
    queries = list(by_query[baseline])
    scores = {name: np.array([own[query][metric] for query in queries]) for name, own in by_query.items()}
    rows = leaderboard(metric, {name: Statistic.mean(own) for name, own in scores.items()}, request.seed)
    for row, (name, run) in zip(rows, runs.items(), strict=True):
        row |= {"run": run.ref.short, "metrics": {other: run.summary["metrics"][other] for other in _HEADLINE}}
        if name != baseline:
            row["broken"], row["fixed"] = (
                int((sign * (scores[name] - scores[baseline]) > 0).sum()) for sign in (-1, 1)
            )
            row["differences"] = differing(options_of(inputs[baseline]), options_of(inputs[name]))

    def flipped(name: str, top: int | None) -> list[Json]:
        before, after = scores[baseline].tolist(), scores[name].tolist()
        order = np.argsort(-np.abs(change := scores[name] - scores[baseline]), kind="stable")
        found = {"broken": order[change[order] < 0][:top], "fixed": order[change[order] > 0][:top]}
        return [
            {"id": queries[n], "change": kind, "baseline": before[n], "score": after[n]}
            for kind, places in found.items()
            for n in places.tolist()
        ]

    return Comparison(summary_of(metric, rows, {"queries": len(queries)}), flipped)
