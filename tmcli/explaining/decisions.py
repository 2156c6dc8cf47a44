"""One decision, taken apart: each term's share of its log-odds, or of the predicted number."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from tmcli.arrays import Array, Doubles, Floats
from tmcli.errors import InputError, unknown
from tmcli.evaluation.names import label_key
from tmcli.explaining.effects import effect_of, is_additive, resting_scores, shapley_values, touches
from tmcli.explaining.naming import feature_names, type_of
from tmcli.explaining.parts import Parts, grouped
from tmcli.explaining.places import Passage
from tmcli.frozen import frozen
from tmcli.model import Model
from tmcli.sparse import Csr
from tmcli.truth import Task

LONGEST_TEXT = 1_000_000
OTHERS = "(other terms together)"
_MOST_PLAYERS = 48
_ABSENT_TRIED, _ABSENT_LISTED = 5000, 5


@frozen
class Share:
    term: str
    share: float
    # How often the text has it; 0 for a measure of the whole text.
    count: int


@frozen
class Highlight:
    """A token's characters, and its part of the shares of the terms that it belongs to."""

    start: int
    end: int
    share: float


@frozen
class Reasoning:
    """`base` and the shares add up to `score`: the log-odds of `label` (against `rival`), or the predicted number."""

    label: str | None
    rival: str | None
    probability: float | None
    score: float
    base: float
    # Where the model is not linear, the shares still add up, but each is an estimate.
    exact: bool
    # The largest first, whatever their sign.
    terms: list[Share]
    highlights: list[Highlight]
    # Words that the text lacks and that would have told against the label, with their mean share in train.
    absent: list[Share]


@frozen
class Explained:
    # What the model read, after any stripping; highlights point into it.
    text: str
    # As `predict` gives it.
    prediction: dict[str, Any]
    # With several labels there is one for each that was given, or for the likeliest.
    reasons: list[Reasoning]


def class_number(model: Model, name: str) -> int:
    if not model.classes:
        raise InputError("a regression model has no classes; drop --label and --against")
    if name in model.classes:
        return model.classes.index(name)
    keys = [*map(label_key, model.classes)]
    if label_key(name) not in keys:
        raise unknown("class", name, model.classes)
    return keys.index(label_key(name))


def by_class(model: Model, outputs: Array) -> Doubles:
    """Two classes may have a single output, in favour of the second."""
    return outputs * (np.array([-0.5, 0.5]) if outputs.shape[1] < len(model.classes) else np.ones(1))


def counts_of(model: Model, text: str, columns: Mapping[str, Sequence[Any]] | None) -> Csr:
    if len(text) > LONGEST_TEXT:
        raise InputError(f"the text has {len(text):,} characters, and explain takes {LONGEST_TEXT:,}; give a part")
    return model.counts([text], columns)


def explain_text(
    model: Model,
    text: str,
    columns: Mapping[str, Sequence[Any]] | None = None,
    label: str | None = None,
    against: str | None = None,
    usual: Floats | None = None,
    word_of_stem: Mapping[str, str] | None = None,
) -> Explained:
    """Of the model's own answer against its runner-up, unless `label` or `against` name other classes.

    `usual` is the mean vector of the training documents, where they are at hand.
    """
    counts, passage = counts_of(model, text, columns), Passage.of(model.vocabulary.analyzer, text)
    vector, predicted, scores = model.fitted.vectors(counts), model.from_counts(counts), model.fitted.scores(counts)
    parts, reasons = Parts.of(model.vocabulary, passage, counts, vector), []
    for own, rival in _questions(model, scores, label, against):
        direction, offset = _direction(model, scores, own, rival)
        terms, shares = _shares(model, parts, vector, direction)
        reasons.append(
            Reasoning(
                model.classes[own] if model.classes else None,
                None if rival is None else model.classes[rival],
                float(predicted.outputs[0, own]) if model.classes else None,
                float(scores[0] @ direction + offset),
                float(by_class(model, resting_scores(model.fitted.shape))[0] @ direction + offset),
                is_additive(model.fitted.shape),
                sorted((term for term in terms if term.share), key=lambda term: -abs(term.share)),
                _highlights(passage, parts, shares),
                [] if usual is None else _absent(model, counts, usual, direction, word_of_stem or {}),
            )
        )
    return Explained(passage.text, {name: cells[0] for name, cells in predicted.columns().items()}, reasons)


