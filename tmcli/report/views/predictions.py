"""What an evaluation's single predictions show: confusions with their documents, and curves."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import islice
from typing import Any
from xml.etree.ElementTree import Element

import numpy as np

from tmcli.arrays import Array, Longs, owners
from tmcli.clustering.points import sample_of
from tmcli.evaluation.curves import confusions, reliability, sweep
from tmcli.evaluation.scored import Scored
from tmcli.phrasing import counted
from tmcli.report.blocks import columns, drawer, figure, number, quotation, table, titled
from tmcli.report.markup import Content, el
from tmcli.report.plots.charts import Curve, curves, shares
from tmcli.report.plots.grids import Cell, heatmap
from tmcli.report.plots.points import scatter
from tmcli.report.theme import hue
from tmcli.report.wording import percent, shortened, written

_MOST_IN_MATRIX, _MOST_CURVES, _MOST_DOTS = 24, 6, 1000
_MOST_IN_DRAWER, _LISTED_CONFUSIONS, _MOST_LINKED_CLASSES = 50, 10, 100


@dataclass
class Predictions:
    # Starts the names of its plots, and `key` those of its anchors.
    name: str
    key: str
    scored: Scored
    # From places among the scored documents to their ids and texts, which are empty where they were not kept.
    lookup: Callable[[Array], Sequence[tuple[str, str]]]
    _linked: dict[str, tuple[str, Longs]] = field(default_factory=dict)

    def confusion_matrix(self) -> Element:
        """With many classes, of those in the commonest confusions; a last column stands for all the others."""
        scored, (true, given, _) = self.scored, confusions(self.scored)
        order = np.argsort(true == given, kind="stable")
        shown = sorted(islice(dict.fromkeys(np.column_stack([true, given])[order].ravel().tolist()), _MOST_IN_MATRIX))
        names, place = [scored.classes[n] for n in shown], np.full(len(scored.classes), len(shown))
        place[shown] = np.arange(len(shown))
        rows, others, cells = place[scored.truth.ids], place[scored.said.ids], {}
        across = [*names, *["(another class)"] * bool(((rows < len(shown)) & (others == len(shown))).any())]
        for row, name in enumerate(names):
            members = np.flatnonzero(rows == row)
            for column in np.unique(others[members]).tolist():
                own = members[others[members] == column]
                title, share = _confusion(name, across[column], row == column), len(own) / len(members)
                hint = f"{title}: {counted(len(own), 'document')}, {percent(share)} of the class"
                shade = share if row == column else min(share**0.5, 1)
                href = self._link(f"{row}-{column}", title, own)
                cells[row, column] = Cell(f"{len(own):,}", shade, hint, hue(row != column), href)
        caption = "Click a cell to read its documents. Shades go by the share of the row."
        if len(shown) < (used := len(np.union1d(true, given))):
            caption += f" These are the {len(shown)} of {used:,} classes that are in the commonest confusions."
        plot = heatmap(names, across, cells, ("true class", "predicted class"))
        return figure(f"{self.name} confusion", "Confusion matrix", plot, caption)

    def commonest_confusions(self) -> Element | None:
        scored, rows = self.scored, []
        for true, given, count in islice(
            (c for c in zip(*confusions(scored), strict=True) if c[0] != c[1]), _LISTED_CONFUSIONS
        ):
            own, names = (
                np.flatnonzero((scored.truth.ids == true) & (scored.said.ids == given)),
                (scored.classes[true], scored.classes[given]),
            )
            rows.append(
                [*names, number(f"{count:,}", self._link(f"pair-{true}-{given}", _confusion(*names, False), own))]
            )
        return titled("The commonest confusions", table(["true", "predicted", "documents"], rows))

    def errors_by_class(self) -> dict[str, dict[str, Element]]:
        """With several labels a document: by class, counts that open the documents missed and wrongly given it."""
        scored, found = self.scored, dict[str, dict[str, Element]]()
        sides = {"missed": (scored.truth, scored.said), "wrongly given": (scored.said, scored.truth)}
        for side, (one, other) in sides.items():
            held, matched = (owners(own.offsets) * len(scored.classes) + own.ids for own in (one, other))
            documents, labels = np.divmod(np.setdiff1d(held, matched), len(scored.classes))
            sizes, found[side] = np.bincount(labels, minlength=len(scored.classes)), {}
            for rank, label in enumerate(np.argsort(-sizes, kind="stable").tolist()):
                name, href = scored.classes[label], None
                if sizes[label] and rank < _MOST_LINKED_CLASSES:
                    href = self._link(f"{side[0]}{label}", f"{written(name)}: {side}", documents[labels == label])
                found[side][name] = number(f"{sizes[label]:,}", href)
        return found

    def drawers(self, budget: int) -> Iterator[Element]:
        """For every link made so far, with about `budget` documents between them."""
        if not self._linked:
            return
        sizes = np.array([len(places) for _, places in self._linked.values()])
        each = max(n for n in range(1, _MOST_IN_DRAWER + 1) if n == 1 or sizes.clip(max=n).sum() <= budget)
        chosen = [self._telling(places)[:each] for _, places in self._linked.values()]
        documents = iter(self.lookup(np.concatenate(chosen)))
        for (anchor, (title, places)), own in zip(self._linked.items(), chosen, strict=True):
            found = zip(own.tolist(), islice(documents, len(own)), strict=True)
            quoted = [quotation(id_, text, self._remark(place)) for place, (id_, text) in found if id_]
            yield drawer(anchor, title, len(places), quoted or [el("p", "Of a file, only the mistakes are kept.")])

    def probability_curves(self, summary: Mapping[str, Any]) -> Content:
        scored, classes = self.scored, summary["classes"]
        present = sorted(
            (name for name in classes if classes[name]["pr_auc"] is not None), key=lambda n: -classes[n]["support"]
        )
        if len(present) <= _MOST_CURVES:
            wanted, told = [*present] or [None], "Each class against the rest."
        else:
            wanted, told = (
                [None, *present[: _MOST_CURVES - 2]],
                "All classes pooled, and the largest ones by themselves.",
            )
        sweeps = {name or "all classes": sweep(scored, name) for name in wanted}
        chance = Curve("", [(0, 0), (1, 1)], is_guide=True)
        precision = [Curve(name, [*zip(own.recall, own.precision, strict=True)]) for name, own in sweeps.items()]
        roc = [
            Curve(name, [(0, 0), *zip(own.false_positive_rate, own.recall, strict=True)])
            for name, own in sweeps.items()
        ]
        bins = reliability(scored)
        points = [*zip(bins.confidence.tolist(), bins.accuracy.tolist(), strict=True)]
        hints = [
            f"{counted(size, 'document')}: {percent(sure)} sure, {percent(right)} right"
            for size, (sure, right) in zip(bins.documents, points, strict=True)
        ]
        plots = {
            "Precision and recall": (curves(precision, shares("recall"), shares("precision")), told),
            "ROC": (
                curves([*roc, chance], shares("false positive rate"), shares("recall")),
                "The dashed line is chance.",
            ),
            "Calibration": (
                curves(
                    [Curve("", points, hints, sizes=bins.documents.tolist()), chance],
                    shares("probability"),
                    shares("share right"),
                ),
                "Below the dashed line, the model is too sure of its likeliest class. Larger dots hold more documents.",
            ),
        }
        return columns((figure(f"{self.name} {title}", title, *own) for title, own in plots.items()), narrow=True)

    def against_targets(self) -> Element:
        scored, places = self.scored, sample_of(np.arange(len(self.scored)), _MOST_DOTS, 0)
        found = zip(
            scored.truth.targets[places].tolist(),
            scored.said.targets[places].tolist(),
            self.lookup(places),
            strict=True,
        )
        points = [(true, said, f"{shortened(id_, 60)}\n{shortened(text, 140)}") for true, said, (id_, text) in found]
        caption = "Point at a dot to read its text."
        caption += f" A random {len(places):,} of {len(scored):,}." * (len(places) < len(scored))
        return figure(
            f"{self.name} predictions", "Predicted against true", scatter(points, ("true", "predicted")), caption
        )

    def _link(self, key: str, title: str, places: Longs) -> str:
        self._linked[anchor := f"{self.key}-{key}"] = title, places
        return f"#{anchor}"

    def _telling(self, places: Longs) -> Longs:
        """The highest loss first: the surest of the mistakes, and the narrowest of the right answers."""
        return places[np.argsort(-self.scored.losses[places], kind="stable")]

    def _remark(self, place: int) -> str:
        scored = self.scored
        if scored.task.is_single_label:
            return f"{shortened(scored.classes[scored.likeliest[place]], 40)} {scored.confidence[place]:.0%}"
        said = scored.said.ids[scored.said.offsets[place] : scored.said.offsets[place + 1]]
        return f"given: {shortened(written([scored.classes[n] for n in said] or 'no label'), 80)}"


def _confusion(true: str, given: str, is_right: bool) -> str:
    return f"{shortened(true, 60)}, " + ("predicted rightly" if is_right else f"predicted as {shortened(given, 60)}")
