"""From a few pairs of names to the wordings between them, from those to more pairs, and so on.

After Brin's DIPRE (1998) and Agichtein and Gravano's Snowball (2000).
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cache
from itertools import pairwise
from math import prod
from typing import NamedTuple

from tmcli.tagging.names import COMPANY, NAME, name_key
from tmcli.tagging.passages import Passages
from tmcli.tagging.schemes import Span

Key = tuple[str, ...]
Pair = tuple[Key, Key]
# Whether the pair's first name comes first, and the stems that lead up to the later name.
Pattern = tuple[bool, tuple[str, ...]]

_MOST_BETWEEN = 14
_PROMOTED_EACH_ROUND, _LEAST_PROMOTED = 25, 0.5
# Every pattern starts with this many imagined misses, so that a single hit does not make it sure.
_DOUBT = 1.0
# A known name with an unknown partner is only part of a miss, since the pair may yet be true.
_STRANGER = 0.3


class Mention(NamedTuple):
    """Two neighbouring names of a sentence, in the order written."""

    keys: Pair
    names: tuple[str, str]
    types: tuple[str, str]
    # From the widest to the most particular; each as stems, and as words.
    wordings: tuple[tuple[tuple[str, ...], str], ...]
    document: int
    sentence: str


def mentions_in(
    passages: Passages,
    spans: Sequence[Span],
    rows: Sequence[int],
    stem: Callable[[str], str],
    stop_words: frozenset[str],
) -> Iterator[Mention]:
    """`rows` number the documents. A short name stands for the fuller one that its document began with."""
    forms, starts, edges = passages.forms, [start for start, _, _ in spans], passages.sentences.tolist()
    lefts, rights = passages.bounds.T.tolist()

    @cache
    def wordings_of(between: tuple[str, ...]) -> tuple[tuple[tuple[str, ...], str], ...]:
        words = _without_asides([*map(str.lower, between)])
        return tuple((tuple(map(stem, tail)), shown) for tail, shown in _tails(words, stop_words)) if words else ()

    sentences, documents = passages.sentence_of(starts).tolist(), passages.document_of(starts).tolist()
    is_typed = any(kind not in (NAME, COMPANY) for _, _, kind in spans)
    keys, fuller = list[Key](), dict[tuple[str, Key], Key]()
    for number, (start, end, kind) in enumerate(spans):
        if number and documents[number] != documents[number - 1]:
            fuller = {}
        # The place Boston is not short for the company Boston Tools.
        key, family = name_key(forms[start:end]), NAME if kind == COMPANY and not is_typed else kind
        keys.append(fuller.get((family, key), key))
        for size in range(1, len(key) + 1):
            fuller.setdefault((family, key[:size]), keys[-1])
    for left, right in pairwise(range(len(spans))):
        (first, gap, first_type), (second, end, second_type) = spans[left], spans[right]
        is_pair = keys[left] and keys[right] and keys[left] != keys[right]
        if sentences[left] != sentences[right] or second - gap > _MOST_BETWEEN or not is_pair:
            continue
        # In `bought Acme's plant` and `bought Dallas-based Acme`, the name only describes something else.
        opening, closing = edges[sentences[left]], edges[sentences[left] + 1]
        if end < closing and forms[end] in "'’-" and lefts[end] == rights[end - 1]:
            continue
        if wordings := wordings_of(tuple(forms[gap:second])):
            text = passages.texts[documents[left]]
            names = [" ".join(text[lefts[a] : rights[b - 1]].split()) for a, b in ((first, gap), (second, end))]
            sentence = text[lefts[opening] : rights[closing - 1]]
            types = first_type, second_type
            yield Mention(
                (keys[left], keys[right]), (names[0], names[1]), types, wordings, rows[documents[left]], sentence
            )


def _without_asides(words: list[str]) -> list[str]:
    kept: list[str] = []
    depth = 0
    for word in words:
        if word in ("(", "<", "["):
            depth += 1
        elif word in (")", ">", "]"):
            depth = max(depth - 1, 0)
        elif not depth:
            kept.append("0" if word[0].isdigit() else word)
    return kept


def _tails(words: list[str], stop_words: frozenset[str]) -> Iterator[tuple[list[str], str]]:
    """The words from the last telling one on, and from the one before it; or all of them, if none is telling."""
    telling = [at for at, word in enumerate(words) if word[0].isalpha() and "." not in word and word not in stop_words]
    for start in telling[:-3:-1]:
        yield words[start:], " ".join(["…", *words[start:]])
    if not telling:
        yield ["", *words], " ".join(words)


@dataclass
class Findings:
    # By pair: its confidence, the round in which it was first matched, and its mentions, the most telling first.
    confidences: dict[Pair, float] = field(default_factory=dict)
    rounds: dict[Pair, int] = field(default_factory=dict)
    evidence: dict[Pair, list[tuple[Pattern, Mention]]] = field(default_factory=dict)
    reliabilities: dict[Pattern, float] = field(default_factory=dict)


class Bootstrap:
    def __init__(self, mentions: Iterable[Mention]) -> None:
        self.matches: dict[Pattern, dict[Pair, list[Mention]]] = defaultdict(lambda: defaultdict(list))
        self.patterns_of: dict[Pair, set[Pattern]] = defaultdict(set)
        self._shown: dict[tuple[str, ...], str] = {}
        votes: dict[Key, Counter[str]] = defaultdict(Counter)
        for mention in mentions:
            for key, kind in zip(mention.keys, mention.types, strict=True):
                votes[key][kind] += 8 if kind == COMPANY else 1  # A legal form is mostly left out.
            for stems, shown in mention.wordings:
                self._shown.setdefault(stems, shown)
                for is_forward, pair in (True, mention.keys), (False, mention.keys[::-1]):
                    self.matches[is_forward, stems][pair].append(mention)
                    self.patterns_of[pair].add((is_forward, stems))
        self._kinds = {key: max(own, key=own.__getitem__) for key, own in votes.items()}

    def spelled(self, pattern: Pattern) -> str:
        left, right = ("FIRST", "SECOND")[:: 1 if pattern[0] else -1]
        return f"{left} {self._shown[pattern[1]]} {right}"

    def pairs_like(self, seed: Pair) -> list[Pair]:
        """The pairs of the text whose names are the seed's or, failing that, start as they do."""
        if seed in self.patterns_of:
            return [seed]
        return [own for own in self.patterns_of if all(a[: len(b)] == b for a, b in zip(own, seed, strict=True))]

    def run(self, seeds: Sequence[Pair], rounds: int) -> Findings:
        found, known = Findings(), dict.fromkeys(seeds, 1.0)
        types = {self._types(pair) for pair in seeds}
        for number in range(1, rounds + 1):
            found.reliabilities = self._reliabilities(known, found)
            evidence: dict[Pair, list[tuple[Pattern, Mention]]] = defaultdict(list)
            for pattern in sorted(found.reliabilities, key=lambda own: (-found.reliabilities[own], own)):
                for pair, mentions in self.matches[pattern].items():
                    evidence[pair] += [(pattern, own) for own in mentions if self._types(pair) in types]
            found.evidence = {pair: own for pair, own in evidence.items() if own}
            beliefs = {pair: _belief(own, found.reliabilities) for pair, own in found.evidence.items()}
            # Evidence for the opposite order counts against a pair.
            found.confidences = {pair: own * (1 - beliefs.get(pair[::-1], 0.0)) for pair, own in beliefs.items()}
            found.confidences |= dict.fromkeys(seeds, 1.0)
            ranked = sorted(
                (own for own in beliefs if own not in known), key=lambda own: (-found.confidences[own], own)
            )
            for pair in ranked:
                found.rounds.setdefault(pair, number)
            bar = _LEAST_PROMOTED * max((found.confidences[own] for own in ranked), default=0)
            promoted = [own for own in ranked[: _PROMOTED_EACH_ROUND * number] if found.confidences[own] >= bar]
            if not promoted:
                break
            known = {pair: found.confidences.get(pair, 0.0) for pair in (*known, *promoted)}
        found.rounds |= dict.fromkeys(seeds, 0)
        return found

    def _types(self, pair: Pair) -> tuple[str, str]:
        return self._kinds[pair[0]], self._kinds[pair[1]]

    def _reliabilities(self, known: dict[Pair, float], last: Findings) -> dict[Pattern, float]:
        """Of a pattern's pairs that have a known name, the share that are known. No pattern vouches for itself."""
        names, found = {name for pair in known for name in pair}, {}
        for pattern in {own for pair in known for own in self.patterns_of[pair]}:
            hits, misses = [0.0], _DOUBT
            for pair in self.matches[pattern]:
                if pair in known:
                    others = [own for own in last.evidence.get(pair, ()) if _family(own[0]) != _family(pattern)]
                    hits.append(1.0 if known[pair] == 1 else _belief(others, last.reliabilities))
                elif pair[::-1] in known:
                    misses += 2 * known[pair[::-1]]
                elif not names.isdisjoint(pair):
                    misses += _STRANGER
            if share := sum(hits) / (sum(hits) + misses):
                found[pattern] = share
        return found


def _family(pattern: Pattern) -> tuple[bool, tuple[str, ...]]:
    """Patterns that end alike are no independent evidence."""
    return pattern[0], pattern[1][-1:]


def _belief(evidence: Sequence[tuple[Pattern, Mention]], reliabilities: dict[Pattern, float]) -> float:
    """The chance that not all of it misleads. `evidence` has the most reliable first; repeats count less and less."""
    seen: set[str] = set()
    repeats: dict[Pattern, int] = defaultdict(int)
    doubts = []
    for pattern, mention in evidence:
        if mention.sentence not in seen:
            seen.add(mention.sentence)
            doubts.append(1 - reliabilities[pattern] / 3 ** min(repeats[_family(pattern)], 20))
            repeats[_family(pattern)] += 1
    return 1 - prod(doubts)
