"""Answers queries: analyses them, applies feedback, and ranks by words, by vectors or by both."""

from collections.abc import Iterator, Sequence
from dataclasses import field, replace

import numpy as np

from tmcli import lazy
from tmcli.arrays import Bools, Floats, unit_rows
from tmcli.frozen import frozen
from tmcli.parallel import SERIAL, Workers
from tmcli.retrieval import expansion, fusion, proximity
from tmcli.retrieval.expansion import Pulls
from tmcli.retrieval.index import Index
from tmcli.retrieval.models import Model
from tmcli.retrieval.queries import Bags
from tmcli.retrieval.settings import Settings
from tmcli.retrieval.sweeps import Scope, Space, sweep_postings, sweep_vectors, vectors_at
from tmcli.retrieval.top import Hits
from tmcli.text.tokens import Sequences

_MODELS = {
    "bm25": "models:Bm25",
    "hybrid": "models:Bm25",
    "likelihood": "models:Likelihood",
    "tfidf": "vector_space:TfIdf",
}
# With no query, this many terms stand for the examples.
_LIKE_TERMS = 200
# A batch is answered in rounds of at most so many queries and hits, which bounds its memory.
_ROUND_QUERIES, _ROUND_HITS = 50_000, 2_000_000
# What a document that gives feedback counts as.
_HITS_A_PROFILE = 40


@frozen
class Examples:
    """What the user chose, for one query: documents by number, and texts from outside the corpus."""

    relevant: Sequence[int] = ()
    irrelevant: Sequence[int] = ()
    texts: Sequence[str] = ()

    def __bool__(self) -> bool:
        return bool(self.relevant or self.irrelevant or self.texts)


@frozen
class Queries:
    """Some queries in every form that a rank needs."""

    # Without operators and prefixes.
    texts: Sequence[str]
    sequences: Sequences
    bags: Bags
    scope: Scope
    vectors: Floats | None


@frozen
class Answer:
    hits: Hits
    # As they were last searched, so after any feedback.
    queries: Queries
    # For a fused ranking, each side's share of the scores.
    shares: dict[str, Floats] = field(default_factory=dict)


