"""Tables of the documents that a model got wrong, and of those on which two models differ."""

from collections.abc import Callable, Sequence

import numpy as np

from tmcli.arrays import Array, Longs
from tmcli.evaluation.scored import Scored, answers
from tmcli.project.manifest import Json

# From places among the scored documents to their ids and texts.
Lookup = Callable[[Array], Sequence[tuple[str, str]]]


def mistakes(scored: Scored, lookup: Lookup, top: int | None) -> list[Json]:
    """The worst first."""
    places = scored.mistakes()[:top]
    columns = {"true": answers(scored.truth, places), "predicted": answers(scored.said, places)}
    if scored.task.is_single_label:
        columns["probability"] = scored.confidence[places].astype(float).round(6).tolist()
    return _rows(lookup, places, columns)


def changed(first: Scored, second: Scored) -> dict[str, Longs]:
    """The documents on which the second errs more, and less; those with the greatest change of loss come first."""
    change = second.errors - first.errors
    order = np.argsort(-np.abs(second.losses - first.losses if first.classes else change), kind="stable")
    return {"broken": order[change[order] > 0], "fixed": order[change[order] < 0]}


def flips(first: Scored, second: Scored, lookup: Lookup, top: int | None) -> list[Json]:
    found = {change: places[:top] for change, places in changed(first, second).items()}
    places = np.concatenate([*found.values()])
    said = {"true": first.truth, "baseline": first.said, "predicted": second.said}
    changes = [change for change, own in found.items() for _ in own]
    return _rows(lookup, places, {"change": changes, **{name: answers(truth, places) for name, truth in said.items()}})


def _rows(lookup: Lookup, places: Longs, columns: Json) -> list[Json]:
    documents = zip(lookup(places) if len(places) else (), *columns.values(), strict=True)
    return [{"id": id_, **dict(zip(columns, row, strict=True)), "text": text} for (id_, text), *row in documents]
