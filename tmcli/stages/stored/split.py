"""A split: each document's part, and each training document's fold."""

import numpy as np

from tmcli.arrays import Array, Longs
from tmcli.project.array_files import read_arrays, write_arrays
from tmcli.project.artifact import Artifact
from tmcli.project.draft import Draft


class Split:
    def __init__(self, artifact: Artifact) -> None:
        arrays = read_arrays(artifact, "split.npz")
        self.parts, self.folds = arrays["parts"], arrays["folds"]

    def rows(self, part: int) -> Longs:
        return np.flatnonzero(self.parts == part)


def write_split(out: Draft, parts: Array, folds: Array) -> None:
    write_arrays(out, "split.npz", {"parts": parts, "folds": folds})
