"""Boolean queries in the terms of an index: the conditions that decide a match, and the words that rank it."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import pairwise

import numpy as np

from tmcli.arrays import Longs
from tmcli.retrieval.index import Index
from tmcli.retrieval.matching import ALL, ANY, NEAR, NOT, PHRASE, STEP, Condition, Conditions
from tmcli.retrieval.queries import Bags
from tmcli.retrieval.segment import Segment
from tmcli.retrieval.syntax import All, Near, Node, Not, Phrase, Word, parse, syntax_error

# The terms that may stand at one position.
Step = tuple[int, ...]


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
        self._index, trees = index, [parse(text) for text in texts]
        found = [(query, *entry) for query, tree in enumerate(trees) for entry in _phrases(tree)]
        self._steps = self._resolved(list({word: None for _, phrase, _ in found for word in phrase.words}))
        for query, phrase, _ in found:
            if not self._steps_of(phrase):
                raise syntax_error(
                    texts[query], phrase.position, "there is no word here, and punctuation is not indexed"
                )
        self._wanted: list[list[Word]] = [[] for _ in texts]
        for query, phrase, is_wanted in found:
            self._wanted[query] += phrase.words * is_wanted
        steps = {step: None for steps in self._steps.values() for step in steps}
        self._numbers: dict[Condition, int] = {(STEP, step, 0): number for number, step in enumerate(steps)}
        self._roots = [*map(self._numbered, trees)]
        self._conditions = Conditions.of(self._numbers)

    def _resolved(self, words: list[Word]) -> dict[Word, list[Step]]:
        """For each word, a step for each position that it fills."""
        vocabulary = self._index.vocabulary
        tokens, lexicon = vocabulary.analyzer.tokenize([word.text for word in words])
        term_of_word = vocabulary.terms_of(lexicon)[0].tolist()
        parts_in_turn = lexicon.word_of_form[tokens.sequences.ids].tolist()
        steps: dict[Word, list[Step]] = {}
        for word, (start, end) in zip(words, pairwise(tokens.sequences.offsets.tolist()), strict=True):
            parts = [part for part in parts_in_turn[start:end] if term_of_word[part] >= 0]
            steps[word] = [(term_of_word[part],) for part in parts]
            if word.is_prefix and parts:
                steps[word][-1] = tuple(vocabulary.beginning_with(lexicon.words[parts[-1]]).tolist())
        return steps

    def _steps_of(self, phrase: Phrase) -> list[Step]:
        return [step for word in phrase.words for step in self._steps[word]]

    def wanted_texts(self) -> list[str]:
        """Each query without its operators and its negated words."""
        return [" ".join(word.text for word in words) for words in self._wanted]

    def bags(self, plain: Bags) -> Bags:
        """What ranks the matches: `plain`, which is of the wanted texts, and the terms that prefixes stand for."""
        entries = [plain.entries()]
        for query, words in enumerate(self._wanted):
            for terms in (
                np.array(self._steps[word][-1], np.int32) for word in words if word.is_prefix and self._steps[word]
            ):
                # Rare completions are mostly typos, which should not outrank the word that was meant.
                spread = self._index.frequencies(terms)[0]
                entries.append((np.full(len(terms), query), terms, np.sqrt(spread / spread.max(initial=1))))
        return plain if len(entries) == 1 else replace(Bags.summed(len(plain), *entries), holds_counts=False)

    def whole_words(self) -> list[str]:
        return [" ".join(word.text for word in words if not word.is_prefix) for words in self._wanted]

    def matches(self, segment: Segment) -> Longs:
        """A row of bits for each query."""
        return self._conditions.matches(segment, self._roots)

    def _numbered(self, node: Node) -> int:
        match node:
            case Phrase():
                steps = self._numbered_steps(node)
                return steps[0] if len(steps) == 1 else self._number(PHRASE, steps)
            case Near(left, right, distance):
                sides = (
                    [self._number(PHRASE, self._numbered_steps(phrase)) for phrase, _ in _phrases(side)]
                    for side in (left, right)
                )
                return self._number(NEAR, (self._number(ANY, side) for side in sides), distance)
            case Not(part):
                return self._number(NOT, [self._numbered(part)])
        return self._number(ALL if isinstance(node, All) else ANY, map(self._numbered, node.parts))

    def _numbered_steps(self, phrase: Phrase) -> list[int]:
        return [self._numbers[STEP, step, 0] for step in self._steps_of(phrase)]

    def _number(self, kind: int, parts: Iterable[int], distance: int = 0) -> int:
        """Queries share the conditions that they have in common."""
        condition = kind, tuple(parts), distance
        return self._numbers.setdefault(condition, len(self._numbers))
