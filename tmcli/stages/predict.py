"""Applies a model to documents as they are read. Nothing is stored, and nothing is rebuilt."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

from tmcli import feedback
from tmcli.errors import InputError
from tmcli.model import Model
from tmcli.parallel import SERIAL, Workers
from tmcli.phrasing import counted, listed
from tmcli.predictions import Predictions
from tmcli.project.hashing import content_id
from tmcli.project.refs import DEFAULT, Ref
from tmcli.project.store import Project
from tmcli.readers.batches import gathered
from tmcli.readers.documents import Choices, Documents
from tmcli.readers.files import is_pipe
from tmcli.readers.options import ReadOptions
from tmcli.readers.reading import Reading
from tmcli.readers.registry import FORMATS
from tmcli.readers.roles import NONE
from tmcli.stages.judging.naming import names_file
from tmcli.stages.staleness import staleness
from tmcli.stages.stored.model import StoredModel, holds_tagger, read_any_model_file, stored_tagger

if TYPE_CHECKING:
    from tmcli.tagging.tagger import Tagger

T = TypeVar("T")
Table = dict[str, list[Any]]
# Each batch pays for looking its distinct words up.
_BLOCKS_AT_ONCE = 3


def open_any_model(project: Project, choice: str | None) -> "Model | Tagger":
    """As it is, with a note if it is stale."""
    if choice and names_file(project, choice):
        return read_any_model_file(Path(choice))
    artifact = project.open(Ref.parse("model", choice or DEFAULT))
    if "@" not in (choice or "") and (reason := staleness(project, artifact)):
        feedback.note(f"{artifact.ref} is stale: {reason}")
    return stored_tagger(artifact) if holds_tagger(artifact) else StoredModel(artifact).model


def applied(
    function: Callable[[Documents], T], paths: Sequence[str], options: ReadOptions, like: Choices, workers: Workers
) -> Iterator[tuple[Documents, T]]:
    """Each batch of the input with the function's result for it, in order. `like` is how the corpus was read."""
    is_live = any(map(is_pipe, paths))
    # Labels and dates play no part, so no odd value among them may stop the run.
    options = replace(options, label=options.label or (() if options.target else (NONE,)), date=options.date or NONE)
    reading = Reading(paths, options, like=like, keep_blank_lines=True, jobs=workers.jobs)

    def batches() -> Iterator[Documents]:
        with feedback.progress("Predicting", reading.bytes_total) as advance:
            for number, batch in enumerate(reading):
                if number == 0 and not options.text and not like.tagged:
                    check_columns(reading.choices, like, batch)
                if not FORMATS[reading.choices.format].table:
                    batch.columns = {"id": ids_of(batch), "file": batch.file, "text": batch.text, **batch.columns}
                advance(0 if is_live else reading.bytes_read)
                yield batch

    # Reading ahead would hold a pipe's answer back until its next line.
    joined = gathered(((batch, is_live) for batch in batches()), _BLOCKS_AT_ONCE)
    batch = None
    for batch, result in (SERIAL if is_live else workers).map(lambda batch: (batch, function(batch)), joined):
        yield batch, result
    if batch is None and reading.bare_columns:
        # A header alone is answered by a header.
        batch = Documents(text=[], file=[], line=[], columns={name: [] for name in reading.bare_columns})
        yield batch, function(batch)
    for note in reading.notes:
        feedback.note(note)
    if reading.rejected:
        first = reading.rejected[0]
        skipped = counted(len(reading.rejected), "malformed record")
        feedback.note(f"skipped {skipped}, the first in {first.file}, line {first.line}: {first.reason}")


def check_columns(found: Choices, trained: Choices, batch: Documents) -> None:
    both_tables = all(choices.format in FORMATS and FORMATS[choices.format].table for choices in (found, trained))
    if (
        not both_tables
        or len(batch.columns) < 2
        or [*map(str.casefold, found.text)] == [*map(str.casefold, trained.text)]
    ):
        return
    if len(trained.text) > 1:
        raise InputError(
            f"{batch.file[0]}: the model reads the columns {listed(trained.text)}, and the file has"
            f" {listed([*batch.columns])}; name its text columns with --text"
        )
    feedback.note(f"took the text from {listed(found.text)}; the model was trained on {listed(trained.text)}")


def predictions_for(
    model: Model, paths: Sequence[str], options: ReadOptions, workers: Workers
) -> Iterator[tuple[Documents, Predictions]]:
    def predict(batch: Documents) -> Predictions:
        return model.from_counts(model.counts(batch.text, batch.columns))

    return applied(predict, paths, options, Choices.from_state(model.reading), workers)


def ids_of(batch: Documents) -> list[str]:
    """As given, or else from the text, as in a corpus."""
    given = batch.id or [None] * len(batch.text)
    return [content_id(text.encode()) if id_ is None else id_ for id_, text in zip(given, batch.text, strict=True)]


@dataclass
class Beside:
    """Puts results beside the input's own columns. One whose name is taken gets the prefix `predicted_`."""

    names: dict[str, str] | None = None

    def __call__(self, batch: Documents, results: Table) -> Table:
        own = batch.columns
        if self.names is None:
            self.names = {}
            for name in results:
                self.names[name] = self._free(name, own)
                if self.names[name] != name:
                    feedback.note(f"the input has a column {name!r}, so the result is in {self.names[name]!r}")
        late = {name: self._free(name, own, "input_") for name in own if name in self.names.values()}
        return {**{late.get(n, n): cells for n, cells in own.items()}, **{self.names[n]: v for n, v in results.items()}}

    @staticmethod
    def _free(name: str, columns: Table, prefix: str = "predicted_") -> str:
        taken = {column.casefold() for column in columns}
        while name in taken:
            name = prefix + name
        return name
