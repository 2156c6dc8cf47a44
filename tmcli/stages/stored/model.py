"""A model: one self-contained file, and the columns of its features artifact that it uses."""

from functools import cached_property
from pathlib import Path

from tmcli.arrays import Array, Longs
from tmcli.errors import InputError
from tmcli.model import Model
from tmcli.parallel import Workers
from tmcli.predictions import Predictions
from tmcli.project.array_files import read_array, write_array
from tmcli.project.artifact import Artifact
from tmcli.project.draft import Draft
from tmcli.stages.stored.features import Features
from tmcli.stages.stored.pickled import read_pickled, restore, write_pickled

MODEL, COLUMNS, TRIALS = "model.pkl", "columns.npy", "trials.json"


def write_model(out: Draft, model: Model, columns: Longs | None) -> None:
    write_pickled(out, MODEL, model.state())
    if columns is not None:
        write_array(out, COLUMNS, columns)


def read_model_file(path: Path) -> Model:
    try:
        return restore(path.read_bytes(), Model.from_state)
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from None
    except ValueError as error:
        raise InputError(f"{path} is refused as a model: {error}; `tmcli export model` writes one") from None


class StoredModel:
    def __init__(self, artifact: Artifact) -> None:
        self.artifact = artifact
        self.model = read_pickled(artifact, MODEL, Model.from_state)

    @cached_property
    def columns(self) -> Array | None:
        return read_array(self.artifact, COLUMNS) if COLUMNS in self.artifact.manifest.files else None

    def predict_rows(self, features: Features, rows: Longs, workers: Workers) -> Predictions:
        """For documents of its own corpus, whose numbers ascend, from their stored counts."""

        def predict(place: tuple[int, Longs]) -> Predictions:
            counts = features.counts(*place)
            return self.model.from_counts(counts if self.columns is None else counts.keep_columns(self.columns))

        return Predictions.joined(workers.each(predict, list(features.corpus.locate(rows)), "Predicting"))
