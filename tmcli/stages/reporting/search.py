"""The stored search runs."""

from tmcli.phrasing import counted
from tmcli.project.artifact import Artifact
from tmcli.readers.options import ReadOptions
from tmcli.report.blocks import Section, aside, columns, figure, fold, notice, records, table, tile, tiles, titled
from tmcli.report.markup import Content, el
from tmcli.report.plots.canvas import HALF
from tmcli.report.plots.charts import Curve, curves, shares
from tmcli.report.views import scores
from tmcli.report.wording import capital, spoken, written
from tmcli.retrieval.measures import RECALL_LEVELS, curve_name
from tmcli.stages.compare import Request
from tmcli.stages.judging.runs import compare_runs
from tmcli.stages.reporting.subject import Subject
from tmcli.stages.stored.run import judgements_hash, read_scores

_LEADING = ("ndcg@10", "map", "mrr", "p@10", "recall@100")
_MOST_RUNS = 10


def fill(subject: Subject, section: Section) -> None:
    alike: dict[str, list[Artifact]] = {}
    for run in subject.artifacts("run"):
        alike.setdefault(judgements_hash(run), []).append(run)
    for runs in alike.values():
        first, shown = runs[0], runs[:_MOST_RUNS]
        queries, metrics = counted(first.summary["queries"], "judged query", "judged queries"), first.summary["metrics"]
        section.tiles += [] if section.tiles else [tile(spoken(_LEADING[0]), metrics[_LEADING[0]], "of search")]
        section.conclude(
            f"On {queries}, {first.ref} has an nDCG@10 of {written(metrics['ndcg@10'])} and a MAP of {written(metrics['map'])}."
        )
        section.add(el("h3", f"Run {first.ref.short}"), [*map(subject.stale, shown)])
        section.add(aside(f"Scored on {queries}; without hits, and scored as zero: {first.summary['without_hits']:,}."))
        section.add(
            map(notice, first.summary["warnings"]), tiles(tile(spoken(name), metrics[name]) for name in _LEADING)
        )
        with subject.attempt(section, f"the scores of {first.ref}"):
            section.add(_scores(shown, subject.request.top))
        if shown[1:]:
            with subject.attempt(section, "the leaderboard of runs"):
                names = {run.ref.short: run.ref.short for run in shown}
                found = compare_runs(subject.pipeline, Request(names, None, "test", (), ReadOptions(), (), 0))
                section.add(el("h3", "Leaderboard of runs"))
                section.add(scores.leaderboard(found.summary, "runs leaderboard", lambda name: found.flipped(name, 5)))  # noqa: B023
                section.conclude(scores.ranking_sentence(found.summary))
        if left := runs[_MOST_RUNS:]:
            section.add(aside(f"Not shown: {written([run.name for run in left])}."))


def _scores(runs: list[Artifact], top: int) -> Content:
    drawn = []
    for run in runs:
        points = [(level, run.summary["metrics"][curve_name(level)]) for level in RECALL_LEVELS.tolist()]
        drawn.append(Curve(run.name, points, [f"{run.name}: {written(y)} at recall {x:.1f}" for x, y in points]))
    plot = curves(drawn, shares("recall"), shares("interpolated precision"), HALF)
    by_query = sorted(read_scores(runs[0]).items(), key=lambda pair: (pair[1]["ndcg@10"], pair[1]["map"]))
    hardest = records([{"query": query, **own} for query, own in by_query[:top]], ("query", *_LEADING))
    yield columns(
        figure(f"run {runs[0].name} precision", "Precision at eleven levels of recall", plot),
        titled(f"The hardest queries for {runs[0].name}", hardest),
    )
    names = [name for name in runs[0].summary["metrics"] if ":" not in name]
    rows = [[capital(spoken(name)), *(run.summary["metrics"].get(name) for run in runs)] for name in names]
    yield fold("All metrics", table(["metric", *(run.ref.short for run in runs)], rows))
