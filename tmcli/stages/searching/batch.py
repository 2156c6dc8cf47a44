"""Many queries, answered for a program: as rows, or as a TREC run."""

import sys
from collections.abc import Iterator, Mapping, Sequence
from itertools import chain, pairwise, repeat
from pathlib import Path

import numpy as np

from tmcli import feedback
from tmcli.arrays import Floats, Ints, offsets_of
from tmcli.errors import InputError
from tmcli.frozen import frozen
from tmcli.project.manifest import Json
from tmcli.retrieval.queries import numbered
from tmcli.retrieval.run_lines import run_lines
from tmcli.retrieval.searcher import Searcher
from tmcli.retrieval.syntax import parse
from tmcli.retrieval.trec_files import Run, spaceless
from tmcli.stages import sources
from tmcli.writers.batches import Batch
from tmcli.writers.files import replacing_packed

_TAG = "tmcli"


@frozen
class Round:
    """Some queries' hits, end to end."""

    queries: list[str]
    sizes: list[int]
    # The distinct ones, and each hit's place among them.
    ids: list[str]
    places: Ints
    scores: Floats

    def lines(self) -> memoryview:
        return run_lines(self.queries, self.sizes, self.ids, self.places, self.scores, _TAG)

    def _for_each_hit(self, values: Sequence[str]) -> list[str]:
        return list(np.array(values, object)[self.places].tolist())

    def rankings(self) -> Run:
        ids, bounds = self._for_each_hit(spaceless(self.ids)), pairwise(offsets_of(self.sizes).tolist())
        return {query: ids[start:end] for query, (start, end) in zip(spaceless(self.queries), bounds, strict=True)}

    def batch(self) -> Batch:
        return {
            "query": [*chain.from_iterable(map(repeat, self.queries, self.sizes))],
            "rank": [rank for size in self.sizes for rank in range(1, size + 1)],
            "id": self._for_each_hit(self.ids),
            "score": self.scores.astype(str).astype(float).tolist(),
        }


def text_in(path: str) -> str:
    try:
        return sources.text_of(path, sys.stdin.buffer.read() if path == "-" else Path(path).read_bytes())
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from None


def rounds(searcher: Searcher, queries: Mapping[str, str], depth: int) -> Iterator[Round]:
    ids, texts = list(queries), list(queries.values())
    for id, text in queries.items() if searcher.settings.boolean else ():
        try:
            parse(text)
        except InputError as error:
            raise InputError(f"query {id}: {error}") from None
    with feedback.progress("Searching", len(ids)) as advance:
        for start, hits in searcher.in_rounds(texts, depth):
            is_hit, end = hits.documents >= 0, start + len(hits.documents)
            sizes = np.count_nonzero(is_hit, axis=1).tolist()
            documents, places = numbered(hits.documents[is_hit])
            yield Round(ids[start:end], sizes, searcher.index.ids(documents), places, hits.scores[is_hit])
            advance(end)


def write_run(path: Path, found: Iterator[Round]) -> Json:
    sizes: list[int] = []
    with replacing_packed(path) as file:
        for piece in found:
            file.write(piece.lines())
            sizes += piece.sizes
    return {"queries": len(sizes), "hits": sum(sizes), "without_hits": sizes.count(0)}
