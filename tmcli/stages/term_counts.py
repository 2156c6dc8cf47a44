"""What clusters and topics start from: some documents as counts of their stemmed terms, without stop words."""

from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np

from tmcli.arrays import Array, Bools, Ints, Longs
from tmcli.clustering.points import sample_of
from tmcli.errors import InputError
from tmcli.features.blocks import Wording
from tmcli.features.types.words import Words
from tmcli.features.vocabulary import Vocabulary
from tmcli.phrasing import counted
from tmcli.piles import Piles
from tmcli.sparse import Csr, count_ids, occurrences
from tmcli.stages.filtering import rows_where
from tmcli.stages.job import Job
from tmcli.stages.stored.corpus import Corpus
from tmcli.stages.stored.tokens import StoredTokens
from tmcli.text.tokens import Sequences

MOST_TERMS = 100_000
# A term in one document links it to no other, but a corpus this small has few other terms to be described by.
_TINY = 50


@dataclass(frozen=True)
class TermCounts:
    corpus: Corpus
    tokens: StoredTokens
    # The documents that `--where` selected, and those among them that hold a term, which are the rows of `counts`.
    selected: Longs
    rows: Longs
    counts: Piles
    vocabulary: Vocabulary
    # For each form of the lexicon its column or -1, and for each column the form that is written most often.
    column_of_form: Ints
    commonest_forms: Ints

    @cached_property
    def words(self) -> list[str]:
        """What people are shown for each column."""
        forms = self.tokens.lexicon.forms
        return [forms[form] for form in self.commonest_forms.tolist()]

    def sampled_forms(self, most_tokens: int) -> tuple[Longs, Sequences]:
        """Some of the rows of `counts`, and those documents as forms of the lexicon."""
        lengths = np.concatenate([self.tokens.lengths(shard) for shard in self.corpus.shards])[self.rows]
        places = sample_of(np.arange(len(self.rows)), max(int(most_tokens / lengths.mean()), 200), 0)
        pieces = [self.tokens.tokens(shard).take(local) for shard, local in self.corpus.locate(self.rows[places])]
        forms = np.concatenate([piece.forms[piece.sequences.ids] for piece in pieces])
        return places, Sequences(forms, np.concatenate([[0], np.cumsum(lengths[places], dtype=np.int64)]))


def count_terms(job: Job, where: tuple[str, ...], min_df: int | None = None, *, needed: bool = True) -> TermCounts:
    """Unless terms are `needed`, documents that hold none are rows too."""
    corpus, tokens = Corpus(job.inputs["corpus"]), StoredTokens(job.inputs["tokens"])
    selected = rows_where(corpus, where)
    if not len(selected):
        raise InputError(f"none of the {counted(len(corpus), 'document')} meets --where {' and '.join(where)}")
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
    commonest, by_use = np.zeros(len(kept) + 1, np.int32), np.argsort(written, kind="stable")
    commonest[column_of_form[by_use]] = by_use
    rows = selected[np.concatenate(is_row)]
    return TermCounts(corpus, tokens, selected, rows, counts, vocabulary, column_of_form, commonest[:-1])


def _kept_terms(frequencies: Longs, names: list[str], min_df: int) -> Longs:
    """From the commonest down, which keeps the rows of weights that are read most often close together."""
    kept = np.array(sorted(np.flatnonzero(frequencies >= min_df).tolist(), key=names.__getitem__), np.int64)
    return kept[np.argsort(-frequencies[kept], kind="stable")][:MOST_TERMS]
