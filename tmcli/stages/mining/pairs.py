"""`tmcli mine links --between`: terms, names or metadata values that occur together unusually often."""

import numpy as np

from tmcli import feedback
from tmcli.arrays import Array
from tmcli.mining.cooccurrence import close_pairs
from tmcli.mining.graphs import Graph
from tmcli.mining.lookup import first_holders, sets_of
from tmcli.mining.ranking import best_first, varied
from tmcli.phrasing import counted
from tmcli.project.manifest import Json
from tmcli.sparse import Csr, side_by_side
from tmcli.stages.mining.facets import MOST_KEYWORDS, Facet, facet
from tmcli.stages.mining.material import Material
from tmcli.stages.mining.settings import TOP

_MAX_P = 0.001
# In a short list of terms or names, each is in at most this many pairs.
_REPEATS = 2


def _side(material: Material, name: str) -> Facet:
    found = facet(material, name)
    if len(found.values) > MOST_KEYWORDS:
        feedback.note(f"took the {MOST_KEYWORDS:,} commonest of {len(found.values):,} values of {found.name}")
        return found.commonest(MOST_KEYWORDS)
    return found


def pairs(
    material: Material,
    first: str = "terms",
    second: str = "terms",
    top: int = TOP,
    sort: str = "surprise",
    min_count: int | None = None,
) -> tuple[list[Json], Graph]:
    """The leading pairs, and the graph of those."""
    left = _side(material, first)
    right = left if second.casefold() == first.casefold() else _side(material, second)
    is_known = np.all([(np.diff(side.counts.indptr) > 0) | side.is_textual for side in (left, right)], axis=0)
    known = np.flatnonzero(is_known)
    if len(known) < len(is_known):
        lacking = " or ".join(dict.fromkeys(side.name for side in (left, right) if not side.is_textual))
        feedback.note(f"left out {counted(len(is_known) - len(known), 'document')} with no {lacking}")

    def presence(side: Facet) -> Csr:
        matrix = side.counts.take(known)
        return matrix.with_data(np.ones_like(matrix.data))

    ones = presence(left)
    others = ones if right is left else presence(right)
    is_small = len(known) < 100
    least = min_count or (2 if is_small else 3)
    a, b, tables = close_pairs(ones, others, least, 0.05 if is_small else _MAX_P, material.pipeline.workers)
    places = {value: place for place, value in enumerate(right.values)}
    kept = np.flatnonzero(np.array([places.get(value, -1) for value in left.values], np.int64)[a] != b)
    shift = 0 if right is left else ones.width
    tables, ends = tables.take(kept), np.column_stack([a[kept], b[kept] + shift])
    # NPMI alone favours the rarest pairs, and G² the commonest.
    surprise = tables.npmi * np.log1p(tables.both)
    scores = {"surprise": surprise, "npmi": tables.npmi, "llr": tables.log_likelihood, "lift": tables.lift}[sort]
    order = varied(sets_of(ends), scores, top, _REPEATS) if left.is_textual else best_first(scores, top)
    if not len(order):
        feedback.note("no pair occurs together more often than by chance")
    tables, ends = tables.take(order), ends[order]
    measures: dict[str, Array] = {
        "count": tables.both.astype(np.int64),
        "expected": tables.expected,
        "lift": tables.lift,
        "npmi": tables.npmi,
        "log_likelihood": tables.log_likelihood,
        "p_value": np.exp(tables.log_p),
    }
    columns = {name: values.tolist() for name, values in measures.items()}
    names = [*left.values[:shift], *right.values]
    rows = [
        {"first": names[x], "second": names[y], **dict(zip(columns, values, strict=True))}
        for (x, y), *values in zip(ends.tolist(), *columns.values(), strict=True)
    ]
    holders = first_holders(side_by_side([ones, others] if shift else [ones]).transposed(), sets_of(ends))
    words = [row["first"] if left.is_textual else row["second"] for row in rows]
    material.add_examples(rows, np.append(known, -1)[holders], words)
    used, edges = np.unique(ends, return_inverse=True)
    nodes = {"label": [names[n] for n in used], "kind": [left.name if n < shift else right.name for n in used]}
    return rows, Graph(nodes, edges.reshape(-1, 2).tolist(), False, {"weight": scores[order].tolist(), **columns})
