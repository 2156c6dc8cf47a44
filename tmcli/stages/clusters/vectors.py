"""The documents to cluster as weighted vectors: of their terms, of a features artifact, or embeddings."""

from collections.abc import Iterator
from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np

from tmcli.arrays import Floats, Longs
from tmcli.clustering.model import Space
from tmcli.clustering.points import Points
from tmcli.clustering.reduction import MOST_STANDARDIZED, Encoder
from tmcli.clustering.registry import METHODS
from tmcli.errors import InputError
from tmcli.features.fitting import RecipeFitter
from tmcli.features.vocabulary import Vocabulary
from tmcli.features.weighting import Weighting
from tmcli.frozen import frozen
from tmcli.phrasing import counted
from tmcli.piles import Piles
from tmcli.project.array_files import read_arrays
from tmcli.sparse import Csr
from tmcli.stages.job import Job
from tmcli.stages.options import ClusterOptions
from tmcli.stages.stored.corpus import Corpus
from tmcli.stages.stored.features import Features
from tmcli.stages.term_counts import TERM_WEIGHTING, Selection, TermCounts, count_terms
from tmcli.text.analyzer import Analyzer

if TYPE_CHECKING:
    from tmcli.stages.stored.embeddings import Embeddings

# Features of which a document has this share are a profile, such as the rates of function words.
_PROFILE_DENSITY = 0.2


@frozen
class Vectors:
    # Its rows are those of `points`. Clusters are named by terms, whatever they were found by.
    terms: TermCounts
    points: Points
    # Without an encoder so far; `reduction` names the one to fit.
    space: Space
    reduction: str
    warnings: list[str]


def vectors_for(job: Job, options: ClusterOptions) -> Vectors:
    selection = Selection.of(Corpus(job.inputs["corpus"]), options.where)
    if "features" in job.inputs:
        return _of_features(job, options, selection)
    if "embeddings" in job.inputs:
        return _of_embeddings(job, options, selection)
    terms = count_terms(job, selection, options.min_df)
    vocabulary, counts = terms.vocabulary, terms.counts
    if options.phrases:
        from tmcli.stages.mining.phrases import with_phrases

        vocabulary, counts = with_phrases(job, terms)
    recipe = RecipeFitter(counts, vocabulary.layout).fit(TERM_WEIGHTING)
    space = Space(vocabulary, recipe, False, Encoder([]))
    points = Points.of(counts.map(space.weighted), job.workers)
    return Vectors(terms, points, space, options.reduce or METHODS[options.method].reduction, [])


def _of_features(job: Job, options: ClusterOptions, selection: Selection) -> Vectors:
    features, corpus, selected = Features(job.inputs["features"], selection.corpus), selection.corpus, selection.rows
    entries = read_arrays(features.artifact, "entries.npz")["entries"]
    rows = selected[(entries[selected] > 0) & ~corpus.arrays["empty"][selected]]
    if not len(rows):
        raise InputError(f"none of the {counted(len(selected), 'document')} has any of {features.artifact.ref}")
    counts = features.piles(rows, job.workers, job.out.scratch())
    is_profile = counts.width <= MOST_STANDARDIZED and entries[rows].mean() >= _PROFILE_DENSITY * counts.width
    reduction = options.reduce or (
        "standard" if is_profile and not options.dimensions else METHODS[options.method].reduction
    )

    weighting, warnings = features.weighting, []
    if weighting.select != "frequency":
        warnings.append(f"--select {weighting.select} reads the labels, so the commonest features were taken instead")
    # Its --min-df has been applied to the whole train part already.
    weighting = replace(weighting, select="frequency", min_df=options.min_df or 1)
    if "weighting" not in features.fixed_weighting:
        usual = Weighting("relative") if reduction == "standard" else TERM_WEIGHTING
        weighting = replace(weighting, weighting=usual.weighting, idf=usual.idf)
    recipe = RecipeFitter(counts, features.layout).fit(weighting)
    is_scaled = reduction != "standard" and options.metric != "euclidean"
    space = Space(features.vocabulary, recipe, is_scaled, Encoder([]))
    terms = count_terms(job, selection, rows=rows)
    return Vectors(terms, Points.of(counts.map(space.weighted), job.workers), space, reduction, warnings)


def _of_embeddings(job: Job, options: ClusterOptions, selection: Selection) -> Vectors:
    from tmcli.features.types import embeddings
    from tmcli.stages.stored.embeddings import Embeddings

    stored = Embeddings(job.inputs["embeddings"])
    selected = _EmbeddedShards(stored, selection.corpus, selection.rows)
    if not len(rows := selection.rows[np.concatenate([table.any(axis=1) for table, _ in selected])]):
        raise InputError(f"the encoder knows no word in any of the {counted(len(selection.rows), 'document')}")
    points = Points(replace(selected, rows=rows), len(rows), stored.width, False, job.workers)
    # New documents reach the encoder as they do in a model with `--type embeddings`.
    block = embeddings.Embeddings(stored.facts["encoder"], stored.width)
    vocabulary = Vocabulary(Analyzer(strip=tuple(stored.facts["strip"])), {"embeddings": block})
    recipe = RecipeFitter(Piles.of(Csr.from_dense(np.ones((1, stored.width)))), vocabulary.layout).fit(Weighting())
    terms = count_terms(job, selection, options.min_df, rows=rows)
    reduction = options.reduce or METHODS[options.method].reduction
    return Vectors(terms, points, Space(vocabulary, recipe, False, Encoder([])), reduction, [])


@frozen
class _EmbeddedShards:
    """Some documents' embeddings as piles of `Points`, read a shard at a time."""

    stored: "Embeddings"
    corpus: Corpus
    rows: Longs

    def __iter__(self) -> Iterator[tuple[Floats, Longs]]:
        first = 0
        for shard, local in self.corpus.locate(self.rows):
            yield self.stored.vectors(shard)[local], np.arange(first, first + len(local))
            first += len(local)
