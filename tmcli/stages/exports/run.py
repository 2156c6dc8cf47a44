"""A run's scores for each query, or its hits."""

from collections.abc import Iterator
from typing import IO

from tmcli.project.manifest import Json
from tmcli.stages.exports.request import Request
from tmcli.stages.stored.run import HITS, read_scores, scores_table
from tmcli.writers.batches import Batch


def rows(request: Request) -> Iterator[Batch]:
    yield scores_table(read_scores(request.artifact))


def trec(request: Request, file: IO[bytes]) -> Json:
    hits = bytes(request.artifact.read(HITS))
    file.write(hits)
    return {"rows": hits.count(b"\n")}
