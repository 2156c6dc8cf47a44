"""How evaluations and comparisons are shown."""

from collections.abc import Sequence
from pathlib import Path

from tmcli import feedback
from tmcli.cli.output import Output
from tmcli.phrasing import counted
from tmcli.project.manifest import Json

_MOST_IN_MATRIX = 12
_MOST_CLASSES_SHOWN = 40
_SHOWN_CHARACTERS = 100
_INTERVAL = ["95% from", "to"]


def show_evaluation(out: Output, summary: Json) -> None:
    counts = ("unlabelled", "rejected", "no_evidence", "seen_in_training")
    out.facts(
        {
            "on": summary["on"],
            "documents": summary["documents"],
            "tokens": summary.get("tokens"),
            **{name.replace("_", " "): summary.get(name) or None for name in counts},
            "without those": summary.get("metrics_without_seen"),
            "positive class": summary.get("positive"),
            "ranked sample": n if (n := summary.get("ranked_documents")) != summary["documents"] else None,
            "models scored": summary.get("models_scored"),
        }
    )
    intervals, baseline = summary["intervals"], summary["baseline"]
    out.table(
        ["metric", "score", *_INTERVAL, "baseline"],
        [[name, score, *_ends(intervals[name]), baseline[name]] for name, score in summary["metrics"].items()],
    )
    _show_classes(out, summary)
    if folds := summary.get("folds"):
        out.table(
            ["fold", "documents", *folds[0]["metrics"], "chose"],
            [[n, fold["documents"], *fold["metrics"].values(), fold["flags"]] for n, fold in enumerate(folds, 1)],
        )
    for column, slices in summary.get("slices", {}).items():
        first, second = slices[0]["metrics"]
        rows = [
            [s["value"], s["documents"], s["metrics"][first], *_ends(s["interval"]), s["metrics"][second]]
            for s in slices
        ]
        out.table([column, "documents", first, *_INTERVAL, second], rows)
    if curve := summary.get("curve"):
        out.table(
            ["fitted on", f"train {curve['metric']}", f"held-out {curve['metric']}", *_INTERVAL],
            [[p["documents"], p["train"], p["validation"], *_ends(p["interval"])] for p in curve["points"]],
            f"Learning curve, on {curve['on']}",
        )
        out.facts({curve["fit"]: curve["reading"]})
    _show_documents(out, summary.get("errors", []), "The worst mistakes")


def _show_classes(out: Output, summary: Json) -> None:
    classes, columns = summary.get("classes", {}), ["precision", "recall", "f1", "support"]
    shown, title = list(classes), None
    if len(classes) > _MOST_CLASSES_SHOWN:
        shown = [name for name in classes if classes[name]["f1"] is not None]
        if out.is_terminal:
            shown = sorted(shown, key=lambda name: (classes[name]["f1"], -classes[name]["support"]))[:20]
            title = f"The weakest of {len(classes):,} classes; --json has all"
    out.table(["class", *columns], [[name, *(classes[name][c] for c in columns)] for name in shown], title)
    relations = summary.get("relations", {})
    out.table(["relation", *columns], [[name, *(own[c] for c in columns)] for name, own in relations.items()])
    if "error_kinds" in summary:
        header = ["error", "true", "predicted", "count", "example"]
        out.table(header, [[error[key] for key in header] for error in summary["confusions"]], "The commonest errors")
    elif "confusion" in summary and len(classes) <= _MOST_IN_MATRIX:
        rows = [[name, *row] for name, row in zip(classes, summary["confusion"], strict=True)]
        out.table(["true \\ predicted", *classes], rows)
    else:
        out.table(["true", "predicted", "count"], [[*pair.values()] for pair in summary.get("confusions", ())])


def show_comparison(out: Output, summary: Json) -> None:
    metric, rows = summary["metric"], summary["models"]
    facts = ("on", "documents", "queries", "left_out", "unlabelled", "rejected", "models_scored")
    out.facts({name.replace("_", " "): summary.get(name) or None for name in facts})
    others = [name for name in rows[0]["metrics"] if name != metric] if rows else []
    out.table(
        ["name", metric, *_INTERVAL, *others, "difference", "p", "verdict"],
        [
            [
                *(row["name"], row["score"], *_ends(row["interval"]), *(row["metrics"][name] for name in others)),
                *(row.get("difference"), row.get("p_value"), row["verdict"]),
            ]
            for row in rows
        ],
    )
    rivals = [row for row in rows if row["verdict"] != "baseline"]
    out.table(["name", "fixed", "broken"], [[row["name"], row["fixed"], row["broken"]] for row in rivals])
    differences = [[row["name"], option, *pair] for row in rivals for option, pair in row["differences"].items()]
    out.table(["name", "differs in", summary["baseline"], "its own"], differences)
    for row in rivals:
        _show_documents(out, [{"name": row["name"], **flip} for flip in row["flipped"]], None)


def write_rows(path: Path, rows: list[Json], header: Sequence[str], verbatim: bool) -> None:
    from tmcli.writers.tables import write_table

    write_table(
        path, [{name: [row[name] for row in rows] for name in (rows[0] if rows else header)}], verbatim=verbatim
    )
    feedback.note(f"wrote {counted(len(rows), 'row')} to {path}")


def _show_documents(out: Output, rows: list[Json], title: str | None) -> None:
    def start(text: str) -> str:
        return " ".join(text[: 4 * _SHOWN_CHARACTERS].split())[:_SHOWN_CHARACTERS]

    cells = [[start(cell) if name == "text" else cell for name, cell in row.items()] for row in rows]
    out.table([*rows[0]] if rows else [], cells, title)


def _ends(interval: list[float] | None) -> Sequence[float | None]:
    return interval or [None, None]
