"""Words for people to read where tokens are single characters, as in Chinese, Japanese and Thai."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import repeat

import numpy as np

from tmcli.features.types.phrases import Phrases
from tmcli.piles import Piles
from tmcli.sparse import Csr, count_ids, side_by_side, top_to_bottom
from tmcli.stages.job import Job
from tmcli.stages.mining.material import frequencies_of, text_of
from tmcli.stages.term_counts import TermCounts
from tmcli.tagging.tokenizing import Habits, cut_texts
from tmcli.text.characters import UNSPACED, first_roles

_LONGEST = 4
_LEAST_SHARE = 0.3
# Hiragana writes particles and endings, and a run of katakana is one word.
KANA, _KATAKANA = re.compile("[\u3041-\u30ff]"), re.compile("[\u30a1-\u30fa][\u30a1-\u30fa\u30fc]+")


def with_compounds(job: Job, terms: TermCounts, min_df: int) -> TermCounts:
    """With a column for each run of characters that keep together. These are then read in place of the characters."""
    frequencies, is_word = frequencies_of(terms), first_roles(terms.words) != UNSPACED
    if terms.tokens.analyzer.pattern or frequencies[~is_word].sum() <= _LEAST_SHARE * frequencies.sum():
        return terms
    phrases = Phrases.find(_LONGEST, text_of(terms.selection.corpus, terms.tokens, terms.rows, 2, job))[0].names()
    loans = {word for texts in _texts(terms) for text in texts for word in _KATAKANA.findall(text)}
    words = sorted({*loans, *(name for name in phrases if " " not in name and not KANA.search(name))})
    habits, columns = Habits(compounds=tuple(words)), {word: column for column, word in enumerate(words)}

    def counted(texts: Sequence[str]) -> Csr:
        cut = cut_texts(texts, habits)
        ids = np.fromiter(map(columns.get, cut.forms, repeat(-1)), np.int32, len(cut.forms))
        return count_ids([ids], [len(words)], cut.documents)

    counts = top_to_bottom([*map(counted, _texts(terms))]) if words else None
    if counts is None or not len(kept := np.flatnonzero(counts.row_counts() >= min_df)):
        return terms
    whole, added = side_by_side([terms.counts.whole(), counts.keep_columns(kept)]), np.ones(len(kept), bool)
    return replace(
        terms,
        counts=Piles.deal([([whole], np.arange(len(whole)))], len(whole.data), job.out.scratch()),
        words=[*terms.words, *(words[column] for column in kept.tolist())],
        is_readable=np.append(terms.is_readable & is_word, added),
        is_subject=np.append(terms.is_subject & is_word, added),
    )


def _texts(terms: TermCounts) -> Iterator[Sequence[str]]:
    corpus = terms.selection.corpus
    for shard, local in corpus.locate(terms.rows):
        yield terms.tokens.analyzer.stripped(corpus.values_at("text", local + corpus.starts[shard]))
