"""A corpus under the usual column names, so that `ingest` reads it back without flags."""

import re
from collections.abc import Iterator
from typing import IO

import numpy as np

from tmcli import feedback
from tmcli.errors import InputError
from tmcli.phrasing import counted, listed
from tmcli.project.manifest import Json
from tmcli.readers.names import key
from tmcli.readers.numbers import holds_measurements
from tmcli.stages.exports.request import Request
from tmcli.stages.stored.corpus import FIELDS, Corpus, decoded_columns, field_file, text_file
from tmcli.truth import Task
from tmcli.writers.batches import Batch

_PROVENANCE = ("file", "line", "label_source")
_OUTCOMES = {Task.MULTI_LABEL: "labels", Task.REGRESSION: "target"}
_LOOKS_LIKE_A_LABEL = re.compile(r"(?<!\S)__label__")


def rows(request: Request) -> Iterator[Batch]:
    corpus, summary = request.corpus, request.artifact.summary
    provenance = _PROVENANCE if request.options.provenance else ()
    own = [] if corpus.choices.tagged else [_OUTCOMES.get(corpus.truth.task, "label")]
    own += ["date"] * bool(summary["dated"]) + ["part"] * bool(summary["supplied"] and not request.options.part)
    metadata = _metadata_names(corpus, {"text", *FIELDS} - set(_PROVENANCE) | set(provenance))
    if corpus.truth.task is Task.REGRESSION and not _read_as_numbers(corpus):
        feedback.note("the targets are a few whole numbers; to ingest them as numbers again, give --target target")
    for shard, local in corpus.locate(request.documents):
        texts, fields = corpus.read(text_file(shard))[local], corpus.read(field_file(shard))[local]
        fields = fields.with_columns(fields["part"].fill_null("train"))
        columns = decoded_columns(texts.drop("text"))
        yield {
            "id": fields["id"].to_list(),
            "text": texts["text"].to_list(),
            **{name: fields[name].to_list() for name in own},
            **{shown: columns.get(name) or [None] * len(local) for name, shown in metadata.items()},
            **{name: fields[name].to_list() for name in provenance},
        }


def _read_as_numbers(corpus: Corpus) -> bool:
    return holds_measurements(np.unique(corpus.truth.targets[corpus.truth.known])[:100].tolist())


def _metadata_names(corpus: Corpus, reserved: set[str]) -> dict[str, str]:
    """For each column that no field stands for, a name that no field can be mistaken for."""
    choices = corpus.choices
    roles = {*(() if choices.tagged else choices.label), choices.target, choices.id, choices.date, choices.part}
    reserved, names = set(map(key, reserved)), {}
    for name in corpus.facts["columns"]:
        shown = name
        while key(shown) in reserved or (shown != name and shown in corpus.facts["columns"]):
            shown = f"source_{shown}"
        if name not in roles:
            names[name] = shown
    return names


def fasttext(request: Request, file: IO[bytes]) -> Json:
    corpus = request.corpus
    if corpus.truth.task is Task.REGRESSION:
        raise InputError("fastText lines hold classes, and the corpus has numbers; write .jsonl or .csv instead")
    marks = {label: f"__label__{'_'.join(label.split())} " for label in corpus.truth.classes}
    if respelled := [label for label in marks if len(label.split()) > 1]:
        if len(set(marks.values())) < len(marks):
            raise InputError(f"with _ for their spaces, {listed(respelled)} would not be distinct labels")
        feedback.note(f"fastText's labels have no spaces, so _ stands for those of {listed(respelled)}")
    defused = 0
    for shard, local in corpus.locate(request.documents):
        texts = corpus.read(text_file(shard), ["text"])["text"][local]
        labels = corpus.read(field_file(shard), ["labels"])["labels"][local].to_list()
        for text, names in zip(texts.to_list(), labels, strict=True):
            if "__label__" in text:
                text, count = _LOOKS_LIKE_A_LABEL.subn("_label__", text)
                defused += count
            file.write(f"{''.join(marks[name] for name in names or ())}{' '.join(text.splitlines())}\n".encode())
    if defused:
        feedback.note(f"shortened __label__ to _label__ in {counted(defused, 'word')} of the texts")
    return {"rows": len(request.documents)}
