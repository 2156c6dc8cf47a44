"""The profile of a corpus."""

from collections.abc import Mapping
from typing import Any
from xml.etree.ElementTree import Element

import numpy as np

from tmcli.arrays import Array
from tmcli.mining import calendar
from tmcli.phrasing import counted
from tmcli.report.blocks import Section, aside, figure, notice, tile, tiles
from tmcli.report.plots.canvas import WHOLE, Axis
from tmcli.report.plots.charts import histogram, stacked_bars
from tmcli.report.wording import percent, written

Json = Mapping[str, Any]
_KINDS = {
    "unlabelled": ", with no labels",
    "regression": ", with a number to predict",
    "tagging": ", with a tag on each token",
    "span-tagging": ", with labelled spans",
}
_MOST_CLASSES, _BINS, _MOST_PERIODS = 20, 40, 120


def show_facts(section: Section, corpus: Json, split: Json, tokens: Json) -> None:
    """From the summaries of the three; the last two may be empty."""
    size, labels = corpus["documents"], corpus["labels"]
    section.tiles += [tile("documents", size, corpus["task"])]
    gaps = {"unlabelled": corpus["unlabelled"] * (corpus["task"] != "unlabelled"), "empty": corpus["empty"]}
    section.add(
        tiles(
            [
                tile("documents", size, f"read as {corpus['format']}"),
                tile("classes", len(labels), corpus["task"]) if labels else tile("task", corpus["task"]),
                *(tile(part, n, percent(n / size)) for part, n in split.get("parts", {}).items() if part not in gaps),
                tile("tokens", tokens["tokens"], f"language: {written(tokens['language'])}") if tokens else None,
                tile("vocabulary", tokens["vocabulary"], "distinct terms") if tokens else None,
                *(tile(name, n, percent(n / size)) for name, n in gaps.items() if n),
                tile("rejected", corpus["rejected"], "malformed records") if corpus.get("rejected") else None,
            ]
        ),
        [notice(warning) for warning in split.get("warnings", ())],
    )
    roles = [f"{role} from `{written(name)}`" for role, name in corpus["columns"].items() if name]
    section.add(aside(f"Columns: {', '.join(roles)}.") if roles else None)
    sentence = counted(size, "document")
    if len(labels) > 1 and "tagging" not in corpus["task"]:
        largest = max(labels, key=labels.__getitem__)
        share = labels[largest] / max(size - corpus["unlabelled"], 1)
        sentence += f" in {len(labels):,} classes"
        if len(set(labels.values())) > 1:
            sentence += f"; the largest, {written(largest)}, has {percent(share)} of those labelled"
    section.conclude(f"{sentence}{_KINDS.get(corpus['task'], '')}.")


def class_sizes(labels: Mapping[str, int], by_part: Mapping[str, Mapping[str, int]]) -> Element | None:
    if not labels:
        return None
    names = sorted(labels, key=lambda name: -labels[name])
    shown, rest = names[:_MOST_CLASSES], names[_MOST_CLASSES:]
    parts = {part: [by_part[name][part] for name in shown] for part in by_part.get(shown[0], ())}
    caption = None
    if rest:
        caption = f"The largest of {len(names):,}. The others have {labels[rest[-1]]:,} to {labels[rest[0]]:,} each."
    plot = stacked_bars(shown, parts or {"documents": [labels[name] for name in shown]})
    return figure("classes", "Documents in each class", plot, caption)


def lengths(tokens: Array) -> Element:
    low, median, high, top = np.percentile(tokens, [5, 50, 95, 99], method="nearest").tolist()
    across = Axis.around("tokens", [0, top], whole=True)
    caption = f"The median is {median:,}, and nine in ten have {low:,} to {high:,}."
    if beyond := int((tokens > across.high).sum()):
        caption += f" Not drawn: {beyond:,} longer, of up to {int(tokens.max()):,}."
    # Bins that hold unequally many whole numbers would draw a comb.
    bins = max(n for n in range(1, _BINS + 11) if across.high % n == 0)
    return figure("lengths", "Length of the documents", _binned(tokens, across, bins), caption)


def targets(values: Array) -> Element:
    across = Axis.around("target", [float(values.min()), float(values.max())])
    caption = f"The mean is {written(float(values.mean()))}, and the standard deviation {written(float(values.std()))}."
    return figure("targets", "Targets", _binned(values, across, _BINS), caption)


def dates(moments: Array) -> Element | None:
    if not len(known := moments[~np.isnat(moments)]):
        return None
    drawn = known[~calendar.strays(known)]
    for period in list(calendar.PERIODS)[1:]:
        if np.ptp(numbers := calendar.numbered(drawn, period)) < _MOST_PERIODS:
            break
    first, sizes = int(numbers.min()), np.bincount(numbers - numbers.min()).tolist()
    names = [calendar.named(first + n, period) for n in range(len(sizes))]
    across = Axis(period, 0, len(sizes), [(n + 0.5, names[n]) for n in range(0, len(sizes), len(sizes) // 9 + 1)])
    hints = [f"{name}: {counted(size, 'document')}" for name, size in zip(names, sizes, strict=True)]
    caption = f"From {known.min().astype('datetime64[D]')} to {known.max().astype('datetime64[D]')}."
    caption += f" Not drawn, being far from the rest: {len(known) - len(drawn):,}." * (len(drawn) < len(known))
    caption += f" With no date: {len(moments) - len(known):,}." * (len(known) < len(moments))
    return figure("dates", "Documents over time", histogram(sizes, across, hints, WHOLE), caption)


def _binned(values: Array, across: Axis, bins: int) -> Element:
    sizes, edges = np.histogram(values.round(9), np.linspace(across.low, across.high, bins + 1).round(9))
    hints = [f"{edges[n]:,.6g} to {edges[n + 1]:,.6g}: {counted(size, 'document')}" for n, size in enumerate(sizes)]
    return histogram(sizes.tolist(), across, hints)
