"""Each document's cluster."""

from collections.abc import Iterator

import numpy as np

from tmcli.stages.exports.request import Request
from tmcli.stages.stored.clusters import StoredClusters, rounded
from tmcli.writers.batches import Columns


def rows(request: Request) -> Iterator[Columns]:
    stored = StoredClusters(request.artifact)
    for shard, local in request.corpus.locate(stored.documents):
        places = np.searchsorted(stored.documents, local + request.corpus.starts[shard])
        columns = stored.columns(stored.clusters[places], None if stored.weights is None else stored.weights[places])
        yield {"id": request.ids(shard, local), **columns, "typicality": rounded(stored.typicality[places])}
