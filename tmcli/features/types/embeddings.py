"""A sentence encoder's vector for each document."""

from collections.abc import Callable
from functools import cached_property
from typing import Any, Self

from tmcli.arrays import Floats
from tmcli.embeddings.encoder import Encoder
from tmcli.features.blocks import Shard, TrainingText, Wording
from tmcli.features.fixed import Fixed
from tmcli.frozen import frozen
from tmcli.sparse import Csr


@frozen
class Embeddings(Fixed):
    identity: dict[str, Any]
    size: int

    holds_counts = False

    @classmethod
    def fit(cls, argument: str | None, training: TrainingText) -> Self:
        encoder = Encoder(argument)
        stored = training.shards[0]().vectors.get(encoder.files.fingerprint)
        return cls(encoder.identity, stored().shape[1] if stored else encoder.width)

    def all_names(self) -> list[str]:
        return [f"dimension {dimension + 1}" for dimension in range(self.size)]

    def all_values(self, wording: Wording) -> Callable[[Shard], Csr]:
        return lambda shard: Csr.from_dense(self._vectors(shard))

    def _vectors(self, shard: Shard) -> Floats:
        stored = shard.vectors.get(self.identity["fingerprint"])
        return stored() if stored else self._encoder.encode(shard.texts())

    @cached_property
    def _encoder(self) -> Encoder:
        return Encoder.identified_by(self.identity)
