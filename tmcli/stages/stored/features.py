"""Features: for each shard and type, a sparse matrix of raw values; and the vocabulary that names the columns."""

from functools import cached_property, partial
from pathlib import Path

import numpy as np

from tmcli.arrays import Array, narrowed, offsets_of
from tmcli.errors import InputError
from tmcli.features.fitting import Layout
from tmcli.features.vocabulary import Vocabulary
from tmcli.features.weighting import Weighting
from tmcli.parallel import Workers
from tmcli.piles import Piece, Piles, fits_one_pile
from tmcli.project.array_files import read_arrays, write_arrays
from tmcli.project.artifact import Artifact
from tmcli.project.draft import Draft
from tmcli.sparse import Csr, assemble
from tmcli.stages.stored.corpus import Corpus
from tmcli.stages.stored.pickled import read_pickled

VOCABULARY = "blocks.pkl"


def matrix_file(shard: int, block: int) -> str:
    return f"shards/{shard:05}-{block}.npz"


def write_matrix(out: Draft, name: str, matrix: Csr, whole_numbers: bool) -> None:
    """In the layout that `scipy.sparse.load_npz` reads."""
    data = narrowed(matrix.data) if whole_numbers else matrix.data
    arrays = {"indices": matrix.indices, "data": data, "indptr": matrix.indptr, "shape": (len(matrix), matrix.width)}
    write_arrays(out, name, {**arrays, "format": b"csr"})


def read_matrix(artifact: Artifact, name: str) -> Csr:
    arrays = read_arrays(artifact, name)
    return Csr.of(arrays["indptr"], arrays["indices"], arrays["data"], int(arrays["shape"][1]))


def _piece(artifact: Artifact, blocks: int, shard: int, rows: Array) -> Piece:
    return [read_matrix(artifact, matrix_file(shard, block)) for block in range(blocks)], rows


class Features:
    def __init__(self, artifact: Artifact, corpus: Corpus) -> None:
        if corpus.truth.task.is_tagging:
            raise InputError(f"{artifact.ref} describe tokens, for a tagger; features of documents are needed here")
        self.artifact, self.corpus = artifact, corpus
        self._facts = artifact.read_json("features.json")
        blocks = self._facts["blocks"]
        self.layout = Layout(
            [block["type"] for block in blocks],
            offsets_of([block["width"] for block in blocks]),
            np.array([block["holds_counts"] for block in blocks]),
            self._facts["phrases"],
        )
        # The fields of a `Weighting` that featurize fixed; train may choose the others.
        self.fixed_weighting = self._facts["weighting"]

    @cached_property
    def vocabulary(self) -> Vocabulary:
        return read_pickled(self.artifact, VOCABULARY, Vocabulary.from_state)

    @cached_property
    def entries(self) -> Array:
        """For each document, the number of features that it has."""
        return read_arrays(self.artifact, "entries.npz")["entries"]

    @property
    def weighting(self) -> Weighting:
        return Weighting(**self.fixed_weighting)

    def piece(self, shard: int, rows: Array) -> Piece:
        return _piece(self.artifact, len(self.layout.specs), shard, rows)

    def counts(self, shard: int, rows: Array) -> Csr:
        """Some rows of one shard, which ascend."""
        blocks, _ = piece = self.piece(shard, rows)
        return blocks[0] if len(blocks) == 1 and len(rows) == len(blocks[0]) else assemble([piece])

    def piles(self, rows: Array, workers: Workers, scratch: Path) -> Piles:
        """Any documents. Unless they fit in one pile, their numbers ascend."""
        lengths = self.entries[rows]
        if not fits_one_pile(int(lengths.sum())):
            pieces = [partial(_piece, self.artifact, len(self.layout.specs), *at) for at in self.corpus.locate(rows)]
            return Piles.deal_out(pieces, int(lengths.sum()), scratch, workers)
        matrix, order = Csr.unfilled(lengths, int(self.layout.starts[-1])), np.argsort(rows, kind="stable")
        located = list(self.corpus.locate(rows[order]))
        places = np.split(order, np.cumsum([len(local) for _, local in located])[:-1])
        workers.each(lambda n: matrix.fill(places[n], *self.piece(*located[n])), range(len(located)))
        return Piles.of(matrix)
