"""A project's embeddings as a space to search in. Their shards are the index's segments."""

from collections.abc import Sequence

from tmcli.arrays import Floats
from tmcli.frozen import frozen
from tmcli.parallel import Workers
from tmcli.retrieval.queries import Bags
from tmcli.stages.stored.embeddings import Embeddings


@frozen
class Meanings:
    embeddings: Embeddings
    workers: Workers

    def vectors(self, segment: int) -> Floats:
        return self.embeddings.vectors(segment)

    def encode(self, texts: Sequence[str], bags: Bags) -> Floats:
        return self.embeddings.encoder.encode(texts, self.workers)
