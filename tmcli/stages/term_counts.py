"""What clusters and topics start from: some documents as counts of their stemmed terms, without stop words."""

from functools import cached_property, partial
from itertools import compress, islice

import numpy as np

from tmcli.arrays import Array, Bools, Ints, Longs, offsets_of
from tmcli.clustering.phrases import Phrases
from tmcli.clustering.points import sample_of
from tmcli.clustering.readable import readable
from tmcli.errors import InputError
from tmcli.features.blocks import Wording
from tmcli.features.types.words import Words
from tmcli.features.vocabulary import Vocabulary
from tmcli.features.weighting import Weighting
from tmcli.frozen import frozen
from tmcli.phrasing import counted
from tmcli.piles import Piles
from tmcli.sparse import Csr, count_ids, occurrences
from tmcli.stages.filtering import rows_where
from tmcli.stages.job import Job
from tmcli.stages.stored.corpus import Corpus
from tmcli.stages.stored.tokens import StoredTokens
from tmcli.text.tokens import Sequences

MOST_TERMS = 100_000
TERM_WEIGHTING = Weighting("bm25", idf=0.75)
# A term in one document links it to no other, but a corpus this small has few other terms to be described by.
_TINY = 50
_UBIQUITOUS = 0.6
# Phrases are looked for in a sample of about this many tokens.
_PHRASE_TOKENS = 1_500_000
_QUOTED_CHARACTERS = 300


@frozen
class Selection:
    """The documents that meet `--where`."""

    corpus: Corpus
    rows: Longs

    @classmethod
    def of(cls, corpus: Corpus, where: tuple[str, ...]) -> "Selection":
        if not len(rows := rows_where(corpus, where)):
            raise InputError(f"none of the {counted(len(corpus), 'document')} meets --where {' and '.join(where)}")
        return cls(corpus, rows)


@frozen
class TermCounts:
    selection: Selection
    tokens: StoredTokens
    # The selected documents that are not empty, which are the rows of `counts`.
    rows: Longs
    counts: Piles
    vocabulary: Vocabulary
    # For each form of the lexicon, its column or -1.
    column_of_form: Ints
    # What people are shown for each column: the form that is written most often.
    words: list[str]
    is_readable: Bools
    # Readable, and not in most documents, as the words of a form or a header are.
    is_subject: Bools

    @cached_property
    def originals(self) -> Longs:
        """For each row, the first that has the same text."""
        fingerprints = self.selection.corpus.arrays["fingerprints"][self.rows]
        _, firsts, inverse = np.unique(fingerprints, return_index=True, return_inverse=True)
        return firsts[inverse]

    @property
    def is_original(self) -> Bools:
        return np.equal(self.originals, np.arange(len(self.rows)))

    @cached_property
    def phrases(self) -> Phrases:
        corpus, tokens = self.selection.corpus, self.tokens
        lengths = np.concatenate([tokens.lengths(shard) for shard in corpus.shards])[self.rows]
        places = sample_of(np.arange(len(self.rows)), max(int(_PHRASE_TOKENS / max(lengths.mean(), 1)), 200), 0)
        pieces = (tokens.tokens(shard).take(local) for shard, local in corpus.locate(self.rows[places]))
        forms = np.concatenate([piece.forms[piece.sequences.ids] for piece in pieces])
        column_of_form = np.where(np.append(self.is_subject, False)[self.column_of_form], self.column_of_form, -1)
        documents = Sequences(forms, offsets_of(lengths[places]))
        return Phrases.find(places, documents, column_of_form, tokens.lexicon.forms)

    def for_all_selected(self, values: Array, blank: float) -> Array:
        """Values of the rows, with `blank` for the empty documents among them."""
        whole = np.full((len(self.selection.rows), *values.shape[1:]), blank, values.dtype)
        whole[np.searchsorted(self.selection.rows, self.rows)] = values
        return whole

    def accounts(self) -> dict[str, int]:
        selected, corpus = len(self.selection.rows), self.selection.corpus
        return {"documents": selected, "filtered_out": len(corpus) - selected, "empty": selected - len(self.rows)}

    def quoted(self, groups: list[Longs]) -> list[list[dict[str, str]]]:
        """The id and the opening of each of some rows."""
        found = self.selection.corpus.ids_and_texts(self.rows[np.concatenate(groups)])
        quotes = ({"id": id_, "text": opening(text)} for id_, text in found)
        return [list(islice(quotes, len(group))) for group in groups]


