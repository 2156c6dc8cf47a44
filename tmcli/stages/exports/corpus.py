"""A corpus under the usual column names, so that `ingest` reads it back without flags."""

import re
from collections.abc import Iterator
from typing import IO

import numpy as np
import polars as pl

from tmcli import feedback
from tmcli.arrays import Longs
from tmcli.errors import InputError
from tmcli.phrasing import counted, listed
from tmcli.project.manifest import Json
from tmcli.readers.names import key
from tmcli.readers.numbers import holds_measurements
from tmcli.stages.exports.request import Request
from tmcli.stages.stored.corpus import ENCODED, FIELDS, PLAIN, Corpus, decoded_columns, field_file, text_file
from tmcli.truth import Task
from tmcli.writers.batches import Cells, Columns
from tmcli.writers.columns import amended

_PROVENANCE = ("file", "line", "label_source")
_OUTCOMES = {Task.MULTI_LABEL: "labels", Task.REGRESSION: "target"}
_LOOKS_LIKE_A_LABEL = re.compile(r"(?<!\S)__label__")
# Where `str.splitlines` cuts.
_LINE_END = r"(?:\r\n|[\n\v\f\r\x1c-\x1e\x85\u2028\u2029])"


def rows(request: Request) -> Iterator[Columns]:
    corpus, summary = request.corpus, request.artifact.summary
    provenance = _PROVENANCE if request.options.provenance else ()
    own = [] if corpus.choices.tagged else [_OUTCOMES.get(corpus.truth.task, "label")]
    own += ["date"] * bool(summary["dated"]) + ["part"] * bool(summary["supplied"] and not request.options.part)
    metadata = _metadata_names(corpus, {"text", *FIELDS} - set(_PROVENANCE) | set(provenance))
    if corpus.truth.task is Task.REGRESSION and not _read_as_numbers(corpus):
        feedback.note("the targets are a few whole numbers; to ingest them as numbers again, give --target target")

    def batch(shard: int, local: Longs) -> Columns:
        texts = corpus.read(text_file(shard))[local]
        fields = corpus.read(field_file(shard), ["id", *own, *provenance])[local]
        return {
            "id": fields["id"],
            "text": texts["text"],
            **{name: fields[name].fill_null("train") if name == "part" else fields[name] for name in own},
            **{shown: _metadata(texts, name) for name, shown in metadata.items()},
            **{name: fields[name] for name in provenance},
        }

    return request.by_shard(batch)


def _metadata(texts: pl.DataFrame, name: str) -> Cells:
    if ENCODED + name in texts:
        return decoded_columns(texts[ENCODED + name].to_frame())[name]
    return texts[PLAIN + name] if PLAIN + name in texts else [None] * len(texts)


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
    shortened: list[int] = []

    def defused(texts: list[str]) -> list[str]:
        found = [_LOOKS_LIKE_A_LABEL.subn("_label__", text) for text in texts]
        shortened.extend(count for _, count in found)
        return [text for text, _ in found]

    def lines(shard: int, local: Longs) -> bytes:
        texts = corpus.read(text_file(shard), ["text"])["text"][local]
        texts = amended(texts, texts.str.contains("__label__", literal=True), defused)
        labels = corpus.read(field_file(shard), ["labels"])["labels"][local]
        starts = labels.list.eval(pl.element().replace(marks)).list.join("").fill_null("")
        joined = starts + texts.str.replace(_LINE_END + "$", "").str.replace_all(_LINE_END, " ") + "\n"
        return bytes(joined.str.join().cast(pl.Binary)[0])

    file.writelines(request.by_shard(lines))
    if any(shortened):
        feedback.note(f"shortened __label__ to _label__ in {counted(sum(shortened), 'word')} of the texts")
    return {"rows": len(request.documents)}
