"""A sentence encoder's vector for each document."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

import numpy as np

from tmcli.arrays import Array, Floats, Longs
from tmcli.embeddings.encoder import Encoder
from tmcli.features.blocks import Block, Shard, TrainingText, Wording
from tmcli.sparse import Csr


@dataclass(frozen=True)
class Embeddings(Block):
    identity: dict[str, Any]
    dimensions: Longs

    holds_counts = False

    @classmethod
    def fit(cls, argument: str | None, training: TrainingText) -> Self:
        encoder = Encoder(argument)
        return cls(encoder.identity, np.arange(encoder.width))

    @property
    def width(self) -> int:
        return len(self.dimensions)

    def names(self) -> list[str]:
        return [f"dimension {dimension + 1}" for dimension in self.dimensions.tolist()]

    @cached_property
    def _encoder(self) -> Encoder:
        return Encoder.identified_by(self.identity)

    def _vectors(self, shard: Shard) -> Floats:
        stored = shard.vectors.get(self.identity["fingerprint"])
        return stored() if stored else self._encoder.encode(shard.texts())

    def extractor(self, wording: Wording) -> Callable[[Shard], Csr]:
        return lambda shard: Csr.from_dense(self._vectors(shard)[:, self.dimensions])

    def keeping(self, columns: Array) -> Self:
        return replace(self, dimensions=self.dimensions[columns])

    def state(self) -> dict[str, Any]:
        return {"identity": self.identity, "dimensions": self.dimensions}

    @classmethod
    def from_state(cls, state: dict[str, Any]) -> Self:
        return cls(state["identity"], state["dimensions"])
