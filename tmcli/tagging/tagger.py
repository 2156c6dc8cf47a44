"""A trained tagger, with all that it needs to go from text to tags without its project."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise
from typing import Any

import numpy as np

from tmcli.arrays import Array, Bools, Doubles, Floats, Ints, Longs
from tmcli.errors import InputError
from tmcli.frozen import frozen
from tmcli.parameters import Settings
from tmcli.readers.documents import Choices
from tmcli.states import well_typed
from tmcli.tagging import schemes
from tmcli.tagging.chain import Chain
from tmcli.tagging.passages import Cells, Marks, Passages
from tmcli.tagging.relations import Linker
from tmcli.tagging.templates import TokenFeatures
from tmcli.truth import Task

FORMAT = 1
_TOKENS_AT_ONCE = 250_000
# State 0 is outside. Each type then has four states, in this order.
_BEGIN, _INNER, _LAST, _SINGLE = range(4)
_DIGITS = 6


def span_states(spans: Sequence[schemes.Span], size: int, classes: list[str]) -> Ints:
    numbers = {name: number for number, name in enumerate(state_names(classes))}
    return np.array([numbers[tag] for tag in schemes.tags_of(spans, size, "bioes")], np.int32)


def state_names(classes: list[str]) -> list[str]:
    endings = ("" if name == schemes.UNTYPED else f"-{name}" for name in classes)
    return [schemes.OUTSIDE, *(prefix + ending for ending in endings for prefix in "BIES")]


def spans_on(path: Array) -> tuple[Longs, Longs, Array]:
    """Their starts, their ends and the numbers of their types."""
    kinds, roles = np.divmod(path - 1, 4)
    starts = np.flatnonzero((path > 0) & ((roles == _BEGIN) | (roles == _SINGLE)))
    return starts, np.flatnonzero((path > 0) & (roles >= _LAST)) + 1, kinds[starts]


def span_steps(types: int) -> Bools:
    """Which transitions make whole spans."""
    kinds, roles = np.divmod(np.arange(-1, 4 * types), 4)
    closes, opens = roles >= _LAST, (roles == _BEGIN) | (roles == _SINGLE)
    steps = np.where(closes[:, None], opens, ~opens & (kinds[:, None] == kinds))
    return np.vstack([steps, opens, closes])


@frozen
class Tagged:
    passages: Passages
    marks: Marks
    # The probability of each span or, where there are none, of each tag; and that of each relation.
    confidences: Doubles
    relation_confidences: Sequence[float] = ()

    def rows(self) -> Iterator[dict[str, Any]]:
        """For each document. Offsets count from its own first character and token."""
        passages, marks, edges = self.passages, self.marks, self.passages.documents.tolist()
        bounds, confidences = passages.bounds.tolist(), self.confidences.round(_DIGITS).tolist()
        sentences, spans = passages.sentences.tolist(), marks.spans or []
        sentence_edges = np.searchsorted(passages.sentences, edges).tolist()
        span_edges = np.searchsorted([start for start, _, _ in spans], edges).tolist()
        link_edges = np.searchsorted([head for head, _, _ in marks.relations], span_edges).tolist()
        for row, (text, (first, last)) in enumerate(zip(passages.texts, pairwise(edges), strict=True)):
            found: dict[str, Any] = {"tokens": passages.forms[first:last], "tags": marks.tags[first:last], "spans": []}
            for number in range(span_edges[row], span_edges[row + 1]):
                start, end, label = spans[number]
                left, right = bounds[start][0], bounds[end - 1][1]
                where = {"start": left, "end": right, "label": label, "text": text[left:right]}
                tokens = {"first_token": start - first, "last_token": end - first - 1}
                found["spans"].append({**where, **tokens, "confidence": confidences[number]})
            if marks.spans is None:
                found["confidences"] = confidences[first:last]
            links = slice(link_edges[row], link_edges[row + 1])
            found["relations"] = [
                {"head": head - span_edges[row], "tail": tail - span_edges[row], "label": label, "confidence": share}
                for (head, tail, label), share in zip(
                    marks.relations[links], self.relation_confidences[links], strict=True
                )
            ]
            own = pairwise(sentences[sentence_edges[row] : sentence_edges[row + 1] + 1])
            found["sentences"] = [[bounds[start][0], bounds[end - 1][1]] for start, end in own]
            yield {**found, "offsets": bounds[first:last]}


@frozen
class Tagger:
    task: Task
    # The types of its spans, or else its tags.
    classes: list[str]
    # How its training files wrote spans as tags.
    scheme: str
    features: TokenFeatures
    chain: Chain
    settings: Settings
    linker: Linker | None
    # The baseline: each word's commonest tag, where that is not the commonest of all, which is under "".
    usual: dict[str, str]
    # These two are as in a `Model`.
    reading: dict[str, Any]
    seen: Array

    @property
    def has_spans(self) -> bool:
        return self.task is Task.SPAN_TAGGING

    @property
    def states(self) -> list[str]:
        return state_names(self.classes) if self.has_spans else self.classes

    def predict(self, texts: Sequence[str], columns: Cells | None = None) -> list[dict[str, Any]]:
        """For each text: `tokens`, `tags`, `spans`, `relations`, `sentences` and each token's `offsets`.

        `columns` may hold each text's `tokens`, and the given columns, as lists, of a tagger that reads any.
        """
        if isinstance(texts, str):
            raise TypeError("predict takes a list of texts; for one text, pass [text]")
        return list(self.tag(self.passages(list(texts), columns)).rows())

    def passages(self, texts: Sequence[str], cells: Cells | None = None) -> Passages:
        return Passages.of(texts, cells or {}, self.features.habits, self.features.columns)

    def lacking(self, passages: Passages) -> list[str]:
        """The columns that it reads, and that are missing or hold something else, such as the answers."""

        def fits(name: str) -> bool:
            cells, known = passages.columns.get(name), set(self.features.values[f"column:{name}"])
            return cells is not None and (len(known) > 500 or 2 * sum(map(known.__contains__, cells)) >= len(cells))

        return [name for name in self.features.columns if passages.forms and not fits(name)]

    def tag(self, passages: Passages) -> Tagged:
        if lacking := self.lacking(passages):
            examples = ", ".join(self.features.values[f"column:{lacking[0]}"][::-1][:4])
            raise InputError(
                f"the tagger reads the column {lacking[0]!r} of its training files (with values such as {examples}),"
                " which the input lacks; give CoNLL with that column, let another tagger supply it with"
                " `tmcli predict --tagger MODEL`, or train on the words alone with `tmcli featurize --type words`"
            )
        decoded: list[tuple[Array, ...]] = [
            (path, *self.chain.probabilities(scores, sentences, path))
            for path, scores, sentences in self._decoded(passages)
        ]
        path, alone, following = (np.concatenate([np.arange(0), *(own[n] for own in decoded)]) for n in range(3))
        marks = self.marks_of(path, passages.sentences)
        if marks.spans is None:
            return Tagged(passages, marks, alone)
        confidences = np.array([alone[start] * following[start + 1 : end].prod() for start, end, _ in marks.spans])
        relations, shares = self.linker.link(passages, marks.spans) if self.linker else ([], [])
        return Tagged(passages, replace(marks, relations=relations), confidences, shares)

    def path(self, passages: Passages) -> Longs:
        """Each token's state, without the confidences and relations that `tag` adds."""
        return np.concatenate([np.arange(0), *(path for path, _, _ in self._decoded(passages))])

    def marks_of(self, path: Array, sentences: Longs) -> Marks:
        if not self.has_spans:
            return Marks([self.classes[state] for state in path.tolist()])
        starts, ends, kinds = spans_on(path)
        spans = [*zip(starts.tolist(), ends.tolist(), (self.classes[n] for n in kinds.tolist()), strict=False)]
        return Marks(schemes.tags_of(spans, len(path), self.scheme, sentences.tolist()), spans, self.scheme)

    def baseline(self, passages: Passages) -> Marks:
        tags = [self.usual.get(form) or self.usual[""] for form in passages.forms]
        return Marks(tags, schemes.spans_of(tags, passages.sentences.tolist()) if self.has_spans else None)

    def _decoded(self, passages: Passages) -> Iterator[tuple[Ints, Floats, Longs]]:
        """For each piece: the best path, the scores and the sentences."""
        penalty = self.settings.get("outside_penalty") or 0.0
        for piece in _pieces(passages):
            scores = self.chain.scores(self.features.of(piece))
            yield self.chain.best(scores, piece.sentences, penalty), scores, piece.sentences

    def state(self) -> dict[str, Any]:
        parts: dict[str, Any] = {"features": self.features, "chain": self.chain, "linker": self.linker}
        plain = {name: getattr(self, name) for name in ("classes", "scheme", "settings", "usual", "reading", "seen")}
        states = {name: part and part.state() for name, part in parts.items()}
        return {"tmcli_tagger": FORMAT, "task": self.task.value, **plain, **states}

    @classmethod
    def from_state(cls, state: dict[str, Any]) -> "Tagger":
        if state["tmcli_tagger"] > FORMAT:
            raise ValueError(
                f"it has format {state['tmcli_tagger']}, and this tmcli reads up to {FORMAT}; upgrade tmcli"
            )
        task, classes = Task(state["task"]), [str(name) for name in state["classes"]]
        if not task.is_tagging or state["scheme"] not in schemes.SCHEMES or "" not in state["usual"]:
            raise ValueError("it is no whole tagger")
        features = TokenFeatures.from_state(state["features"])
        states = 4 * len(classes) + 1 if task is Task.SPAN_TAGGING else len(classes)
        chain = Chain.from_state(state["chain"], features.count, states)
        linker = state["linker"] and Linker.from_state(state["linker"])
        rest = dict(state["settings"]), linker, dict(state["usual"]), dict(state["reading"]), state["seen"]
        if not isinstance(state["settings"].get("outside_penalty") or 0.0, int | float):
            raise ValueError("its penalty is no number")
        Choices.from_state(state["reading"])
        return well_typed(cls(task, classes, state["scheme"], features, chain, *rest))


def _pieces(passages: Passages) -> Iterator[Passages]:
    """Runs of whole sentences, as far as features need them."""
    offsets = passages.sentences
    cuts = np.unique([*np.searchsorted(offsets, np.arange(0, offsets[-1], _TOKENS_AT_ONCE)), len(offsets) - 1])
    for first, last in pairwise(cuts.tolist()):
        run, sentences = slice(offsets[first], offsets[last]), offsets[first : last + 1] - offsets[first]
        columns = {name: cells[run] for name, cells in passages.columns.items()}
        yield Passages([""], passages.forms[run], sentences[[0, -1]], sentences, columns)
