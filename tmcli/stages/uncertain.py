"""Finds the documents that a model is least sure of, which are those most worth labelling next."""

from collections.abc import Iterable, Iterator

import numpy as np

from tmcli.arrays import Longs
from tmcli.errors import InputError
from tmcli.model import Model
from tmcli.parts import UNLABELLED
from tmcli.predictions import Predictions
from tmcli.project.refs import DEFAULT, Ref
from tmcli.stages.judging.naming import names_file
from tmcli.stages.pipeline import Pipeline
from tmcli.stages.predict import Table
from tmcli.stages.stored.corpus import Corpus
from tmcli.stages.stored.split import Split
from tmcli.truth import Task

# Ids, texts, and what the model says of them.
Batch = tuple[list[str], list[str], Predictions]


def unlabelled_batches(pipeline: Pipeline, model: Model, choice: str | None) -> Iterator[Batch]:
    """The documents that have no label and are not held out, in the current version of the chosen model's corpus."""
    project, given = pipeline.project, []
    if not (choice and names_file(project, choice)):
        given = [Ref("split", project.open(Ref.parse("model", choice or DEFAULT)).origin.inputs["split"].name)]
    lineage = pipeline.inputs(["split"], given)
    corpus, rows = Corpus(lineage["corpus"].artifact), Split(lineage["split"].artifact).rows(UNLABELLED)
    if not len(rows):
        raise InputError(f"{corpus.artifact.ref} has no unlabelled documents; add some with `tmcli ingest --append`")

    def predict(place: tuple[int, Longs]) -> Batch:
        shard, local = place
        ids, texts = (corpus.values_at(name, local + corpus.starts[shard]) for name in ("id", "text"))
        columns = {name: [cells[row] for row in local.tolist()] for name, cells in corpus.metadata(shard).items()}
        return ids, texts, model.from_counts(model.counts(texts, columns))

    return pipeline.workers.map(predict, corpus.locate(rows), "Predicting")


def most_uncertain(model: Model, batches: Iterable[Batch], count: int) -> Table:
    """A sheet that `label` reads back, once its empty `label` column is filled in. No text is in it twice."""
    if model.task is Task.REGRESSION:
        raise InputError("--uncertain needs probabilities, and a regression model has none")
    ids: list[str] = []
    texts: list[str] = []
    kept: list[Predictions] = []
    for new_ids, new_texts, predictions in batches:
        ids, texts, joined = ids + new_ids, texts + new_texts, Predictions.joined([*kept, predictions])
        firsts: dict[str, int] = {}
        for row in np.argsort(-joined.doubts(), kind="stable").tolist():
            if len(firsts) == count:
                break
            if texts[row].strip():
                firsts.setdefault(texts[row], row)
        rows = list(firsts.values())
        ids, texts, kept = [ids[row] for row in rows], list(firsts), [joined.take(np.array(rows, np.int64))]
    ranked = kept[0].columns(top=2) if kept else {"top_labels": [], "top_probabilities": []}
    return {
        "id": ids,
        "text": texts,
        "label": [None] * len(ids),
        "suggested": [labels[0] for labels in ranked["top_labels"]],
        "probability": [probabilities[0] for probabilities in ranked["top_probabilities"]],
        "runner_up": [labels[1] for labels in ranked["top_labels"]],
    }
