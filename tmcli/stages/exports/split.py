"""Each document's part."""

from collections.abc import Iterator

import polars as pl

from tmcli.parts import PARTS
from tmcli.stages.exports.request import Request
from tmcli.writers.batches import Columns


def rows(request: Request) -> Iterator[Columns]:
    for shard, local in request.corpus.locate(request.documents):
        parts = request.split.parts[local + request.corpus.starts[shard]]
        yield {"id": request.ids(shard, local), "part": pl.Series(PARTS)[parts]}
