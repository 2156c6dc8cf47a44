"""Leaderboards, and the summary of an evaluation."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any
from xml.etree.ElementTree import Element

from tmcli.evaluation.names import headline, scale_of
from tmcli.phrasing import counted
from tmcli.report import blocks
from tmcli.report.blocks import (
    Section,
    aside,
    badge,
    columns,
    figure,
    fold,
    meter,
    number,
    records,
    table,
    tile,
    titled,
)
from tmcli.report.markup import Content
from tmcli.report.plots.canvas import HALF, Axis
from tmcli.report.plots.charts import Curve, curves, intervals
from tmcli.report.wording import capital, span, spoken, written

Json = Mapping[str, Any]
_TONES = {"better": "good", "worse": "bad"}
_PLACES = {"folds": "cross-validated", "files": "outside"}
_MOST_SLICES, _FLIPS = 30, 5


def scored_on(summary: Json) -> str:
    """As in `84 test documents`."""
    return counted(summary["documents"], f"{_PLACES.get(summary['on'], summary['on'])} document")


def leaderboard(summary: Json, name: str, flipped: Callable[[str, int], Sequence[Json]]) -> Content:
    """`summary` is a comparison's, of models or of search runs."""
    metric, rows, baseline = summary["metric"], summary["models"], summary["baseline"]
    others = [other for other in rows[0]["metrics"] if other != metric]
    cells = [
        [
            *(row["name"], row["score"], number(span(row["interval"])), *(row["metrics"][other] for other in others)),
            None if row.get("difference") is None else number(f"{row['difference']:+.3f}"),
            *map(row.get, ("p_value", "fixed", "broken")),
            badge(row["verdict"], _TONES.get(row["verdict"], "")),
        ]
        for row in rows
    ]
    header = ["name", spoken(metric), "95% interval", *map(spoken, others), "difference", "p-value", "fixed", "broken"]
    items = counted(summary["queries"], "query", "queries") if "queries" in summary else scored_on(summary)
    told = f"All are scored on the same {items}, and tested against {baseline} by a paired permutation test."
    told += " Fixed and broken count those on which the other does better, and worse."
    if summary.get("left_out"):
        told += f" Left out: {summary['left_out']:,} that one of them was trained or tuned on."
    if looks := summary.get("models_scored"):
        told += f" This test part has scored {counted(looks, 'model')}; the best of many looks better than it is."
    rivals = [row for row in rows if row["verdict"] != "baseline"]
    differences = [[row["name"], option, *pair] for row in rivals for option, pair in row["differences"].items()]
    title = spoken(metric) + ("" if scale_of(metric).higher_is_better else " (lower is better)")
    plot = intervals([(row["name"], row["score"], row["interval"]) for row in rows], title)
    return [
        table([*header, "verdict"], cells),
        columns(
            figure(name, f"{capital(spoken(metric))}, with 95% intervals", plot), titled("How to read it", aside(told))
        ),
        fold("How they differ", table(["name", "differs in", baseline, "its own"], differences)),
        [fold(f"Where {row['name']} and {baseline} disagree", records(flipped(row["name"], _FLIPS))) for row in rivals],
    ]


def ranking_sentence(summary: Json) -> str:
    best, field = summary["models"][0], counted(len(summary["models"]), "run" if "queries" in summary else "model")
    opening = f"Of {field}, {best['name']} has the best {spoken(summary['metric'])}, {written(best['score'])}"
    if best["verdict"] != "baseline":
        return f"{opening}; it is {'not ' * (best['verdict'] != 'better')}clearly better than {summary['baseline']}."
    worse = [row["name"] for row in summary["models"] if row["verdict"] == "worse"]
    return f"{opening}; " + (f"clearly worse: {written(worse)}." if worse else "no other is clearly worse.")


def conclude(section: Section, model: str, summary: Json) -> None:
    metric = headline(summary["task"])[0]
    score, ends, trivial = (summary[key][metric] for key in ("metrics", "intervals", "baseline"))
    is_clear = bool(ends) and trivial is not None
    is_clear = is_clear and (ends[0] > trivial if scale_of(metric).higher_is_better else ends[1] < trivial)
    section.tiles += _tiles(summary, headline(summary["task"]))
    section.conclude(
        f"On {scored_on(summary)}, the {spoken(metric)} of {model} is {written(score)} (95% interval {span(ends)}),"
        f" {'against' if is_clear else 'which is not clearly better than'} {written(trivial)} for a trivial baseline.",
        "good" if is_clear else "warn",
    )
    if summary.get("labelled_by_clusters"):
        section.conclude("Labels came from clusters, so that score is agreement with the clustering.", "warn")
    classes = {
        name: own for name, own in summary.get("classes", {}).items() if own["support"] and own["f1"] is not None
    }
    if len(classes) > 2:
        name = min(classes, key=lambda name: (classes[name]["f1"], -classes[name]["support"]))
        if classes[name]["f1"] < 1:
            cases = counted(classes[name]["support"], "case")
            section.conclude(
                f"The weakest class is {written(name)}, with an F1 of {classes[name]['f1']:.3f} on {cases}."
            )


