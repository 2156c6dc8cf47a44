"""The whole index: its segments, and the vocabulary, statistics and ids that span them."""

from bisect import bisect_left
from collections.abc import Callable, Iterator

import numpy as np

from tmcli.arrays import Array, Ints, Longs
from tmcli.retrieval.segment import Segment
from tmcli.retrieval.store import Store, string_at
from tmcli.retrieval.vocabulary import Vocabulary, is_pair
from tmcli.text.analyzer import Analyzer
from tmcli.text.spans import PADDING


class Index:
    def __init__(self, analyzer: Analyzer, store: Store, segment: Callable[[int], Segment]) -> None:
        self._store, self.segment = store, segment
        self.vocabulary = Vocabulary(analyzer, store)
        # The number of each segment's first document, and the number of documents.
        self.starts: Longs = store.whole("starts")
        self.segments = range(len(self.starts) - 1)

    def __len__(self) -> int:
        return int(self.starts[-1])

    def span(self, number: int) -> slice:
        return slice(int(self.starts[number]), int(self.starts[number + 1]))

    def total_length(self, title_weight: float = 1) -> float:
        whole, titles = self._store.whole("total_lengths").tolist()
        return float(max(whole + (title_weight - 1) * titles, 1))

    def frequencies(self, keys: Array) -> Longs:
        """Two rows: the number of documents that hold each key, and the number of times that it occurs."""
        frequencies = np.zeros((2, len(keys)), np.int64)
        known, pairs = keys < len(self.vocabulary), is_pair(keys)
        frequencies[:, known] = [self._store.whole(name)[keys[known]] for name in ("frequencies", "occurrences")]
        for number in self.segments if pairs.any() else ():
            frequencies[:, pairs] += self.segment(number).frequencies(keys[pairs])
        return frequencies

    def by_segment(self, documents: Array) -> Iterator[tuple[int, Longs]]:
        """Each segment that holds any of the documents, and their places in the array, ordered by document."""
        # Sorting one number for both is several times as fast as a stable argsort.
        entries = np.sort(documents.astype(np.int64) << 32 | np.arange(len(documents)))
        order, bounds = entries & 0xFFFFFFFF, np.searchsorted(entries, self.starts << 32)
        for number in np.flatnonzero(np.diff(bounds)).tolist():
            yield number, order[bounds[number] : bounds[number + 1]]

    def locate(self, document: int) -> tuple[Segment, int]:
        number = int(np.searchsorted(self.starts, document, "right")) - 1
        return self.segment(number), document - int(self.starts[number])

    @property
    def id_order(self) -> Ints:
        """The documents in the order of their ids' bytes."""
        return self._store.whole("id_order")

    @property
    def id_ranks(self) -> Ints:
        return self._store.whole("id_ranks")

    def id(self, document: int) -> str:
        return string_at(self._store, "ids", document)

    def ids(self, documents: Array) -> list[str]:
        if len(documents) * 20 > len(self):
            ids = self._store.whole("ids").tobytes().decode().split("\n")
            if len(ids) == len(self) + len(PADDING) + 1:  # Or else an id holds a line feed.
                return list(np.array(ids, object)[documents].tolist())
        return [self.id(document) for document in documents.tolist()]

    def find(self, id: str) -> int | None:
        order = self.id_order
        rank = bisect_left(range(len(order)), id, key=lambda rank: self.id(int(order[rank])))
        return int(order[rank]) if rank < len(order) and self.id(int(order[rank])) == id else None