def opening(text: str) -> str:
    return " ".join(text[: 8 * _QUOTED_CHARACTERS].split())[:_QUOTED_CHARACTERS]


def count_terms(
    job: Job, selection: Selection, min_df: int | None = None, *, rows: Longs | None = None, topical: bool = False
) -> TermCounts:
    """Without `rows`, those are the selected documents that hold a term. `topical` keeps only subject terms."""
    corpus, tokens = selection.corpus, StoredTokens(job.inputs["tokens"])
    selected, needed = selection.rows if rows is None else rows, rows is None
    wording = Wording(tokens.analyzer.for_topics(), tokens.lexicon)
    terms = wording.analyzer.terms(wording.lexicon)
    places = list(corpus.locate(selected))

    def counted_in(of_form: Ints, width: int, place: tuple[int, Longs]) -> tuple[Csr, Ints, Ints]:
        shard = tokens.tokens(place[0]).take(place[1])
        ids = shard.sequences.ids
        matrix = count_ids([of_form[shard.forms][ids]], [width], shard.sequences.offsets)
        return matrix, shard.forms, occurrences(ids, len(shard.forms))

    frequencies, written = np.zeros(len(terms.names), np.int64), np.zeros(len(terms.of_form), np.int64)
    first_pass = partial(counted_in, terms.of_form, len(terms.names))
    for matrix, forms, times in job.workers.map(first_pass, places, "Counting terms"):
        frequencies += matrix.row_counts()
        written[forms] += times
    min_df = min_df or (1 if len(selected) < _TINY else 2)
    kept = _kept_terms(frequencies, terms.names, min_df)
    commonest, by_use = np.zeros(len(terms.names) + 1, np.int32), np.argsort(written, kind="stable")
    commonest[terms.of_form[by_use]] = by_use
    words = [*map(tokens.lexicon.forms.__getitem__, commonest[kept].tolist())]
    is_readable = readable(words, english=tokens.analyzer.language == "en" and tokens.analyzer.stop_words is None)
    is_subject = is_readable & (frequencies[kept] <= max(_UBIQUITOUS * len(selected), _TINY))
    if topical and is_subject.any():
        kept, words = kept[is_subject], [*compress(words, is_subject)]
        is_readable = is_subject = is_subject[is_subject]
    if needed and not len(kept):
        raise InputError(
            f"no term is left in {counted(len(selected), 'document')}: stop words aside there are"
            f" {np.count_nonzero(frequencies):,}, and none is in {counted(min_df, 'document')}; lower --min-df, or"
            " change --stop-words in `tmcli preprocess`"
        )
    column_of_term = np.full(len(terms.names) + 1, -1, np.int32)
    column_of_term[kept] = np.arange(len(kept))
    column_of_form = column_of_term[terms.of_form]
    is_row: list[Bools] = []

    def piece(matrix: Csr) -> tuple[list[Csr], Array]:
        is_row.append(np.diff(matrix.indptr) >= needed)
        return [matrix], np.flatnonzero(is_row[-1])

    second_pass = job.workers.map(partial(counted_in, column_of_form, len(kept)), places)
    counts = Piles.deal((piece(found[0]) for found in second_pass), int(frequencies[kept].sum()), job.out.scratch())
    block = Words([terms.names[term] for term in kept.tolist()], [np.arange(len(kept), dtype=np.int32)[:, None]])
    vocabulary = Vocabulary(wording.analyzer, {"words:1": block})
    rows = selected[np.concatenate(is_row)]
    return TermCounts(selection, tokens, rows, counts, vocabulary, column_of_form, words, is_readable, is_subject)


def _kept_terms(frequencies: Longs, names: list[str], min_df: int) -> Longs:
    """From the commonest down, which keeps the rows of weights that are read most often close together."""
    kept = np.array(sorted(np.flatnonzero(frequencies >= min_df).tolist(), key=names.__getitem__), np.int64)
    return kept[np.argsort(-frequencies[kept], kind="stable")][:MOST_TERMS]
