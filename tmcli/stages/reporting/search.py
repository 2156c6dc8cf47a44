"""The stored search runs."""

from collections.abc import Iterator

from tmcli.phrasing import counted
from tmcli.project.artifact import Artifact
from tmcli.readers.options import ReadOptions
from tmcli.report.blocks import Section, aside, columns, figure, fold, notice, records, table, tile, tiles, titled
from tmcli.report.markup import Content, el
from tmcli.report.plots.canvas import HALF
from tmcli.report.plots.charts import Curve, curves, shares
from tmcli.report.views import scores
from tmcli.report.wording import capital, shortened, spoken, written
from tmcli.retrieval.measures import RECALL_LEVELS, curve_name
from tmcli.retrieval.query_files import read_queries
from tmcli.retrieval.trec_files import spaceless
from tmcli.stages.compare import Request
from tmcli.stages.judging.refitting import files_of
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
        with subject.attempt(section, str(runs[0].ref)):
            _show(subject, section, runs[:_MOST_RUNS])
        if runs[1:]:
            with subject.attempt(section, "the leaderboard of runs"):
                _rank(subject, section, runs[:_MOST_RUNS])
        if left := runs[_MOST_RUNS:]:
            section.add(aside(f"Not shown: {written([run.name for run in left])}."))


def _show(subject: Subject, section: Section, runs: list[Artifact]) -> None:
    first, summary, metrics = runs[0], runs[0].summary, runs[0].summary["metrics"]
    queries = counted(summary["queries"], "judged query", "judged queries")
    section.tiles += [] if section.tiles else [tile(spoken(_LEADING[0]), metrics[_LEADING[0]], "of search")]
    leading = " and ".join(f"{spoken(name)} {written(metrics[name])}" for name in _LEADING[:2])
    section.conclude(f"On {queries}, {first.ref} has {leading}.")
    zeros = f" Without hits, and scored as zero: {summary['without_hits']:,}." * bool(summary["without_hits"])
    section.add(el("h3", f"Run {first.ref.short}"), subject.stale(*runs), aside(f"Scored on {queries}.{zeros}"))
    section.add(map(notice, summary["warnings"]), tiles(tile(spoken(name), metrics[name]) for name in _LEADING))
    section.add(_scores(runs, subject.request.top))


def _rank(subject: Subject, section: Section, runs: list[Artifact]) -> None:
    names = {run.ref.short: run.ref.short for run in runs}
    found = compare_runs(subject.pipeline, Request(names, None, "test", (), ReadOptions(), (), 0))
    section.add(el("h3", "Leaderboard of runs"), scores.leaderboard(found.summary, "runs leaderboard", found.flipped))
    section.conclude(scores.ranking_sentence(found.summary))


def _queries(run: Artifact) -> dict[str, str]:
    """Their texts by id; none for another engine's run."""
    path, fields = run.origin.options["queries"], run.origin.options["topic_field"]
    queries = read_queries(path, files_of(run)[path], fields) if path else {}
    return dict(zip(spaceless(list(queries)), queries.values(), strict=True))


def _scores(runs: list[Artifact], top: int) -> Iterator[Content]:
    drawn = []
    for run in runs:
        points = [(level, run.summary["metrics"][curve_name(level)]) for level in RECALL_LEVELS.tolist()]
        drawn.append(Curve(run.name, points, [f"{run.name}: {written(y)} at recall {x:.1f}" for x, y in points]))
    plot = curves(drawn, shares("recall"), shares("interpolated precision"), HALF)
    by_query = sorted(read_scores(runs[0]).items(), key=lambda pair: (pair[1]["ndcg@10"], pair[1]["map"]))
    texts = _queries(runs[0])
    worst = [{"query": shortened(texts.get(id_, id_), 120), **own} for id_, own in by_query[:top]]
    hardest = records(worst, ("query", *_LEADING[:2]))
    yield columns(
        figure(f"run {runs[0].name} precision", "Precision at eleven levels of recall", plot),
        titled(f"The hardest queries for {runs[0].name}", hardest),
    )
    names = [name for name in runs[0].summary["metrics"] if ":" not in name]
    rows = [[capital(spoken(name)), *(run.summary["metrics"].get(name) for run in runs)] for name in names]
    yield fold("All metrics", table(["metric", *(run.ref.short for run in runs)], rows))
