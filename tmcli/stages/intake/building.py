"""Reads files into a new version of a corpus. Light on imports, so that workers parse while the libraries load."""

from collections.abc import Iterator, Mapping, Sequence
from typing import TYPE_CHECKING

from tmcli.parallel import Workers
from tmcli.project.artifact import Artifact
from tmcli.project.draft import Draft
from tmcli.project.manifest import Json
from tmcli.readers.documents import Choices
from tmcli.readers.reading import Reading
from tmcli.stages.options import IngestOptions

if TYPE_CHECKING:
    from tmcli.stages.intake.labelling import Correction

CORRECTIONS = "corrections.json"


def build_corpus(
    paths: Mapping[str | None, Sequence[str]],
    options: IngestOptions,
    previous: Artifact | None,
    workers: Workers,
    out: Draft,
) -> Json:
    """`paths` are by the part that their documents are put in."""

    def reading(part: str | None, like: Choices | None) -> Reading:
        return Reading(paths[part], options.reading, like=like, jobs=workers.jobs, checkpoints=out.checkpoints)

    def inputs() -> Iterator[tuple[str | None, Reading]]:
        yield first_part, first
        yield from ((part, reading(part, first.choices)) for part in other_parts)

    first_part, *other_parts = paths
    first = reading(first_part, _stored_choices(previous) if previous and options.append else None)
    with first.begun():
        from tmcli.stages.intake.assembling import assemble

        return assemble(inputs(), options, previous, workers, out)


def stored_corrections(corpus: Artifact) -> list["Correction"]:
    from tmcli.stages.intake.labelling import Correction

    records = corpus.read_json(CORRECTIONS) if CORRECTIONS in corpus.manifest.files else ()
    return [Correction(**record) for record in records]


def _stored_choices(corpus: Artifact) -> Choices:
    from tmcli.stages.stored.corpus import Corpus

    return Corpus(corpus).choices
