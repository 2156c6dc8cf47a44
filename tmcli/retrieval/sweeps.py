"""One pass over the segments finds the best documents for a whole batch of queries."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import Protocol

import numpy as np

from tmcli.arrays import Array, Bools, Floats, Ints
from tmcli.parallel import SERIAL, Workers
from tmcli.retrieval.boolean import BooleanQueries
from tmcli.retrieval.index import Index
from tmcli.retrieval.models import Model
from tmcli.retrieval.queries import Bags
from tmcli.retrieval.top import Hits, Leaders, Weights

# What a Boolean match scores before any of its terms count, so that one by NOT alone is above zero too.
FLOOR = 1e-6
# A cosine below this is rounding error.
_LEAST_COSINE = 1e-4
_QUERIES_FOR_THREADS, _QUERIES_A_PRODUCT = 32, 128


class Space(Protocol):
    """Documents and queries as dense vectors, of length 1 or, where there is nothing to go by, 0."""

    def vectors(self, segment: int) -> Floats: ...

    def encode(self, texts: Sequence[str], bags: Bags) -> Floats: ...


@dataclass(frozen=True)
class Scope:
    """Which documents can be hits."""

    allowed: Bools | None = None
    boolean: BooleanQueries | None = None


def sweep_postings(index: Index, model: Model, scope: Scope, depth: int, workers: Workers) -> Hits:
    count = len(model.queries)
    leaders = Leaders(model.queries, model.prior_weights, depth)
    id_ranks = index.id_ranks if scope.allowed is None else np.where(scope.allowed, index.id_ranks, np.int32(-1))
    workers = workers if count >= _QUERIES_FOR_THREADS else SERIAL
    step = max(-(-count // (2 * workers.jobs)), 1)
    pieces = [range(start, min(start + step, count)) for start in range(0, count, step)]
    uses = np.bincount(model.queries.columns, minlength=len(model.queries.keys))

    def weigh(number: int) -> Weights:
        segment = index.segment(number)
        return Weights.of(*model.weigh(segment), len(segment), uses)

    def offer(number: int, weights: Weights, queries: range) -> None:
        ranks: Ints = id_ranks[index.span(number)]
        if scope.boolean is None:
            leaders.offer(queries, weights, ranks)
            return
        for query in queries:
            matches = scope.boolean.matches(query, index.segment(number))
            leaders.offer(range(query, query + 1), weights, np.where(matches, ranks, np.int32(-1)), FLOOR)

    for number, weights in enumerate(workers.map(weigh, index.segments)):
        workers.each(partial(offer, number, weights), pieces)
    return model.finish(Hits.of_entries(index, leaders.entries))


def sweep_vectors(index: Index, space: Space, queries: Floats, scope: Scope, depth: int, workers: Workers) -> Hits:
    starts = range(0, len(queries), _QUERIES_A_PRODUCT)
    best: list[Hits | None] = [None] * len(starts)

    def offer(number: int, vectors: Floats, piece: int) -> Hits:
        rows, span = range(len(queries))[starts[piece] :][:_QUERIES_A_PRODUCT], index.span(number)
        scores = queries[rows.start : rows.stop] @ vectors.T
        is_hit = scores > _LEAST_COSINE
        if scope.boolean:
            is_hit = np.array([scope.boolean.matches(query, index.segment(number)) for query in rows])
        if scope.allowed is not None:
            is_hit &= scope.allowed[span]
        documents = np.where(is_hit, np.arange(span.start, span.stop, dtype=np.int32), np.int32(-1))
        if before := best[piece]:
            documents, scores = np.hstack([before.documents, documents]), np.hstack([before.scores, scores])
        return Hits.best_of(index, documents, scores, depth)

    for number in index.segments:
        best[:] = workers.each(partial(offer, number, space.vectors(number)), range(len(starts)))
    found = [hits for hits in best if hits]
    return Hits(np.vstack([hits.documents for hits in found]), np.vstack([hits.scores for hits in found]))


def vectors_at(index: Index, space: Space, documents: Array, width: int) -> Floats:
    vectors = np.zeros((len(documents), width), np.float32)
    for number, places in index.by_segment(documents):
        vectors[places] = space.vectors(number)[documents[places] - index.starts[number]]
    return vectors