@frozen
class Searcher:
    index: Index
    settings: Settings
    space: Space | None = None
    allowed: Bools | None = None
    workers: Workers = SERIAL

    def search(self, texts: Sequence[str], depth: int, examples: Examples | None = None) -> Answer:
        queries, settings = self._analyzed(texts), self.settings
        if examples:
            queries = self._taught(queries, examples)
        # Feedback is where the two sides of a hybrid learn from each other, so it has some unless the user gives it.
        if settings.feedback or (settings.rank == "hybrid" and not examples):
            pulls = Pulls.of_top(self._ranked(queries, settings.feedback_documents).hits)
            queries = self._moved(queries, pulls, settings.feedback_terms)
        return self._ranked(queries, depth)

    def in_rounds(self, texts: Sequence[str], depth: int) -> Iterator[tuple[int, Hits]]:
        """The hits of any number of queries, each round with the number of its first one."""
        settings, is_fused = self.settings, self.settings.rank == "hybrid"
        held = max(min(depth, len(self.index)), fusion.POOL * is_fused, proximity.POOL * settings.proximity)
        if settings.feedback or is_fused:
            held = max(held, _HITS_A_PROFILE * settings.feedback_documents, settings.feedback_terms)
        size = max(min(_ROUND_QUERIES, _ROUND_HITS // held), 1)
        for start in range(0, len(texts), size):
            # A query that comes again is answered once.
            numbers: dict[str, int] = {}
            rows = np.array([numbers.setdefault(text, len(numbers)) for text in texts[start : start + size]])
            hits = self.search([*numbers], depth).hits
            yield start, Hits(hits.documents[rows], hits.scores[rows])

    def model(self, bags: Bags) -> Model:
        model: Model = lazy.load(f"tmcli.retrieval.{_MODELS[self.settings.rank]}")(self.index, self.settings, bags)
        return model

    def _analyzed(self, texts: Sequence[str]) -> Queries:
        if self.settings.boolean:
            return self._parsed(texts)
        sequences, kinds = self.index.vocabulary.analyze(texts)
        bags = self._known(Bags.counted(sequences, kinds))
        vectors = self.space.encode(texts, bags) if self.space else None
        return Queries(texts, sequences, bags, Scope(self.allowed), vectors)

    def _parsed(self, texts: Sequence[str]) -> Queries:
        from tmcli.retrieval.boolean import BooleanQueries

        boolean = BooleanQueries(self.index, texts)
        sequences, kinds = boolean.analyzed()
        bags = boolean.bags(self._known(Bags.counted(sequences, kinds)))
        vectors = self.space.encode(boolean.wanted_texts(), bags) if self.space else None
        return Queries(boolean.whole_texts(), sequences, bags, Scope(self.allowed, boolean.conditions), vectors)

    def _known(self, bags: Bags) -> Bags:
        """With the keys that some document holds; in their order, so that the order of words changes no sum."""
        known = bags.keeping(self.index.frequencies(bags.keys)[0][bags.columns] > 0)
        return Bags.summed(len(known), known.entries())

    def _taught(self, query: Queries, examples: Examples) -> Queries:
        share = expansion.RELEVANT / max(len(examples.relevant) + len(examples.texts), 1)
        weights = [share] * len(examples.relevant)
        weights += [expansion.IRRELEVANT / len(examples.irrelevant) for _ in examples.irrelevant]
        documents = np.array([*examples.relevant, *examples.irrelevant], np.int64)
        terms = self.settings.feedback_terms if len(query.bags.columns) else _LIKE_TERMS
        return self._moved(
            query, Pulls(np.zeros_like(documents), documents, np.array(weights)), terms, examples.texts, share
        )

    def _moved(
        self, queries: Queries, pulls: Pulls, terms: int, texts: Sequence[str] = (), share: float = 0
    ) -> Queries:
        """Each of the `texts` pulls the first query by `share`."""
        index, vectors = self.index, queries.vectors
        outside = self._known(Bags.counted(*index.vocabulary.analyze(texts))) if texts else Bags.none()
        if self.space and vectors is not None:
            vectors = vectors.copy()
            pulling = vectors_at(index, self.space, pulls.documents, vectors.shape[1])
            np.add.at(vectors, pulls.queries, pulling * pulls.weights.astype(np.float32)[:, None])
            if texts:
                vectors[0] += share * self.space.encode(texts, outside).sum(axis=0)
            vectors = unit_rows(vectors)
        pulls = pulls.after(len(index) + np.arange(len(texts)), share)
        added = expansion.additions(index, self.settings, len(queries.bags), pulls, outside, terms, self.workers)
        return replace(queries, bags=expansion.expanded(queries.bags, added), vectors=vectors)

    def _ranked(self, queries: Queries, depth: int) -> Answer:
        depth = min(depth, len(self.index))
        if self.space is None or queries.vectors is None:
            return Answer(self._by_words(queries, depth), queries)
        is_fused = self.settings.rank == "hybrid"
        pool = min(max(depth, fusion.POOL * is_fused), len(self.index))
        by_vectors = sweep_vectors(self.index, self.space, queries.vectors, queries.scope, pool, self.workers)
        if not is_fused:
            return Answer(by_vectors, queries)
        hits, shares = fusion.fused(self.index, self._by_words(queries, pool), by_vectors, depth)
        return Answer(hits, queries, shares)

    def _by_words(self, queries: Queries, depth: int) -> Hits:
        index, settings = self.index, self.settings
        pool = max(depth, proximity.POOL * settings.proximity)
        hits = sweep_postings(index, self.model(queries.bags), queries.scope, pool, self.workers)
        if not settings.proximity:
            return hits
        nearest = hits.first(proximity.POOL)
        nearest.scores[:] += proximity.bonuses(index, settings, queries.sequences, nearest.documents, self.workers)
        return Hits.best_of(index, hits.documents, hits.scores, depth)
