"""Words and word pairs counted in a fixed number of buckets, so that the model holds no vocabulary."""

from collections.abc import Callable
from typing import Self

import numpy as np
import xxhash

from tmcli.features.blocks import Shard, TrainingText, Wording
from tmcli.features.fixed import Fixed, size_of
from tmcli.features.types.words import Words
from tmcli.frozen import frozen
from tmcli.sparse import Csr, count_ids

_MIXER = np.uint64(0x9E3779B97F4A7C15)


@frozen
class Hashing(Fixed):
    buckets: int

    @classmethod
    def fit(cls, argument: str | None, training: TrainingText) -> Self:
        return cls(size_of("hashing", argument, 2**18, 2**22))

    @property
    def full_width(self) -> int:
        return self.buckets

    def all_names(self) -> list[str]:
        return [f"bucket {bucket}" for bucket in range(self.buckets)]

    def all_values(self, wording: Wording) -> Callable[[Shard], Csr]:
        names, spelling = Words.spell(wording)
        of_term = np.fromiter((xxhash.xxh3_64_intdigest(name.encode()) for name in names), np.uint64, len(names))

        def extract(shard: Shard) -> Csr:
            words = shard.tokens.spelled(spelling)
            hashes = of_term[words.ids]
            # Each word, and the pair that it starts. A product's high bits are the well mixed ones.
            both = np.column_stack([hashes, hashes * _MIXER + np.roll(hashes, -1)])
            buckets = ((both >> np.uint64(32)) % np.uint64(self.buckets)).astype(np.int32)
            buckets[words.offsets[1:][np.diff(words.offsets) > 0] - 1, 1] = -1
            return count_ids([buckets.ravel()], [self.buckets], words.offsets * 2)

        return extract
