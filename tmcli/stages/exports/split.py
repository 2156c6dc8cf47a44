"""Each document's part."""

from collections.abc import Iterator

from tmcli.parts import PARTS
from tmcli.stages.exports.request import Request
from tmcli.writers.batches import Batch


def rows(request: Request) -> Iterator[Batch]:
    for shard, local in request.corpus.locate(request.documents):
        parts = request.split.parts[local + request.corpus.starts[shard]]
        yield {"id": request.ids(shard, local), "part": [PARTS[part] for part in parts.tolist()]}
