"""The things that documents have: terms, names, labels, clusters, periods, or the values of a column."""

from dataclasses import replace
from functools import cached_property

import numpy as np

from tmcli.arrays import Array, offsets_of
from tmcli.errors import InputError
from tmcli.frozen import frozen
from tmcli.mining import calendar
from tmcli.mining.ranking import best_first
from tmcli.project.refs import Ref
from tmcli.readers.cells import as_text
from tmcli.sparse import Csr, count_ids
from tmcli.stages.mining.material import Material, keyword_scores
from tmcli.stages.stored.clusters import StoredClusters
from tmcli.stages.term_counts import TermCounts

MOST_KEYWORDS = 3000
_PERIODS = [period for period in calendar.PERIODS if period != "hour"]


@frozen
class Facet:
    name: str
    values: list[str]
    # A row for each selected document: how often it has each value.
    counts: Csr
    # It is read from the text, where a document without any value is not one of unknown value.
    is_textual: bool = False

    @classmethod
    def of(cls, name: str, values: list[str], ids: Array, lengths: Array) -> "Facet":
        """From each document's run of ids, in which a negative one is none."""
        return cls(name, values, count_ids([ids.astype(np.int32)], [len(values)], offsets_of(lengths)))

    @cached_property
    def holders(self) -> Csr:
        return self.counts.transposed()

    def keeping(self, columns: Array) -> "Facet":
        values = [self.values[column] for column in columns.tolist()]
        return Facet(self.name, values, self.counts.keep_columns(columns), self.is_textual)

    def commonest(self, most: int) -> "Facet":
        sizes = self.counts.row_counts()
        return self.keeping(best_first(sizes, most)[: np.count_nonzero(sizes)])


def facet(material: Material, name: str, *, common_too: bool = False) -> Facet:
    """A column of the input comes before anything else of its name. `common_too` is as for `keyword_scores`."""
    corpus, key = material.corpus, name.casefold()
    if key not in map(str.casefold, corpus.facts["columns"]):
        if key in ("term", "terms"):
            scores = keyword_scores(material.terms, common_too=common_too)
            return of_terms(material.terms, best_first(scores, MOST_KEYWORDS)[: np.count_nonzero(scores)])
        if key.partition(":")[0] in ("entity", "entities"):
            return _entities(material, name.partition(":")[2])
        if key in ("label", "labels", *map(str.casefold, corpus.choices.label[:1])):
            return labels(material)
        if key in ("cluster", "clusters"):
            return _clusters(material)
        if key in ("date", str(corpus.choices.date).casefold(), *_PERIODS):
            return _periods(material, key)
    column = corpus.column_named(name)
    cells = [cell if isinstance(cell, list) else [cell] for cell in corpus.values_at(column, material.rows)]
    texts = [as_text(item).strip() for cell in cells for item in cell]
    numbers = {value: number for number, value in enumerate(sorted(set(texts) - {""}))}
    ids = np.array([numbers.get(text, -1) for text in texts])
    return Facet.of(column, list(numbers), ids, np.array([*map(len, cells)]))


def of_terms(terms: TermCounts, columns: Array) -> Facet:
    counts = terms.counts.map(lambda matrix: matrix.keep_columns(columns)).whole()
    return Facet("term", [terms.words[column] for column in columns.tolist()], counts, is_textual=True)


def labels(material: Material) -> Facet:
    truth = material.corpus.truth.take(material.rows)
    if not truth.classes:
        raise InputError("the corpus has no labels; ingest it with --label COLUMN")
    return Facet.of("label", truth.classes, truth.ids, np.diff(truth.offsets))


def dates_of(material: Material, purpose: str) -> Array:
    dates = material.corpus.arrays["dates"][material.rows]
    if np.isnat(dates).all():
        which = "document" if len(dates) == len(material.corpus) else "document that meets --where"
        raise InputError(f"{purpose} needs dates, and no {which} has one; ingest with --date COLUMN")
    return dates


def _periods(material: Material, period: str) -> Facet:
    from tmcli.stages.topic_shares import periods_of

    period, names = periods_of(dates_of(material, f"grouping by {period}"), period)
    values, ids = np.unique(["", *names], return_inverse=True)
    return Facet.of(period, values[1:].tolist(), ids[1:] - 1, np.ones(len(names), np.int64))


def has_clusters(material: Material) -> bool:
    """Whether the user named some, or the project's default ones are of this very corpus."""
    if any(ref.kind == "clusters" for ref in material.given):
        return True
    found = material.pipeline.project.find(Ref("clusters"))
    return found is not None and found.origin.inputs["corpus"].hash == material.corpus.artifact.hash


def _clusters(material: Material) -> Facet:
    is_default = has_clusters(material) and all(ref.kind != "clusters" for ref in material.given)
    pipeline = material.pipeline
    stored = StoredClusters(
        pipeline.project.open(Ref("clusters"))
        if is_default
        else pipeline.inputs(["clusters"], material.given)["clusters"].artifact
    )
    numbers = np.zeros(len(material.corpus), np.int64)
    numbers[stored.documents] = stored.clusters
    names = [f"{number}. {name}" for number, name in enumerate(stored.names[1:], 1)]
    return Facet.of("cluster", names, numbers[material.rows] - 1, np.ones(len(material.rows), np.int64))


def _entities(material: Material, kind: str) -> Facet:
    from tmcli.stages.mining.entities import numbered

    return replace(Facet.of(kind or "entity", *numbered(material, kind)), is_textual=True)