def _questions(model: Model, scores: Array, label: str | None, against: str | None) -> list[tuple[int, int | None]]:
    """Each class to explain, with its rival."""
    own, rival = (None if name is None else class_number(model, name) for name in (label, against))
    if model.task is Task.REGRESSION:
        return [(0, None)]
    ranked = np.argsort(-model.decision.logits(scores)[0], kind="stable").tolist()
    if model.task is Task.MULTI_LABEL:
        if rival is not None:
            raise InputError("with several labels, each is decided by itself; drop --against")
        chosen = model.decision.chosen(model.decision.probabilities(scores))[0]
        return [(n, None) for n in ([own] if own is not None else [n for n in ranked if chosen[n]] or ranked[:1])]
    if own is not None and own == rival:
        raise InputError("--label and --against name the same class")
    own = next(n for n in ranked if n != rival) if own is None else own
    return [(own, next(n for n in ranked if n != own) if rival is None else rival)]


def _direction(model: Model, scores: Array, own: int, rival: int | None) -> tuple[Doubles, float]:
    """At this document, the log-odds are `scores @ direction` and an offset."""
    decision, signs = model.decision, np.zeros(scores.shape[1])
    signs[own] = 1
    if model.task is Task.REGRESSION:
        return signs, 0.0
    if rival is not None:
        signs[rival] = -1
    direction = signs * (decision.slopes + decision.rivalry)
    direction[scores[0].argmax()] -= decision.rivalry * signs.sum()
    taper = 1 if decision.taper is None else np.interp(scores.max(), *decision.taper)
    return direction * taper, float(signs @ decision.offsets)


def _shares(model: Model, parts: Parts, vector: Csr, direction: Doubles) -> tuple[list[Share], Doubles]:
    """Of each term, and of each occurrence."""
    shape, size = model.fitted.shape, len(parts.terms)
    if not size:
        return [], np.zeros(0)
    effect, pooled = effect_of(shape, vector), []
    if is_additive(shape):
        shares = by_class(model, effect(parts.vectors)) @ direction
    else:
        terms = grouped(parts.vectors, parts.term_of, size)
        alone = np.abs(by_class(model, effect(terms)) @ direction)
        leading = np.lexsort((-alone, ~touches(shape, terms)))[:_MOST_PLAYERS]
        players = np.full(size, len(leading))
        players[leading] = np.arange(len(leading))
        values = shapley_values(
            lambda vectors: by_class(model, shape.scores(vectors)) @ direction,
            grouped(terms, players, int(players.max()) + 1),
        )
        pooled = [Share(OTHERS, float(value), 0) for value in values[len(leading) :]]
        shares = (np.append(values[: len(leading)], 0)[players] / np.bincount(parts.term_of))[parts.term_of]
    counts = np.bincount(parts.term_of[[*map(bool, parts.tokens)]], minlength=size).tolist()
    return [*map(Share, parts.terms, np.bincount(parts.term_of, shares).tolist(), counts), *pooled], shares


def _absent(model: Model, counts: Csr, usual: Floats, direction: Doubles, stems: Mapping[str, str]) -> list[Share]:
    """A decision can rest on what a text does not say, which no share shows."""
    vocabulary, shape = model.vocabulary, model.fitted.shape
    if not is_additive(shape):
        return []
    are_words = [type_of(spec) in ("words", "function-words") for spec in vocabulary.blocks]
    lacking = usual * np.repeat(are_words, np.diff(vocabulary.starts))
    lacking[counts.indices] = 0
    columns = np.argsort(-lacking, kind="stable")[:_ABSENT_TRIED]
    alone = Csr.of(np.arange(len(columns) + 1), columns, np.ones(len(columns)), vocabulary.width)
    shares = by_class(model, effect_of(shape)(alone)) @ direction * lacking[columns]
    leading = [n for n in np.argsort(shares, kind="stable")[:_ABSENT_LISTED].tolist() if shares[n] < 0]
    names = feature_names(vocabulary, columns[leading], stems)
    return [Share(names[columns[n]], float(shares[n]), 0) for n in leading]


def _highlights(passage: Passage, parts: Parts, shares: Doubles) -> list[Highlight]:
    totals = [0.0] * len(passage.forms)
    for tokens, share in zip(parts.tokens, shares.tolist(), strict=True):
        for token in tokens:
            totals[token] += share / len(tokens)
    spans = zip(passage.bounds.tolist(), totals, strict=True)
    return [Highlight(start, end, total) for (start, end), total in spans if total]
