"""Clusters: each document's cluster, and the model that places new ones."""

from functools import cached_property
from typing import Any

import numpy as np

from tmcli.arrays import Array
from tmcli.clustering.model import ClusterModel
from tmcli.project.array_files import read_arrays
from tmcli.project.artifact import Artifact
from tmcli.stages.stored.pickled import read_pickled

ARRAYS, MODEL = "clusters.npz", "model.pkl"


class StoredClusters:
    def __init__(self, artifact: Artifact) -> None:
        self.artifact = artifact
        arrays = read_arrays(artifact, ARRAYS)
        # The documents that `--where` selected. The other arrays have a row for each of these.
        self.documents = arrays["documents"]
        # From 1, the largest first; 0 where a document is in none.
        self.clusters = arrays["clusters"]
        self.prototypes = arrays["prototypes"]
        # The cosine with the cluster's centre.
        self.typicality = arrays["typicality"]
        self.weights = arrays.get("weights")
        # By cluster number.
        self.names: list[str | None] = [None, *(cluster["name"] for cluster in artifact.summary["details"])]

    @cached_property
    def model(self) -> ClusterModel:
        return read_pickled(self.artifact, MODEL, ClusterModel.from_state)

    def columns(self, numbers: Array, weights: Array | None) -> dict[str, list[Any]]:
        """How documents' clusters, and their weights in a mixture, are written out."""
        found = numbers.tolist()
        table = {"cluster": [number or None for number in found], "name": [self.names[number] for number in found]}
        for cluster, column in enumerate([] if weights is None else weights.T, 1):
            table[f"weight_{cluster}"] = rounded(np.where(numbers > 0, column, np.nan))
        return table


def rounded(values: Array) -> list[Any]:
    """Without the digits that 32 bits do not hold, and with None for NaN."""
    return [None if value != value else value for value in values.astype(np.float64).round(6).tolist()]
