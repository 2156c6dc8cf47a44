"""`tmcli mine outliers`: the documents least like the others, and the words that make them so."""

from collections.abc import Iterator
from itertools import pairwise

import numpy as np

from tmcli import feedback
from tmcli.arrays import Doubles, Floats, Longs, owners
from tmcli.clustering.neighbours import Neighbours
from tmcli.clustering.points import sample_of
from tmcli.clustering.readable import readable
from tmcli.errors import InputError
from tmcli.mining.keywords import weighted
from tmcli.mining.oddness import NEIGHBOURS, closeness, expectations, manner, oddness
from tmcli.mining.ranking import best_entries, best_first
from tmcli.phrasing import counted
from tmcli.project.manifest import Json
from tmcli.sparse import Csr, count_ids, top_to_bottom
from tmcli.stages.mining.material import Material, frequencies_of, quotation
from tmcli.stages.mining.settings import TOP

_FEWEST = 5
# Neighbours are sought among this many documents, which keeps the time linear.
_REFERENCES = 4000
_ODD_TERMS = 8


def outliers(material: Material, top: int = TOP, seed: int = 0) -> list[Json]:
    lengths = material.tokens.all_lengths[material.rows]
    scored = np.flatnonzero(lengths > 0)
    if len(scored) < len(lengths):
        feedback.note(f"left out {counted(len(lengths) - len(scored), 'empty document')}")
    terms = material.terms_in(1)
    # Copies would vouch for each other.
    distinct = scored[terms.is_original[scored]]
    if len(distinct) < _FEWEST:
        raise InputError(f"outliers need at least {_FEWEST} different texts to compare, and there are {len(distinct)}")
    counts, frequencies = terms.counts.whole(), frequencies_of(terms)
    weights, references = weighted(counts, frequencies, len(counts), 0.5), sample_of(distinct, _REFERENCES, seed)
    count = min(NEIGHBOURS, max(len(references) // 3, 2)) + 1
    nearest, similarities = Neighbours(weights.take(references)).nearest(weights, count, material.pipeline.workers)
    to_neighbours = closeness(similarities, references[nearest] == terms.originals[:, None])
    to_centre, lacks = _manners(material, len(scored))[scored].T
    subject, style = oddness(to_neighbours[scored], to_centre, lacks, lengths[scored])

    order = best_first(subject + style, top)
    places = scored[order]
    documents = material.corpus.ids_and_texts(material.rows[places])
    odd = _odd_words(material, places)
    return [
        {"id": id_, "score": a + b, "subject": a, "manner": b, "terms": words, "example": quotation(text)}
        for (id_, text), words, a, b in zip(documents, odd, subject[order].tolist(), style[order].tolist(), strict=True)
    ]


def _word_counts(material: Material) -> Iterator[Csr]:
    """Shard by shard, with stop words and punctuation."""
    lexicon = material.tokens.lexicon
    for documents, _ in material.forms():
        yield count_ids([lexicon.word_of_form[documents.ids]], [len(lexicon.words)], documents.offsets)


def _manners(material: Material, documents: int) -> Doubles:
    """A row for each document: its cosine with the corpus's mean manner, and the surprise of what it lacks."""
    centre, frequencies = np.sum([(manner(own).column_sums(), own.row_counts()) for own in _word_counts(material)], 0)
    centre = (centre / np.linalg.norm(centre)).astype(np.float32)[:, None]
    expected = expectations(frequencies, documents)[:, None]

    def measured(counts: Csr) -> Floats:
        lacks = expected.sum() - counts.with_data(np.ones_like(counts.data)).dot(expected)
        return np.hstack([manner(counts).dot(centre), lacks])

    return np.concatenate([*map(measured, _word_counts(material))]).astype(np.float64)


def _odd_words(material: Material, places: Longs) -> list[list[str]]:
    """The words that each document uses most beyond their rate in the others: tf · ln(its rate / theirs)."""
    lexicon, wanted = material.tokens.lexicon, np.sort(places)
    uses, pieces, start = np.zeros(len(lexicon.words)), [], 0
    for counts in _word_counts(material):
        uses += counts.column_sums()
        pieces.append(counts.take(wanted[(wanted >= start) & (wanted < start + len(counts))] - start))
        start += len(counts)
    own = top_to_bottom(pieces).take(np.searchsorted(wanted, places))
    rows = owners(own.indptr)
    lengths = np.bincount(rows, own.data)[rows]
    elsewhere = (uses[own.indices] - own.data + 0.5) / (uses.sum() - lengths + 1)
    # Numbers and marks come last, for a document that has little else.
    worth = np.where(readable(lexicon.words, english=False), 1, 1e-3)[own.indices]
    entries, offsets = best_entries(own.indptr, worth * own.data * np.log(own.data / lengths / elsewhere), _ODD_TERMS)
    words = [lexicon.words[word] for word in own.indices[entries].tolist()]
    return [words[first:end] for first, end in pairwise(offsets.tolist())]
