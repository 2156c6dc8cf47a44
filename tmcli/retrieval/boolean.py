"""Finds the documents that satisfy Boolean queries: by postings first, and by positions where those cannot tell."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import reduce

import numpy as np

from tmcli.arrays import Array, Bools, Longs
from tmcli.retrieval.index import Index
from tmcli.retrieval.queries import Bags
from tmcli.retrieval.segment import Segment
from tmcli.retrieval.syntax import All, AnyOf, Near, Node, Not, Phrase, Word, parse, syntax_error
from tmcli.text.tokens import Sequences


def _phrases(node: Node, is_wanted: bool = True) -> Iterator[tuple[Phrase, bool]]:
    """Each phrase, and whether it counts for a document rather than against it."""
    if isinstance(node, Phrase):
        yield node, is_wanted
    elif isinstance(node, Not):
        yield from _phrases(node.part, not is_wanted)
    else:
        for part in (node.left, node.right) if isinstance(node, Near) else node.parts:
            yield from _phrases(part, is_wanted)


class BooleanQueries:
    def __init__(self, index: Index, texts: Sequence[str]) -> None:
        self._index, self._trees = index, [parse(text) for text in texts]
        found = [(query, *entry) for query, tree in enumerate(self._trees) for entry in _phrases(tree)]
        self._steps = self._resolved(list({word: None for _, phrase, _ in found for word in phrase.words}))
        for query, phrase, _ in found:
            if not self._steps_of(phrase):
                raise syntax_error(
                    texts[query], phrase.position, "there is no word here, and punctuation is not indexed"
                )
        self._wanted: list[list[Word]] = [[] for _ in texts]
        for query, phrase, is_wanted in found:
            self._wanted[query] += phrase.words * is_wanted

    def _resolved(self, words: list[Word]) -> dict[Word, list[Array]]:
        """For each word and each position that it fills, the terms that may stand there."""
        vocabulary = self._index.vocabulary
        tokens, lexicon = vocabulary.analyzer.tokenize([word.text for word in words])
        term_of_word = vocabulary.terms_of(lexicon)[0]
        steps = {}
        for word, forms in zip(words, np.split(tokens.sequences.ids, tokens.sequences.offsets[1:-1]), strict=True):
            parts = [part for part in lexicon.word_of_form[forms].tolist() if term_of_word[part] >= 0]
            steps[word] = [term_of_word[[part]] for part in parts]
            if word.is_prefix and parts:
                steps[word][-1] = vocabulary.beginning_with(lexicon.words[parts[-1]])
        return steps

    def _steps_of(self, phrase: Phrase) -> list[Array]:
        return [step for word in phrase.words for step in self._steps[word]]

    def wanted_texts(self) -> list[str]:
        """Each query without its operators and its negated words."""
        return [" ".join(word.text for word in words) for words in self._wanted]

    def bags(self, plain: Bags) -> Bags:
        """What ranks the matches: `plain`, which is of the wanted texts, and the terms that prefixes stand for."""
        entries = [plain.entries()]
        for query, words in enumerate(self._wanted):
            for terms in (self._steps[word][-1] for word in words if word.is_prefix and self._steps[word]):
                # Rare completions are mostly typos, which should not outrank the word that was meant.
                spread = self._index.frequencies(terms)[0]
                entries.append((np.full(len(terms), query), terms, np.sqrt(spread / spread.max(initial=1))))
        return plain if len(entries) == 1 else replace(Bags.summed(len(plain), *entries), holds_counts=False)

    def whole_words(self) -> list[str]:
        return [" ".join(word.text for word in words if not word.is_prefix) for words in self._wanted]

    def matches(self, query: int, segment: Segment) -> Bools:
        return self._matches(self._trees[query], segment, np.ones(len(segment), bool))

    def _matches(self, node: Node, segment: Segment, among: Bools) -> Bools:
        match node:
            case Not(part):
                return among & ~self._matches(part, segment, among)
            case All(parts):
                return reduce(lambda left, part: self._matches(part, segment, left), parts, among)
            case AnyOf(parts):
                return reduce(np.logical_or, (self._matches(part, segment, among) for part in parts))
        possible = among & self._possible(node, segment)
        if not possible.any() or (isinstance(node, Phrase) and len(self._steps_of(node)) == 1):
            return possible
        documents = np.flatnonzero(possible)
        sequences = segment.sequences(documents)
        found = np.zeros(len(segment), bool)
        found[documents[self._rows(node, segment, sequences)]] = True
        return found

    def _possible(self, node: Node, segment: Segment) -> Bools:
        """The documents that hold the terms that a phrase or a nearness needs, wherever they stand."""
        if isinstance(node, Near):
            return self._possible(node.left, segment) & self._possible(node.right, segment)
        if isinstance(node, AnyOf):
            return reduce(np.logical_or, (self._possible(part, segment) for part in node.parts))
        assert isinstance(node, Phrase)
        return reduce(np.logical_and, map(segment.holds, self._steps_of(node)))

    def _rows(self, node: Phrase | Near, segment: Segment, sequences: Sequences) -> Longs:
        """The sequences in which it occurs."""
        if isinstance(node, Phrase):
            return self._stretches(node, segment, sequences)[0, :]
        sides = [self._stretches(side, segment, sequences) for side in (node.left, node.right)]
        found = []
        for (rows, _, ends), (_, starts, _) in (sides, sides[::-1]):
            starts = np.append(np.sort(starts), len(sequences.ids))
            following = starts[np.searchsorted(starts, ends)]
            found.append(rows[(following - ends < node.distance) & (following < sequences.offsets[rows + 1])])
        return np.concatenate(found)

    def _stretches(self, node: Node, segment: Segment, sequences: Sequences) -> Longs:
        """Three rows: each occurrence's sequence, start and end."""
        if isinstance(node, AnyOf):
            return np.hstack([self._stretches(part, segment, sequences) for part in node.parts])
        assert isinstance(node, Phrase)
        steps = [segment.slots(terms) for terms in self._steps_of(node)]
        starts = np.flatnonzero(np.isin(sequences.ids, steps[0]))
        rows = np.searchsorted(sequences.offsets, starts, "right") - 1
        found = np.stack([rows, starts, starts + len(steps)])
        found = found[:, found[2] <= sequences.offsets[rows + 1]]
        for shift, slots in enumerate(steps[1:], 1):
            found = found[:, np.isin(sequences.ids[found[1] + shift], slots)]
        return found
