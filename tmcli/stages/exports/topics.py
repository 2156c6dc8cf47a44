"""Each document's largest topic, and its mixture."""

from collections.abc import Iterator

import numpy as np

from tmcli.stages.exports.request import Request
from tmcli.stages.stored.clusters import rounded
from tmcli.stages.stored.topics import StoredTopics
from tmcli.writers.batches import Columns


def rows(request: Request) -> Iterator[Columns]:
    stored = StoredTopics(request.artifact)
    for shard, local in request.corpus.locate(stored.documents):
        mixtures = stored.mixtures[np.searchsorted(stored.documents, local + request.corpus.starts[shard])]
        largest = np.where(np.isnan(mixtures[:, 0]), 0, mixtures.argmax(axis=1) + 1).tolist()
        yield {
            "id": request.ids(shard, local),
            "topic": [number or None for number in largest],
            "name": [stored.names[number - 1] if number else None for number in largest],
            **{f"weight_{number}": rounded(column) for number, column in enumerate(mixtures.T, 1)},
        }
