"""Fits a topic model, and describes its topics."""

import math

import numpy as np

from tmcli import lazy
from tmcli.arrays import Floats, Longs
from tmcli.clustering import matrices, naming
from tmcli.clustering.points import Points
from tmcli.errors import InputError
from tmcli.features.fitting import RecipeFitter
from tmcli.features.weighting import Weighting
from tmcli.phrasing import counted
from tmcli.piles import Piles
from tmcli.project.array_files import write_arrays
from tmcli.project.manifest import Json
from tmcli.sparse import Csr
from tmcli.stages.clusters.document_map import keep_sample
from tmcli.stages.job import Job
from tmcli.stages.options import TopicsOptions
from tmcli.stages.stored.corpus import Corpus
from tmcli.stages.stored.topics import ARRAYS, WORDS
from tmcli.stages.term_counts import TERM_WEIGHTING, Selection, TermCounts, count_terms
from tmcli.topics.coherence import npmi
from tmcli.topics.result import Topics

_USUAL_TOPICS, _TYPICAL = 20, 3


def build(job: Job, options: TopicsOptions) -> Json:
    selection = Selection.of(Corpus(job.inputs["corpus"]), options.where)
    min_df = options.min_df or (5 if len(selection.rows) >= 2000 else None)
    terms = count_terms(job, selection, min_df, topical=True)
    distinct, width = int(terms.is_original.sum()), terms.counts.width
    k = options.k or min(max(round(math.sqrt(distinct) / 2.5), 2), _USUAL_TOPICS, distinct, width)
    if k > min(distinct, width):
        raise InputError(
            f"{counted(k, 'topic')} cannot be found in {counted(distinct, 'distinct text')} with"
            f" {counted(width, 'term')}; lower -k"
        )
    fitter = RecipeFitter(terms.counts, terms.vocabulary.layout)

    def weighted(weighting: Weighting) -> Points:
        return Points.of(terms.counts.map(fitter.fit(weighting).transform), job.workers)

    counts, vectors = Points.of(terms.counts, job.workers), weighted(TERM_WEIGHTING)
    topics: Topics = lazy.load(f"tmcli.topics.{options.method}:fit")(vectors, weighted, k, options.seed).by_share()

    is_covered = topics.mixtures.sum(axis=1) > 0
    mixtures = terms.for_all_selected(np.where(is_covered[:, None], topics.mixtures, np.float32("nan")), np.nan)
    write_arrays(job.out, ARRAYS, {"documents": selection.rows, "mixtures": mixtures, "terms": topics.terms})
    job.out.write_json(WORDS, terms.words)
    keep_sample(job.out, terms, vectors, np.where(is_covered, topics.mixtures.argmax(axis=1), -1))
    details = _described(terms, counts, topics)
    coherences = [topic["coherence"] for topic in details if topic["coherence"] is not None]
    listed = [word for topic in details for word in topic["terms"]]
    return {
        "topics": len(details),
        "method": options.method,
        **terms.accounts(),
        "unassigned": len(selection.rows) - int(is_covered.sum()),
        "vocabulary": width,
        "metrics": {
            "coherence": float(np.mean(coherences)) if coherences else None,
            "diversity": len(set(listed)) / len(listed),
        },
        "details": details,
        "warnings": [f"the documents hold only {len(details)} of the {k} topics"] * (len(details) < k),
    }


def _described(terms: TermCounts, counts: Points, topics: Topics) -> list[Json]:
    k, phrases = topics.terms.shape[1], terms.phrases
    tops = [_highest(weights, naming.TERMS) for weights in topics.terms.T]
    sampled, wanted = topics.mixtures[phrases.rows], np.unique(np.concatenate(tops))
    # The documents that hold a phrase, or a term, each counted by its share of the topic.
    pair_sizes = matrices.transposed_product(phrases.presence, sampled)
    term_sizes = matrices.transposed_product(_presence(terms.counts, phrases.rows, wanted), sampled)
    expected = np.outer(phrases.presence.row_counts(), sampled.mean(axis=0))
    merits = pair_sizes * np.log(pair_sizes.clip(1e-9) / expected.clip(1e-9))

    parts, shown = [], []
    for topic, top in enumerate(tops):
        pairs, sizes = _highest(merits[:, topic], 5 * naming.TERMS), term_sizes[np.searchsorted(wanted, top), topic]
        parts.append(list(naming.name_parts(top, sizes, pairs, pair_sizes[pairs, topic], terms.words, phrases)))
        shown.append([phrases.shown(pair) for pair in pairs[: naming.PHRASES].tolist()])
    # A document of a few words is easily all of one topic, and is no good example of it.
    substance = np.log1p(counts.product(np.ones((counts.width, 1)))[:, 0].clip(max=50)) * terms.is_original
    typical = terms.quoted([_highest(shares * substance, _TYPICAL) for shares in topics.mixtures.T])
    shares, coherences = topics.mixtures.sum(axis=0, dtype=np.float64), npmi(counts, tops)
    names = naming.distinct_names(parts)
    return [
        {
            "topic": topic + 1,
            "name": names[topic],
            "share": float(shares[topic] / shares.sum()),
            "coherence": coherences[topic],
            "terms": [terms.words[term] for term in tops[topic].tolist()],
            "weights": topics.terms[tops[topic], topic].tolist(),
            "phrases": shown[topic],
            "typical": typical[topic],
        }
        for topic in range(k)
    ]


def _presence(counts: Piles, rows: Longs, columns: Longs) -> Csr:
    matrix = Points.of(counts).take(rows)
    assert isinstance(matrix, Csr)
    kept = matrix.keep_columns(columns)
    return kept.with_data(np.ones_like(kept.data))


def _highest(values: Floats, count: int) -> Longs:
    """The places of the highest positive values; of equals, the earlier."""
    floor = np.partition(values, -count)[-count] if len(values) > count else 0
    places = np.flatnonzero((values >= floor) & (values > 0))
    return places[np.argsort(-values[places], kind="stable")][:count]
