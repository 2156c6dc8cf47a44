"""`-k auto`: the fewest clusters whose modularity on the neighbour graph is about as high as any."""

from collections.abc import Callable

from tmcli.arrays import Array
from tmcli.clustering.graph import Graph

_LADDER = (2, 3, 4, 5, 6, 7, 8, 10, 12, 15, 20, 25, 32, 40)
_TOLERANCE = 0.03
# Texts of random words come near this.
CLEAR_MODULARITY = 0.25


def ladder(distinct_texts: int) -> list[int]:
    return [k for k in _LADDER if k <= max(distinct_texts // 2, 2) and k <= distinct_texts] or [1]


def curve_of(graph: Graph, labels_at: Callable[[int], Array]) -> dict[int, float]:
    tried = ladder(len(graph.weights))
    scores = graph.workers.each(lambda k: graph.modularity(labels_at(k)), tried, "Choosing k")
    return dict(zip(tried, scores, strict=True))


def best_of(curve: dict[int, float]) -> int:
    highest = max(curve.values())
    return min(k for k, score in curve.items() if score >= highest - _TOLERANCE * abs(highest))
