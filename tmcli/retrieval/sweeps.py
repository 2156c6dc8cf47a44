"""One pass over the segments finds the best documents for a whole batch of queries."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import TYPE_CHECKING, Protocol

import numpy as np

from tmcli.arrays import Array, Bools, Floats
from tmcli.frozen import frozen
from tmcli.parallel import SERIAL, Workers
from tmcli.retrieval.index import Index
from tmcli.retrieval.models import Model
from tmcli.retrieval.queries import Bags
from tmcli.retrieval.top import Candidates, Hits, Leaders, Weights

if TYPE_CHECKING:
    from tmcli.retrieval.matching import Conditions

# A product takes a number, and a Boolean query a bit, for each query of a piece and each document of a segment.
_QUERIES_FOR_THREADS, _QUERIES_A_PRODUCT, _BOOLEAN_QUERIES = 32, 128, 512


class Space(Protocol):
    """Documents and queries as dense vectors, of length 1 or, where there is nothing to go by, 0."""

    def vectors(self, segment: int) -> Floats: ...

    def encode(self, texts: Sequence[str], bags: Bags) -> Floats: ...


@frozen
class Scope:
    """Which documents can be hits."""

    allowed: Bools | None = None
    conditions: "Conditions | None" = None

    def candidates(self, index: Index, number: int) -> Candidates:
        span = index.span(number)
        ranks = index.id_ranks[span] if self.allowed is None else np.where(self.allowed[span], index.id_ranks[span], -1)
        return Candidates(ranks, self.conditions.on(index.segment(number)).matches if self.conditions else None)


def _pieces(count: int, size: int) -> list[range]:
    return [range(start, min(start + size, count)) for start in range(0, count, size)]


def shared_out(count: int, workers: Workers, most: int | None = None) -> tuple[list[range], Workers]:
    """Some queries in pieces, and the workers that so many are worth."""
    workers = workers if count >= _QUERIES_FOR_THREADS else SERIAL
    return _pieces(count, max(min(-(-count // (2 * workers.jobs)), most or count), 1)), workers


def sweep_postings(index: Index, model: Model, scope: Scope, depth: int, workers: Workers) -> Hits:
    leaders = Leaders(len(model.queries), depth)
    pieces, workers = shared_out(len(model.queries), workers, _BOOLEAN_QUERIES if scope.conditions else None)
    uses = np.bincount(model.queries.columns, minlength=len(model.queries.keys))

    def prepare(number: int) -> Callable[[range], None]:
        segment, among = index.segment(number), scope.candidates(index, number)
        weights = Weights.of(*model.weigh(segment), len(segment), uses)
        return lambda rows: leaders.offer_sums(rows, model.queries, model.prior_weights, weights, among)

    for offer in workers.map(prepare, index.segments):
        workers.each(offer, pieces)
    return model.finish(Hits.of_entries(index.id_order, leaders.entries))


def sweep_vectors(index: Index, space: Space, queries: Floats, scope: Scope, depth: int, workers: Workers) -> Hits:
    leaders, pieces = Leaders(len(queries), depth), _pieces(len(queries), _QUERIES_A_PRODUCT)

    def offer(vectors: Floats, among: Candidates, rows: range) -> None:
        leaders.offer_cosines(rows, queries[rows.start : rows.stop] @ vectors.T, among)

    for number in index.segments:
        workers.each(partial(offer, space.vectors(number), scope.candidates(index, number)), pieces)
    return Hits.of_entries(index.id_order, leaders.entries)


def vectors_at(index: Index, space: Space, documents: Array, width: int) -> Floats:
    vectors = np.zeros((len(documents), width), np.float32)
    for number, places in index.by_segment(documents):
        vectors[places] = space.vectors(number)[documents[places] - index.starts[number]]
    return vectors
