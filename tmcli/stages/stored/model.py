"""A model: one self-contained file, and the columns of its features artifact that it uses."""

from collections.abc import Callable
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

from tmcli.arrays import Array, Longs
from tmcli.errors import InputError
from tmcli.model import Model
from tmcli.project.array_files import read_array, write_array
from tmcli.project.artifact import Artifact
from tmcli.project.draft import Draft
from tmcli.stages.sources import is_tagger
from tmcli.stages.stored.pickled import read_pickled, restore, write_pickled
from tmcli.truth import Task

if TYPE_CHECKING:
    from tmcli.tagging.tagger import Tagger

T = TypeVar("T")
MODEL, COLUMNS, TRIALS = "model.pkl", "columns.npy", "trials.json"


def write_model(out: Draft, model: Model, columns: Longs | None) -> None:
    write_pickled(out, MODEL, model.state())
    if columns is not None:
        write_array(out, COLUMNS, columns)


def restored(data: bytes, path: Path | str, from_state: Callable[[Any], T]) -> T:
    try:
        return restore(data, from_state)
    except ValueError as error:
        raise InputError(f"{path} is refused as a model: {error}; `tmcli export model` writes one") from None


def read_any_model_file(path: Path) -> "Model | Tagger":
    try:
        data = path.read_bytes()
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from None
    if not is_tagger(data):
        return restored(data, path, Model.from_state)
    from tmcli.tagging.tagger import Tagger

    return restored(data, path, Tagger.from_state)


def read_model_file(path: Path) -> Model:
    if not isinstance(model := read_any_model_file(path), Model):
        raise InputError(f"{path} is a tagger, and a model of whole documents is needed here")
    return model


def holds_tagger(artifact: Artifact) -> bool:
    return Task(artifact.summary["task"]).is_tagging


def stored_tagger(artifact: Artifact) -> "Tagger":
    from tmcli.tagging.tagger import Tagger

    if not holds_tagger(artifact):
        raise InputError(f"{artifact.ref} labels whole documents, and a tagger is needed here")
    return read_pickled(artifact, MODEL, Tagger.from_state)


class StoredModel:
    def __init__(self, artifact: Artifact) -> None:
        if holds_tagger(artifact):
            raise InputError(f"{artifact.ref} is a tagger, and a model of whole documents is needed here")
        self.artifact = artifact
        self.model = read_pickled(artifact, MODEL, Model.from_state)

    @cached_property
    def columns(self) -> Array | None:
        return read_array(self.artifact, COLUMNS) if COLUMNS in self.artifact.manifest.files else None
