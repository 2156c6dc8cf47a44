"""What an exporter is handed."""

from collections.abc import Callable, Iterator
from functools import cached_property
from typing import TYPE_CHECKING, TypeVar

import numpy as np

from tmcli.arrays import Longs
from tmcli.errors import InputError, unknown
from tmcli.frozen import frozen
from tmcli.parallel import Workers
from tmcli.parts import PARTS
from tmcli.project.artifact import Artifact
from tmcli.project.refs import DEFAULT, Ref
from tmcli.project.store import Project
from tmcli.stages.stored.corpus import Corpus, field_file
from tmcli.stages.stored.split import Split

if TYPE_CHECKING:
    import polars as pl

T = TypeVar("T")


@frozen
class ExportOptions:
    part: str | None = None
    split: str | None = None
    provenance: bool = False


@frozen
class Request:
    project: Project
    artifact: Artifact
    # By kind: the artifact, and the very versions that it was made from.
    inputs: dict[str, Artifact]
    options: ExportOptions
    workers: Workers

    @cached_property
    def corpus(self) -> Corpus:
        return Corpus(self.inputs["corpus"])

    @cached_property
    def split(self) -> Split:
        split = self.inputs.get("split") or self.project.open(Ref.parse("split", self.options.split or DEFAULT))
        if (made_from := split.origin.inputs["corpus"]).hash != self.corpus.artifact.hash:
            raise InputError(
                f"{split.ref} divides {made_from.exact('corpus')}, not {self.corpus.artifact.ref}; run `tmcli split`"
                " again, or name another with --split"
            )
        return Split(split)

    @cached_property
    def documents(self) -> Longs:
        """The numbers of the documents to write."""
        part = self.options.part
        if part is None and self.options.split:
            raise InputError("--split says which split --part means; add --part")
        if part is None:
            return np.arange(len(self.corpus))
        if part not in PARTS:
            raise unknown("part", part, PARTS)
        if not len(rows := self.split.rows(PARTS.index(part))):
            raise InputError(f"the split has no {part} documents; `tmcli show split` lists its parts")
        return rows

    def by_shard(self, function: Callable[[int, Longs], T]) -> Iterator[T]:
        """Applied to each shard's number and the rows in it that are to be written."""
        return self.workers.map(lambda place: function(*place), self.corpus.locate(self.documents))

    def ids(self, shard: int, local: Longs) -> "pl.Series":
        return self.corpus.read(field_file(shard), ["id"])["id"][local]
