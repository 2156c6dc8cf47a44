"""Embeddings: for each shard of the corpus, a unit vector for each document, or zeros for one with no known word."""

from functools import cached_property

import numpy as np

from tmcli.arrays import Floats
from tmcli.embeddings.encoder import Encoder
from tmcli.project.array_files import read_array
from tmcli.project.artifact import Artifact

FACTS = "embeddings.json"


def vector_file(shard: int) -> str:
    return f"shards/{shard:05}.npy"


def key_file(shard: int) -> str:
    """A hash of each encoded text."""
    return f"keys/{shard:05}.npy"


class Embeddings:
    def __init__(self, artifact: Artifact, encoder: Encoder | None = None) -> None:
        self.artifact, self._encoder = artifact, encoder
        self.facts = artifact.read_json(FACTS)
        self.width: int = self.facts["width"]
        self.shards = range(len(self.facts["sources"]))

    @cached_property
    def encoder(self) -> Encoder:
        """The one that made the vectors, for queries and new texts."""
        return self._encoder or Encoder.identified_by(self.facts["encoder"])

    def vectors(self, shard: int) -> Floats:
        """Read-only, and mapped from the file."""
        return read_array(self.artifact, vector_file(shard))

    def whole(self) -> Floats:
        return np.concatenate([*map(self.vectors, self.shards)])
