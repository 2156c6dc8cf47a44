"""Annotated documents, from a corpus or from files, and the taggers that are stored."""

from collections.abc import Iterator, Sequence
from typing import Any

from tmcli import feedback
from tmcli.arrays import Array
from tmcli.errors import InputError
from tmcli.features.blocks import TrainingText
from tmcli.features.types.annotations import TextWithTaggers
from tmcli.frozen import frozen
from tmcli.parallel import Workers
from tmcli.phrasing import counted
from tmcli.project.store import Project
from tmcli.readers import batches
from tmcli.readers.documents import RELATIONS, SPANS, TAGS, TOKENS, Choices, known_labels
from tmcli.readers.options import ReadOptions
from tmcli.readers.reading import Reading
from tmcli.stages.predict import ids_of, open_any_model
from tmcli.stages.sources import is_tagger
from tmcli.stages.stored.corpus import Corpus
from tmcli.stages.stored.model import restored
from tmcli.tagging.passages import Marks, Passages
from tmcli.tagging.tagger import Tagger
from tmcli.tagging.tokenizing import Habits
from tmcli.text.scanner import fingerprints
from tmcli.text.spans import PackedTexts


@frozen
class Annotated:
    ids: list[str]
    texts: list[str]
    cells: dict[str, list[Any]]
    fingerprints: Array

    @classmethod
    def of(cls, corpus: Corpus, rows: Array, columns: Sequence[str] = ()) -> "Annotated":
        """With the annotations, and those of the `columns` that the corpus has."""
        names = [name for name in (TOKENS, TAGS, SPANS, RELATIONS, *columns) if name in corpus.facts["columns"]]
        cells = {name: corpus.values_at(name, rows) for name in dict.fromkeys(names)}
        ids, texts = (corpus.values_at(name, rows) for name in ("id", "text"))
        return cls(ids, texts, cells, corpus.arrays["fingerprints"][rows])

    def __len__(self) -> int:
        return len(self.texts)

    def take(self, rows: Array) -> "Annotated":
        def taken(values: list[Any]) -> list[Any]:
            return [values[row] for row in rows.tolist()]

        cells = {name: taken(own) for name, own in self.cells.items()}
        return Annotated(taken(self.ids), taken(self.texts), cells, self.fingerprints[rows])

    def marked(self, habits: Habits, columns: Sequence[str], has_spans: bool) -> tuple[Passages, Marks]:
        passages = Passages.of(self.texts, self.cells, habits, columns)
        return passages, Marks.of(passages, self.cells, has_spans)

    def marked_for(self, tagger: Tagger) -> tuple[Passages, Marks]:
        return self.marked(tagger.features.habits, tagger.features.columns, tagger.has_spans)


def read_annotated(
    tagger: Tagger, paths: Sequence[str], options: ReadOptions, workers: Workers
) -> tuple[Annotated, dict[str, Any]]:
    """The annotated documents of some files, and an account of the others."""
    reading = Reading(paths, options, like=Choices.from_state(tagger.reading), jobs=workers.jobs)
    found = list(reading)
    for note in reading.notes:
        feedback.note(note)
    whole, choices = batches.concatenate(found), reading.choices
    labels = known_labels(whole, choices) if found and choices.tagged else []
    if not (rows := [row for row, own in enumerate(labels) if own is not None]):
        raise InputError(
            f"{', '.join(paths)}: none of its {counted(len(whole.text or ()), 'document')} has tags or spans; name"
            " their column with --label, or use `tmcli predict`"
        )
    if choices.spans != tagger.has_spans and any(labels):
        kinds = ("spans", "a tag for each token")[:: 1 if choices.spans else -1]
        raise InputError(f"{', '.join(paths)} has {kinds[0]}, and the tagger gives {kinds[1]}; --label names a column")
    kept = batches.take(whole, rows)
    annotated = Annotated(ids_of(kept), kept.text, kept.columns, fingerprints(PackedTexts.of(kept.text)))
    return annotated, {"on": "files", "unlabelled": len(labels) - len(rows), "rejected": len(reading.rejected)}


def open_tagger(project: Project, choice: str | None) -> Tagger:
    """A model of the project, as it is, or an exported one."""
    model = open_any_model(project, choice)
    if not isinstance(model, Tagger):
        raise InputError(f"the model {choice or 'default'} labels whole documents, and a tagger is needed here")
    return model


def with_taggers(training: TrainingText) -> TrainingText:
    """With those of its files that are taggers."""
    contents = {path: text.encode("latin-1", "replace") for path, text in training.files.items()}
    taggers = {path: restored(data, path, Tagger.from_state) for path, data in contents.items() if is_tagger(data)}
    return TextWithTaggers(**vars(training), taggers=taggers)


@frozen
class Entity:
    # The document's number in the corpus, and offsets among its characters.
    row: int
    start: int
    end: int
    text: str
    label: str
    confidence: float


def entities_of(corpus: Corpus, rows: Array, tagger: Tagger | None, workers: Workers) -> Iterator[Entity]:
    """In the documents with these numbers, which ascend: the spans that a tagger finds, or else those annotated."""
    if not (tagger.has_spans if tagger else corpus.choices.spans):
        raise InputError(
            "entities need a tagger of spans, named with --tagger, or a corpus that is annotated with them"
        )
    rows = rows if tagger else rows[corpus.truth.known[rows]]

    def find(place: tuple[int, Array]) -> list[Entity]:
        own = place[1] + corpus.starts[place[0]]
        documents = Annotated.of(corpus, own, tagger.features.columns if tagger else ())
        if tagger:
            tagged = tagger.tag(passages := tagger.passages(documents.texts, documents.cells))
            spans, shares = tagged.marks.spans or [], tagged.confidences.tolist()
        else:
            passages, marks = documents.marked(Habits(), (), True)
            spans, shares = marks.spans or [], [1.0] * len(marks.spans or [])
        holders, bounds = own[passages.document_of([span[0] for span in spans])].tolist(), passages.bounds
        return [
            Entity(row, int(bounds[start, 0]), int(bounds[end - 1, 1]), passages.quote(start, end), label, share)
            for row, (start, end, label), share in zip(holders, spans, shares, strict=True)
        ]

    for found in workers.map(find, list(corpus.locate(rows)), "Tagging"):
        yield from found