def opening(summary: Json) -> Content:
    gaps = {"unlabelled": "with no label", "rejected": "rejected", "no_evidence": "with no term that the model knows"}
    counts = "".join(f" Documents {words}: {summary[key]:,}." for key, words in gaps.items() if summary.get(key))
    if without := summary.get("metrics_without_seen"):
        counts += f" Without those seen in training: {written({spoken(key): value for key, value in without.items()})}."
    leading = [*headline(summary["task"]), "roc_auc", "calibration_error", "mae", "r2", "span_precision", "span_recall"]
    return [
        aside(f"Scored on {scored_on(summary)}.{counts}"),
        [blocks.notice(warning) for warning in summary["warnings"]],
        blocks.tiles(_tiles(summary, [name for name in leading if summary["metrics"].get(name) is not None])),
    ]


def metric_table(summary: Json) -> Element | None:
    rows = [
        [capital(spoken(name)), score, number(span(summary["intervals"][name])), trivial and round(trivial, 6)]
        for name, score in summary["metrics"].items()
        for trivial in [summary["baseline"][name]]
    ]
    positive = summary.get("positive")
    told = aside(f"Areas and break-even are about the class {written(positive)}.") if positive else None
    return titled("All metrics", table(["metric", "score", "95% interval", "trivial baseline"], rows), told)


def class_table(title: str, classes: Mapping[str, Json], more: Mapping[str, Mapping[str, Any]]) -> Element | None:
    """The weakest first. `more` has further columns, by class."""
    names = sorted(
        classes, key=lambda name: (not classes[name]["support"], classes[name]["f1"] or 0, -classes[name]["support"])
    )
    rows = [
        [name, own["precision"], own["recall"], meter(own["f1"]), own["support"], *(c.get(name) for c in more.values())]
        for name in names
        for own in [classes[name]]
    ]
    return titled(title, table(["class", "precision", "recall", "F1", "support", *more], rows))


def slices(name: str, summary: Json) -> Iterator[Content]:
    metric = headline(summary["task"])[0]
    for column, found in summary.get("slices", {}).items():
        rows = [(f"{s['value']} ({s['documents']:,})", s["metrics"][metric], s["interval"]) for s in found]
        caption = "With 95% intervals; the number of documents is in brackets."
        caption += f" The first {_MOST_SLICES} of {len(rows)}." * (len(rows) > _MOST_SLICES)
        title = f"{capital(spoken(metric))} by {column}"
        yield figure(f"{name} by {column}", title, intervals(rows[:_MOST_SLICES], spoken(metric)), caption)


def folds(summary: Json) -> Element | None:
    found = enumerate(summary.get("folds", ()), 1)
    rows = [{"fold": n, "documents": own["documents"], **own["metrics"], "chose": own["flags"]} for n, own in found]
    return titled("Folds", records(rows))


def learning_curve(name: str, curve: Json) -> Element:
    points, metric = curve["points"], spoken(curve["metric"])
    band = [(own["documents"], *own["interval"]) for own in points if own["interval"]]
    drawn = []
    for key, title in ("validation", "held out"), ("train", "fitted on"):
        known = [(own["documents"], own[key]) for own in points if own[key] is not None]
        hints = [f"{counted(x, 'document')}: {written(y)}" for x, y in known]
        drawn.append(Curve(title, known, hints, band if key == "validation" else ()))
    up = Axis.around(metric, [*(y for own in drawn for _, y in own.points), *(y for _, *ends in band for y in ends)])
    plot = curves(drawn, Axis.around("training documents", [0, points[-1]["documents"]], whole=True), up, HALF)
    caption = f"Scored on {curve['on']}. {capital(curve['fit'])}: {curve['reading']}."
    return figure(f"{name} learning curve", "Learning curve", plot, caption)


def _tiles(summary: Json, metrics: Sequence[str]) -> list[Element]:
    return [tile(spoken(name), summary["metrics"][name], span(summary["intervals"][name])) for name in metrics]
