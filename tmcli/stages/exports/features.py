"""Weighted matrices, with a row for each document in the corpus's order; and the names of their columns."""

import tempfile
from collections.abc import Callable, Iterator
from itertools import pairwise
from pathlib import Path
from typing import IO

import numpy as np

from tmcli.arrays import Longs, owners
from tmcli.errors import InputError
from tmcli.escaping import inert
from tmcli.features.fitting import RecipeFitter
from tmcli.parts import TRAIN
from tmcli.project.manifest import Json
from tmcli.sparse import Csr
from tmcli.stages.exports.request import Request
from tmcli.stages.stored.features import Features
from tmcli.truth import Task, Truth
from tmcli.writers import matrix_market as coordinates
from tmcli.writers.batches import Batch
from tmcli.writers.files import staged


def columns(request: Request) -> Iterator[Batch]:
    if request.options.part:
        raise InputError("a table of features lists the columns' names; --part needs --format svmlight, mtx or npz")
    first = 1
    for spec, names in request.artifact.read_json("vocabulary.json").items():
        yield {"column": list(range(first, first + len(names))), "type": [spec] * len(names), "feature": names}
        first += len(names)


def svmlight(request: Request, file: IO[bytes]) -> Json:
    import polars as pl

    corpus, (width, weighted) = request.corpus, _weighting(request)

    def lines(shard: int, local: Longs) -> bytes:
        matrix = weighted(shard, local).transposed().transposed()  # This sorts each row.
        entries = pl.DataFrame({"row": owners(matrix.indptr), "column": matrix.indices + 1, "value": matrix.data})
        pairs = entries.filter(matrix.data != 0).select("row", pair=pl.format(" {}:{}", "column", "value"))
        by_row = dict(pairs.group_by("row").agg(pl.col("pair").str.join()).iter_rows())
        outcomes = _outcomes(corpus.truth.take(local + corpus.starts[shard]))
        ends = enumerate(zip(outcomes, request.ids(shard, local).to_list(), strict=True))
        return "".join(f"{outcome}{by_row.get(row, '')} # {inert(id_)}\n" for row, (outcome, id_) in ends).encode()

    file.writelines(request.by_shard(lines))
    classes = {name: number for number, name in enumerate(corpus.truth.classes, 1)}
    return {"rows": len(request.documents), "features": width, "classes": classes}


def matrix_market(request: Request, file: IO[bytes]) -> Json:
    documents, (width, weighted) = request.documents, _weighting(request)

    def lines(shard: int, local: Longs) -> bytes:
        rows_before = int(np.searchsorted(documents, request.corpus.starts[shard]))
        return coordinates.lines(weighted(shard, local), rows_before)

    entries = sum(request.by_shard(lambda shard, local: int(np.count_nonzero(weighted(shard, local).data))))
    file.write(coordinates.header(len(documents), width, entries))
    file.writelines(request.by_shard(lines))
    return {"rows": len(documents), "features": width}


def npz(request: Request, file: IO[bytes]) -> Json:
    from scipy.sparse import save_npz, vstack

    width, weighted = _weighting(request)
    matrix = vstack([*request.by_shard(lambda shard, local: weighted(shard, local).to_scipy())], "csr")
    with staged(file) as path, path.open("wb") as seekable:
        save_npz(seekable, matrix, compressed=False)
    return {"rows": matrix.shape[0], "features": width}


def _weighting(request: Request) -> tuple[int, Callable[[int, Longs], Csr]]:
    """The number of columns, and the matrix of some rows of a shard. The weights are fitted on the train part."""
    corpus, training = request.corpus, request.split.rows(TRAIN)
    features = Features(request.artifact, corpus)
    with tempfile.TemporaryDirectory() as scratch:
        counts = features.piles(training, request.workers, Path(scratch))
        recipe = RecipeFitter(counts, features.layout, corpus.truth.take(training)).fit(features.weighting)
        del counts
    return int(features.layout.starts[-1]), lambda shard, local: recipe.transform(features.counts(shard, local))


def _outcomes(truth: Truth) -> list[str]:
    """Classes are numbered from 1, and 0 is SVMlight's mark of an unlabelled document."""
    if truth.task is Task.REGRESSION:
        return list(map(repr, truth.targets.tolist()))
    ids = list(map(str, (truth.ids + 1).tolist()))
    numbers = [",".join(ids[start:end]) for start, end in pairwise(truth.offsets.tolist())]
    return [text if known else "0" for text, known in zip(numbers, truth.known.tolist(), strict=True)]
