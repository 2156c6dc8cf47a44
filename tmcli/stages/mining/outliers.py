"""`tmcli mine outliers`: the documents least like the others, and the words that make them so."""

from collections.abc import Iterator
from itertools import pairwise

import numpy as np

from tmcli import feedback
from tmcli.arrays import Array, Doubles, Longs, owners
from tmcli.clustering.points import sample_of
from tmcli.clustering.readable import readable
from tmcli.errors import InputError
from tmcli.mining import oddness
from tmcli.mining.ranking import best_entries, best_first
from tmcli.phrasing import counted
from tmcli.project.manifest import Json
from tmcli.sparse import Csr, count_ids, top_to_bottom
from tmcli.stages.mining.material import Material, frequencies_of, quotation
from tmcli.stages.mining.settings import TOP
from tmcli.text.tokens import Sequences

_FEWEST = 5
# Neighbours are sought among this many documents, which keeps the time linear.
_REFERENCES = 4000
# Where the median document has up to this many tokens, its few terms say too little, and its wording counts too.
_SHORT = 50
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
    counts, references = terms.counts.whole(), sample_of(distinct, _REFERENCES, seed)
    around = oddness.Neighbourhood(references, counts.take(references), frequencies_of(terms), len(counts))
    distances = around.distances(counts, terms.originals, material.pipeline.workers)
    centre, frequencies, uses = np.zeros((3, len(material.tokens.lexicon.words)))
    for shard in (_counts(material, words) for words, _ in _words(material)):
        centre += oddness.manner(shard).column_sums()
        frequencies += shard.row_counts()
        uses += shard.column_sums()
    subject, lengths, wording = oddness.standardized(distances[scored]), lengths[scored], np.zeros(len(scored))
    to_centre, lacks = _manners(material, centre, frequencies, len(scored))[:, scored]
    manner = oddness.manner_scores(to_centre, lacks, lengths)
    if np.median(lengths) <= _SHORT:
        by_words, rarities = _wordings(material, references, terms.originals, frequencies, len(scored))[:, scored]
        wording = oddness.wording_scores(by_words, rarities, lengths)
    parts = {"score": subject + manner + wording, "subject": subject, "manner": manner, "wording": wording}
    places = scored[order := best_first(parts["score"], top)]
    documents = material.corpus.ids_and_texts(material.rows[places])
    scores = np.column_stack([*parts.values()])[order].tolist()
    return [
        {"id": id_, **dict(zip(parts, own, strict=True)), "terms": words, "example": quotation(text)}
        for (id_, text), own, words in zip(documents, scores, _odd_words(material, places, uses), strict=True)
    ]


def _words(material: Material, places: Longs | None = None) -> Iterator[tuple[Sequences, Longs]]:
    """As `Material.forms`, but as words, stop words and punctuation among them."""
    for forms, own in material.forms(places):
        yield Sequences(material.tokens.lexicon.word_of_form[forms.ids], forms.offsets), own


def _counts(material: Material, words: Sequences) -> Csr:
    return count_ids([words.ids], [len(material.tokens.lexicon.words)], words.offsets)


def _counts_at(material: Material, places: Longs) -> Csr:
    return top_to_bottom([_counts(material, words) for words, _ in _words(material, places)])


def _manners(material: Material, centre: Array, frequencies: Array, documents: int) -> Doubles:
    """Two rows: each document's cosine with the corpus's mean manner, and the surprise of what it lacks."""
    centre = (centre / np.linalg.norm(centre)).astype(np.float32)[:, None]
    expected = oddness.expectations(frequencies, documents)[:, None]

    def measured(piece: tuple[Sequences, Longs]) -> Array:
        counts = _counts(material, piece[0])
        lacks = expected.sum() - counts.with_data(np.ones_like(counts.data)).dot(expected)
        return np.hstack([oddness.manner(counts).dot(centre), lacks])

    return np.concatenate(material.pipeline.workers.each(measured, _words(material)), dtype=float).T


def _wordings(material: Material, references: Longs, originals: Longs, frequencies: Array, documents: int) -> Doubles:
    """Two rows: each document's distance from its neighbours by all its tokens, and the rarity of their pairs."""
    around = oddness.Neighbourhood(references, _counts_at(material, references), frequencies, documents)
    pairs = top_to_bottom([oddness.pair_counts(words) for words, _ in _words(material, references)]).row_counts()
    is_counted, pieces = np.isin(originals, references), []
    for words, places in _words(material):
        distances = around.distances(_counts(material, words), originals[places], material.pipeline.workers)
        pieces.append(np.array([distances, oddness.rarity(oddness.pair_counts(words), pairs, is_counted[places])]))
    return np.hstack(pieces)


def _odd_words(material: Material, places: Longs, uses: Array) -> list[list[str]]:
    """The words that each document uses most beyond their rate in the others: tf · ln(its rate / theirs)."""
    lexicon, wanted = material.tokens.lexicon, np.sort(places)
    own = _counts_at(material, wanted).take(np.searchsorted(wanted, places))
    rows = owners(own.indptr)
    lengths = np.bincount(rows, own.data)[rows]
    elsewhere = (uses[own.indices] - own.data + 0.5) / (uses.sum() - lengths + 1)
    # Numbers and marks come last, for a document that has little else.
    used, numbers = np.unique(own.indices, return_inverse=True)
    worth = np.where(readable([lexicon.words[word] for word in used.tolist()], english=False), 1, 1e-3)[numbers]
    entries, offsets = best_entries(own.indptr, worth * own.data * np.log(own.data / lengths / elsewhere), _ODD_TERMS)
    words = [lexicon.words[word] for word in own.indices[entries].tolist()]
    return [words[first:end] for first, end in pairwise(offsets.tolist())]
