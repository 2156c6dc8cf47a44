"""Finds a corpus's titles, and puts those that are not a part of its texts in front of their tokens."""

import numpy as np

from tmcli.arrays import Ints, Longs, offsets_of, select_runs
from tmcli.readers import names
from tmcli.readers.cells import as_texts
from tmcli.stages.stored.corpus import Corpus
from tmcli.stages.stored.tokens import StoredTokens
from tmcli.text.analyzer import Analyzer
from tmcli.text.interning import intern_strings, split_lines
from tmcli.text.spans import PackedTexts
from tmcli.text.tokens import Sequences, Tokens

_TITLE_COLUMNS = ("title", "headline", "subject")


def title_column(corpus: Corpus) -> str | None:
    """Of several text columns the first, if it is named like a heading; or else any column named like a title."""
    text = corpus.choices.text
    leading = names.matching(names.HEADING, text[:1]) if len(text) > 1 else []
    others = [column for column in corpus.facts["columns"] if (column,) != text]
    return next(iter([*leading, *names.matching(_TITLE_COLUMNS, others, nested=False)]), None)


def is_added(corpus: Corpus, column: str | None) -> bool:
    """Titles outside the text are searched with it, unless they are the labels."""
    return column is not None and column not in (*corpus.choices.text, *corpus.choices.label)


def _begins_with(text: str, title: str) -> bool:
    return text.startswith(title) and not text[len(title) : len(title) + 1].isalnum()


def title_lengths(analyzer: Analyzer, texts: list[str], titles: list[str], are_added: bool) -> Longs:
    """How many of each document's first tokens are its title."""
    if not are_added:
        pairs = zip(analyzer.stripped(texts), titles, strict=True)
        titles = [title * _begins_with(text, title) for text, title in pairs]
    return np.diff(analyzer.spans(PackedTexts.of(titles)).offsets)


class TitledTokens:
    """Like the stored tokens, with every document led by its title. Forms are numbered shard by shard, as there."""

    def __init__(self, corpus: Corpus, stored: StoredTokens, column: str | None, anchors: list[list[str]]) -> None:
        """`anchors` is empty, or has for each shard a text to put before each title."""
        analyzer, forms, sizes = stored.analyzer, list[str](), []
        self._stored, self._titles = stored, []
        for shard in corpus.shards:
            missing = [""] * len(stored.lengths(shard))
            if column:
                pairs = zip(analyzer.stripped(corpus.texts(shard)), as_texts(corpus.column(shard, column)), strict=True)
                missing = ["" if _begins_with(text, title) else title for text, title in pairs]
            if anchors:
                missing = [anchor + title for anchor, title in zip(anchors[shard], missing, strict=True)]
            titles, lines = analyzer.number(PackedTexts.of(missing))
            self._titles.append(titles)
            forms += [stored.lexicon.forms[form] for form in stored.forms(shard).tolist()] + split_lines(lines)
            sizes.append(len(forms))
        numbers, distinct = intern_strings(forms)
        self._forms, self.lexicon = np.split(numbers, sizes[:-1]), analyzer.lexicon(distinct)

    def forms(self, shard: int) -> Ints:
        return np.unique(self._forms[shard])

    def tokens(self, shard: int) -> Tokens:
        titles, bodies = self._titles[shard], self._stored.tokens(shard)
        ids = np.concatenate([titles.ids + np.int32(len(bodies.forms)), bodies.sequences.ids])
        offsets = offsets_of(np.concatenate([np.diff(titles.offsets), np.diff(bodies.sequences.offsets)]))
        positions, joined = select_runs(offsets, np.arange(2 * len(titles)).reshape(2, -1).T.ravel())
        return Tokens(Sequences(ids[positions], np.ascontiguousarray(joined[::2])), self._forms[shard])
