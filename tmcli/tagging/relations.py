"""Classifies the ordered pairs of a sentence's spans. A pair that is not annotated is an instance of no relation."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import Any

import numpy as np

from tmcli.arrays import Ints
from tmcli.frozen import frozen
from tmcli.tagging.attributes import normal
from tmcli.tagging.chain import Chain, Examples, fit_chain
from tmcli.tagging.passages import Marks, Passages, Relation
from tmcli.tagging.schemes import Span

# Spans with more others between them are not tried, which keeps the work linear.
MOST_BETWEEN = 8
_WORDS_BETWEEN, _SLOTS = 12, 48
_SETTINGS = {"epochs": 20, "learning_rate": 0.2, "dropout": 0.2, "margin": 0.0, "runs": 1}


@frozen
class Linker:
    """Logistic regression, as a chain whose every sentence is one pair. State 0 is no relation."""

    classes: list[str]
    # The types of the spans that any relation had, as `head\ttail`.
    signatures: list[str]
    names: list[str]
    chain: Chain

    @classmethod
    def fit(cls, passages: Passages, marks: Marks, seed: int) -> "tuple[Linker | None, dict[str, int]]":
        """With the numbers of instances, and of the relations that it cannot learn from."""
        spans, known = marks.spans or [], {(head, tail): kind for head, tail, kind in marks.relations}
        signatures = sorted({f"{spans[head][2]}\t{spans[tail][2]}" for head, tail in known})
        pairs = [*_pairs(passages, spans, set(signatures))]
        related = [known[pair] for pair in pairs if pair in known]
        counts = {"related": len(related), "unrelated": len(pairs) - len(related)}
        counts["out_of_reach"] = len(marks.relations) - len(related)
        if not related:
            return None, counts
        classes, described = sorted(set(related)), [*_described(passages, spans, pairs)]
        names = sorted({name for own in described for name in own})
        gold = np.array([classes.index(known[pair]) + 1 if pair in known else 0 for pair in pairs], np.int32)
        table, allowed = _table(described, _numbers(names)), np.ones((len(classes) + 3, len(classes) + 1), bool)
        chain, _ = fit_chain(Examples(table, len(names) + 1, gold, np.arange(len(pairs) + 1), allowed), _SETTINGS, seed)
        return cls(classes, signatures, names, chain), counts

    @cached_property
    def _numbers(self) -> dict[str, int]:
        return _numbers(self.names)

    def link(self, passages: Passages, spans: Sequence[Span]) -> tuple[list[Relation], list[float]]:
        """The relations in order, and their probabilities."""
        pairs = sorted(_pairs(passages, spans, set(self.signatures)))
        scores = self.chain.scores(_table([*_described(passages, spans, pairs)], self._numbers))
        path = self.chain.best(scores, each := np.arange(len(pairs) + 1))
        shares, found = self.chain.probabilities(scores, each, path)[0], np.flatnonzero(path).tolist()
        return [(*pairs[n], self.classes[path[n] - 1]) for n in found], shares[found].round(6).tolist()

    def state(self) -> dict[str, Any]:
        return {
            "classes": self.classes,
            "signatures": self.signatures,
            "names": self.names,
            "chain": self.chain.state(),
        }

    @classmethod
    def from_state(cls, state: dict[str, Any]) -> "Linker":
        chain = Chain.from_state(state["chain"], len(state["names"]) + 1, len(state["classes"]) + 1)
        return cls(list(state["classes"]), list(state["signatures"]), list(state["names"]), chain)


def _pairs(passages: Passages, spans: Sequence[Span], signatures: set[str]) -> Iterator[tuple[int, int]]:
    sentences = passages.sentence_of([start for start, _, _ in spans]).tolist()
    for left in range(len(spans)):
        for right in range(left + 1, min(left + MOST_BETWEEN + 2, len(spans))):
            if sentences[left] == sentences[right]:
                both = (left, right), (right, left)
                yield from ((a, b) for a, b in both if f"{spans[a][2]}\t{spans[b][2]}" in signatures)


def _described(passages: Passages, spans: Sequence[Span], pairs: Sequence[tuple[int, int]]) -> Iterator[list[str]]:
    def words(start: int, end: int) -> list[str]:
        return [*map(normal, passages.forms[start:end])]

    sentences = passages.sentence_of([start for start, _, _ in spans])
    firsts, lasts = passages.sentences[sentences].tolist(), passages.sentences[sentences + 1].tolist()
    for head, tail in pairs:
        left, right = sorted((head, tail))
        order = "forward" if head < tail else "backward"
        types = f"{order} {spans[head][2]}→{spans[tail][2]}"
        between, at = list[str](), spans[left][1]
        for start, end, kind in spans[left + 1 : right]:
            between, at = [*between, *words(at, start), f"<{kind}>"], end
        between += words(at, spans[right][0])
        before = words(max(spans[left][0] - 2, firsts[left]), spans[left][0])
        after = words(spans[right][1], min(spans[right][1] + 2, lasts[left]))
        near = (
            between
            if len(between) <= _WORDS_BETWEEN
            else between[: _WORDS_BETWEEN // 2] + between[-_WORDS_BETWEEN // 2 :]
        )
        rivals = [kind for _, _, kind in spans[left + 1 : right]]
        context = {
            "between": between if len(between) < 6 else ["…"],
            "first": between[:1],
            "first two": between[:2],
            "last": between[-1:],
            "last two": between[-2:],
            "before": before[-1:],
            "two before": before,
            "after": after[:1],
            "two after": after,
            "distance": [str(len(between).bit_length())],
            "spans between": [str(min(len(rivals), 3))],
            "nearer": [str(spans[left][2] in rivals), str(spans[right][2] in rivals)],
            "ends": [*between[:1], *between[-1:]],
        }
        yield [
            types,
            *(f"{types} {name}={' '.join(values)}" for name, values in context.items()),
            *(f"{order} {name}={' '.join(context[name])}" for name in ("between", "last", "distance", "nearer")),
            *(f"{role}={normal(passages.forms[spans[n][1] - 1])}" for role, n in (("head", head), ("tail", tail))),
            *dict.fromkeys(f"{types} word={word}" for word in near),
            *dict.fromkeys(f"{order} stem={word[:5]}" for word in near),
        ]


def _numbers(names: list[str]) -> dict[str, int]:
    return {name: number for number, name in enumerate(names, 1)}


def _table(described: list[list[str]], numbers: dict[str, int]) -> Ints:
    table = np.zeros((len(described), _SLOTS), np.int32)
    for row, names in zip(table, described, strict=True):
        row[: len(names)] = [numbers.get(name, 0) for name in names]
    return table
