"""A project's embeddings as a space to search in. Their shards are the index's segments."""

from collections.abc import Sequence
from dataclasses import dataclass

from tmcli.arrays import Floats
from tmcli.parallel import Workers
from tmcli.retrieval.queries import Bags
from tmcli.stages.stored.embeddings import Embeddings


@dataclass(frozen=True)
class Meanings:
    embeddings: Embeddings
    workers: Workers

    def vectors(self, segment: int) -> Floats:
        return self.embeddings.vectors(segment)

    def encode(self, texts: Sequence[str], bags: Bags) -> Floats:
        return self.embeddings.encoder.encode(texts, self.workers)
