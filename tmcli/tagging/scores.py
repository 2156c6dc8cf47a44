"""A tagger's scores. Those of spans are conlleval's: one is right if its type and both of its ends are."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from tmcli.arrays import Array, Doubles, Longs, owners
from tmcli.evaluation.decisions import GIVEN, MEMBERS, macro, micro, of_classes
from tmcli.evaluation.metrics import interval
from tmcli.evaluation.names import BY_TASK, headline
from tmcli.evaluation.statistic import Groups, Statistic, plain
from tmcli.frozen import frozen
from tmcli.tagging import schemes
from tmcli.tagging.passages import Marks, Passages, Relation
from tmcli.truth import Task

_MOST_GROUPS = 2000


@frozen
class Tally:
    """Things that were right, said and true: for each of the three, their documents and their classes."""

    documents: tuple[Longs, ...]
    labels: tuple[Array, ...]

    @classmethod
    def of(cls, true: Sequence[tuple[Any, ...]], said: Sequence[tuple[Any, ...]], passages: Passages) -> "Tally":
        """Each thing starts with a token, and ends with its class."""
        kinds = sorted(set(true) & set(said)), said, true
        documents = tuple(passages.document_of([item[0] for item in own]) for own in kinds)
        return cls(documents, tuple(np.array([item[-1] for item in own], object) for own in kinds))

    @classmethod
    def joined(cls, tallies: Sequence["Tally"], starts: Sequence[int]) -> "Tally":
        placed = [*zip(tallies, starts, strict=False)]
        documents = tuple(np.concatenate([own.documents[n] + start for own, start in placed]) for n in range(3))
        return cls(documents, tuple(np.concatenate([own.labels[n] for own in tallies]) for n in range(3)))

    @property
    def classes(self) -> list[str]:
        return sorted({*self.labels[GIVEN], *self.labels[MEMBERS]})

    def counts(self, groups: Groups, classes: Sequence[str] | None = None) -> Doubles:
        """As `class_counts` gives them; without `classes`, all are one."""
        numbers, tables = {name: number for number, name in enumerate(classes or ())}, []
        for documents, labels in zip(self.documents, self.labels, strict=True):
            columns = np.fromiter((numbers.get(label, -1) for label in labels), np.int64) if classes else documents * 0
            kept = (columns >= 0) & (groups.numbers[documents] < groups.count)
            tables.append(groups.table(documents[kept], columns[kept], len(numbers) or 1))
        return np.stack(tables, axis=1).astype(float)

    def errors(self, size: int) -> Array:
        """For each document, the things that were missed or wrongly said."""
        right, said, true = (np.bincount(own, minlength=size) for own in self.documents)
        return true + said - 2 * right


@frozen
class Judgement:
    task: Task
    fingerprints: Array
    # For each document, its tokens, and those with the right tag.
    sizes: Array
    hits: Array
    # Under "": the spans, or else the tags. Under the other prefixes of metrics: relations.
    tallies: dict[str, Tally]

    @classmethod
    def of(
        cls, passages: Passages, true: Marks, said: Marks, fingerprints: Array, linked: list[Relation] | None = None
    ) -> "Judgement":
        """`linked` are the relations that the tagger finds between the true spans."""
        tags, documents = said.tags, owners(passages.documents)
        if said.spans is not None and true.spans and said.scheme != true.scheme:
            tags = schemes.tags_of(said.spans, len(tags), true.scheme, passages.sentences.tolist())
        labels = np.array(true.tags, object), np.array(tags, object)
        is_right = np.asarray(labels[0] == labels[1], bool)
        sizes, hits = np.diff(passages.documents), np.bincount(documents[is_right], minlength=len(passages))
        if true.spans is None or said.spans is None:
            tally = Tally((documents[is_right], documents, documents), (labels[0][is_right], *labels[::-1]))
            return cls(Task.TAGGING, fingerprints, sizes, hits, {"": tally})
        exact = [(start, -1 if n in true.inexact else end, kind) for n, (start, end, kind) in enumerate(true.spans)]
        tallies = {"": Tally.of(exact, said.spans, passages)}
        if linked is not None:
            for name, spans, own, found in (
                ("relation", exact, said.spans, said.relations),
                ("given_spans", true.spans, true.spans, linked),
            ):
                tallies[name] = Tally.of(_spelled(true.relations, spans), _spelled(found, own), passages)
        return cls(Task.SPAN_TAGGING, fingerprints, sizes, hits, tallies)

    @classmethod
    def joined(cls, pieces: Sequence["Judgement"]) -> "Judgement":
        starts = np.cumsum([0, *map(len, pieces)]).tolist()
        prints, sizes, hits = (
            np.concatenate([getattr(p, n) for p in pieces]) for n in ("fingerprints", "sizes", "hits")
        )
        shared = [name for name in pieces[0].tallies if all(name in piece.tallies for piece in pieces)]
        tallies = {name: Tally.joined([piece.tallies[name] for piece in pieces], starts) for name in shared}
        return cls(pieces[0].task, prints, sizes, hits, tallies)

    def __len__(self) -> int:
        return len(self.sizes)

    @property
    def errors(self) -> Array:
        return sum(own.errors(len(self)) for name, own in self.tallies.items() if name != "given_spans")  # type: ignore[return-value]

    @property
    def metrics(self) -> list[str]:
        return [name for name in BY_TASK[self.task] if "relation" in self.tallies or not name.startswith("relation")]

    def groups(self, rows: Array | None = None) -> Groups:
        """Of some documents; the others are put past the last group."""
        if rows is None:
            return Groups.dealt(self.fingerprints, _MOST_GROUPS)
        own = Groups.dealt(self.fingerprints[rows], _MOST_GROUPS)
        numbers = np.full(len(self), own.count)
        numbers[rows] = own.numbers
        return replace(own, numbers=numbers)

    def statistic(self, metric: str, groups: Groups, classes: Sequence[str] | None = None) -> Statistic:
        """`classes` are those that a mean is taken over, where several taggers must agree on them."""
        name, colon, label = metric.partition(":")
        if name in ("token_accuracy", "exact_match"):
            columns = (self.hits, self.sizes) if name == "token_accuracy" else (self.errors == 0, None)
            sums = groups.sums(*columns)[: groups.count]
            return Statistic(sums, lambda totals: totals[..., 0] / totals[..., 1], sums[:, 1].sum())
        if name == "macro_f1":
            counts = self.tallies[""].counts(groups, classes or self.tallies[""].classes)
            return macro(of_classes(counts)["f1"], len(counts))
        kind = "given_spans" if name.endswith("given_spans") else "relation" if name.startswith("relation") else ""
        statistics = micro(self.tallies[kind].counts(groups, [label] if colon else None))
        return next(own for key, own in statistics.items() if key in name)

    def values(self, metrics: Sequence[str] | None = None, rows: Array | None = None) -> dict[str, float | None]:
        groups = Groups.single(len(self)) if rows is None else self.groups(rows)
        return {name: plain(self.statistic(name, groups).value) for name in metrics or headline(self.task)}

    def summary(self) -> dict[str, Any]:
        groups = self.groups()
        statistics = {name: self.statistic(name, groups) for name in self.metrics}
        tables = {"classes": "", "relations": "relation"}
        return {
            "tokens": int(self.sizes.sum()),
            "metrics": {name: plain(own.value) for name, own in statistics.items()},
            "intervals": {name: interval(name, own) for name, own in statistics.items()},
            **{key: self._by_class(self.tallies[name]) for key, name in tables.items() if name in self.tallies},
        }

    def _by_class(self, tally: Tally) -> dict[str, dict[str, Any]]:
        counts = tally.counts(Groups.single(len(self)), classes := tally.classes)
        scores = {name: statistic.value for name, statistic in of_classes(counts).items()}
        return {
            label: {
                **{name: plain(own[n]) for name, own in scores.items()},
                "support": int(counts[0, MEMBERS, n]),
                "predicted": int(counts[0, GIVEN, n]),
                "roc_auc": None,
                "pr_auc": None,
            }
            for n, label in enumerate(classes)
        }


def _spelled(relations: Sequence[Relation], spans: Sequence[schemes.Span]) -> list[tuple[Any, ...]]:
    return [(*spans[head], *spans[tail], kind) for head, tail, kind in relations]


class Confusions:
    """Counts a tagger's errors by their kind and the types that they involve, and keeps an example of each."""

    def __init__(self) -> None:
        self._counts: Counter[tuple[str, str | None, str | None]] = Counter()
        self._examples: dict[tuple[str, str | None, str | None], str] = {}

    def add(self, passages: Passages, true: Marks, said: Marks) -> None:
        if true.spans is None or said.spans is None:
            for at, (right, given) in enumerate(zip(true.tags, said.tags, strict=True)):
                if right != given:
                    self._count("tag", (at, at + 1, right), (at, at + 1, given), passages)
            return
        spans, touched = said.spans, set[int]()
        starts, ends = [start for start, _, _ in spans], [end for _, end, _ in spans]
        firsts = np.searchsorted(ends, [start for start, _, _ in true.spans], "right").tolist()
        lasts = np.searchsorted(starts, [end for _, end, _ in true.spans]).tolist()
        for number, (span, first, last) in enumerate(zip(true.spans, firsts, lasts, strict=True)):
            touched.update(range(first, last))
            other = max(spans[first:last], key=lambda s: min(s[1], span[1]) - max(s[0], span[0]), default=None)
            if other is None:
                self._count("missed", span, None, passages)
            elif other[:2] != span[:2] or number in true.inexact:
                self._count("boundary" if other[2] == span[2] else "boundary and type", span, other, passages)
            elif other != span:
                self._count("type", span, other, passages)
        for number in sorted(set(range(len(spans))) - touched):
            self._count("spurious", None, spans[number], passages)

    def _count(self, kind: str, true: schemes.Span | None, said: schemes.Span | None, passages: Passages) -> None:
        self._counts[key := (kind, true and true[2], said and said[2])] += 1
        if key not in self._examples:
            quotes = (" ".join(passages.forms[span[0] : span[1]]) for span in (true, said) if span)
            self._examples[key] = " → ".join(dict.fromkeys(quotes))

    def summary(self, most: int = 10) -> dict[str, Any]:
        kinds: Counter[str] = Counter()
        for (kind, _, _), count in self._counts.items():
            kinds[kind] += count
        commonest = [
            {"error": key[0], "true": key[1], "predicted": key[2], "count": count, "example": self._examples[key]}
            for key, count in self._counts.most_common(most)
        ]
        return {"error_kinds": dict(kinds.most_common()), "confusions": commonest}
