"""Weighted matrices, with a row for each document in the corpus's order; and the names of their columns."""

import tempfile
from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path
from typing import IO, Any

from tmcli.arrays import Longs, owners
from tmcli.errors import InputError
from tmcli.escaping import inert
from tmcli.features.fitting import RecipeFitter
from tmcli.parts import TRAIN
from tmcli.project.manifest import Json
from tmcli.stages.exports.request import Request
from tmcli.stages.stored.features import Features
from tmcli.truth import Task, Truth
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

    corpus, width = request.corpus, 0
    for shard, local, matrix in _weighted(request):
        width = matrix.shape[1]
        entries = pl.DataFrame({"row": owners(matrix.indptr), "column": matrix.indices + 1, "value": matrix.data})
        pairs = entries.select("row", pair=pl.format(" {}:{}", "column", "value"))
        by_row = dict(pairs.group_by("row").agg(pl.col("pair").str.join()).iter_rows())
        outcomes = _outcomes(corpus.truth.take(local + corpus.starts[shard]))
        lines = enumerate(zip(outcomes, request.ids(shard, local).to_list(), strict=True))
        file.writelines(f"{outcome}{by_row.get(row, '')} # {inert(id_)}\n".encode() for row, (outcome, id_) in lines)
    classes = {name: number for number, name in enumerate(corpus.truth.classes, 1)}
    return {"rows": len(request.documents), "features": width, "classes": classes}


def matrix_market(request: Request, file: IO[bytes]) -> Json:
    from scipy.io import mmwrite

    matrix = _whole(request)
    mmwrite(file, matrix, symmetry="general")
    return {"rows": matrix.shape[0], "features": matrix.shape[1]}


def npz(request: Request, file: IO[bytes]) -> Json:
    from scipy.sparse import save_npz

    matrix = _whole(request)
    with staged(file) as path, path.open("wb") as seekable:
        save_npz(seekable, matrix, compressed=False)
    return {"rows": matrix.shape[0], "features": matrix.shape[1]}


def _whole(request: Request) -> Any:
    from scipy.sparse import vstack

    return vstack([matrix for _, _, matrix in _weighted(request)], "csr")


def _weighted(request: Request) -> Iterator[tuple[int, Longs, Any]]:
    """Each shard's number, rows and SciPy matrix. The weights are fitted on the train part."""
    corpus, training = request.corpus, request.split.rows(TRAIN)
    features = Features(request.artifact, corpus)
    with tempfile.TemporaryDirectory() as scratch:
        counts = features.piles(training, request.workers, Path(scratch))
        recipe = RecipeFitter(counts, features.layout, corpus.truth.take(training)).fit(features.weighting)
        del counts
    return request.by_shard(lambda *place: (*place, recipe.transform(features.counts(*place)).to_scipy()))


def _outcomes(truth: Truth) -> list[str]:
    """Classes are numbered from 1, and 0 is SVMlight's mark of an unlabelled document."""
    if truth.task is Task.REGRESSION:
        return list(map(repr, truth.targets.tolist()))
    ids = list(map(str, (truth.ids + 1).tolist()))
    numbers = [",".join(ids[start:end]) for start, end in pairwise(truth.offsets.tolist())]
    return [text if known else "0" for text, known in zip(numbers, truth.known.tolist(), strict=True)]
