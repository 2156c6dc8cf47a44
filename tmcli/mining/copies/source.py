"""The documents to search, read a shard at a time."""

from collections.abc import Callable, Iterator, Sequence
from typing import TypeVar

import numpy as np

from tmcli.arrays import Array, Bools, Longs, offsets_of
from tmcli.parallel import Workers
from tmcli.text.spans import PackedTexts

R = TypeVar("R")

_KEPT_BYTES = 128_000_000


class Source:
    def __init__(
        self,
        shards: Sequence[tuple[Callable[[], PackedTexts], Longs]],
        fingerprints: Array,
        is_empty: Bools,
        workers: Workers,
    ) -> None:
        """A shard is a function that reads it, and the rows of it that count. Those are numbered from 0 throughout."""
        self.fingerprints, self.is_empty, self.workers = fingerprints, is_empty, workers
        self._shards, self._starts = shards, offsets_of([len(rows) for _, rows in shards])
        self._kept: dict[int, PackedTexts] = {}

    def __len__(self) -> int:
        return int(self._starts[-1])

    def map(
        self, function: Callable[[PackedTexts, Longs, Longs], R], documents: Longs, task: str | None = None
    ) -> Iterator[R]:
        """For each shard with any of these ascending documents: a function of its texts, their rows and numbers."""
        pieces = np.split(documents, np.searchsorted(documents, self._starts[1:-1]))

        def apply(shard: int) -> R:
            load, rows = self._shards[shard]
            texts = self._kept.get(shard) or load()
            if sum(len(kept.data) for kept in list(self._kept.values())) < _KEPT_BYTES:
                self._kept[shard] = texts
            return function(texts, rows[pieces[shard] - self._starts[shard]], pieces[shard])

        return self.workers.map(apply, [shard for shard, piece in enumerate(pieces) if len(piece)], task)

    def texts(self, documents: Longs) -> list[str]:
        def decoded(texts: PackedTexts, rows: Longs, _: Longs) -> list[str]:
            bounds = zip(texts.offsets[rows].tolist(), texts.offsets[rows + 1].tolist(), strict=True)
            return [texts.data[start : end - 1].tobytes().decode() for start, end in bounds]

        distinct, places = np.unique(documents, return_inverse=True)
        found = [text for piece in self.map(decoded, distinct) for text in piece]
        return [found[place] for place in places.tolist()]
