"""From annotated passages to a tagger."""

from collections import Counter
from dataclasses import replace
from typing import Any

import numpy as np

from tmcli.arrays import Ints
from tmcli.errors import InputError
from tmcli.frozen import frozen
from tmcli.parallel import Workers
from tmcli.parameters import Settings
from tmcli.tagging import schemes
from tmcli.tagging.chain import Examples, fit_chain, padded
from tmcli.tagging.passages import Marks, Passages, apart
from tmcli.tagging.relations import Linker
from tmcli.tagging.settings import PARAMETERS
from tmcli.tagging.tagger import Tagger, span_states, span_steps
from tmcli.tagging.templates import TokenFeatures
from tmcli.truth import Task

MOST_STATES = 1024
# Training holds five tables of this many numbers; past it, the rarest features are dropped.
_MOST_WEIGHTS = 75_000_000
_PENALTIES = np.arange(-1, 6.01, 0.25)


def most_features(classes: int, has_spans: bool) -> int:
    states = 4 * classes + 1 if has_spans else classes
    if states > MOST_STATES:
        limit = f"{MOST_STATES // 4 - 1} types of span" if has_spans else f"{MOST_STATES:,} tags"
        raise InputError(f"a tagger learns up to {limit}, and the corpus has {classes:,}; check --label of ingest")
    return _MOST_WEIGHTS // padded(states)


@frozen
class Lesson:
    """Annotated passages with their features, ready for any number of fits."""

    passages: Passages
    marks: Marks
    features: TokenFeatures
    table: Ints

    @classmethod
    def of(cls, passages: Passages, marks: Marks, features: TokenFeatures, workers: Workers) -> "Lesson":
        passages = passages.around(marks.spans or [])
        return cls(passages, marks, features, features.of(passages, workers))

    @property
    def is_mostly_outside(self) -> bool:
        """As with entities, where a tagger that has seen too few of them holds back too often."""
        spans = self.marks.spans
        return spans is not None and 2 * sum(end - start for start, end, _ in spans) < len(self.table)

    def settings(self, given: Settings) -> Settings:
        epochs = int(np.clip(600_000 // max(len(self.table), 1), 7, 30))
        rate, margin = (0.2, 1.0) if self.marks.spans is None else (0.1, 2.0)
        suited = {"epochs": epochs, "learning_rate": rate, "margin": margin}
        return {**{name: own.default for name, own in PARAMETERS.items()}, **suited, **given}

    def fit(self, settings: Settings, seed: int, workers: Workers) -> tuple[Tagger, dict[str, Any]]:
        """With some facts about the fit. The tagger does not yet know how its corpus was read, or what it saw."""
        marks, size, tags = self.marks, len(self.table), self.marks.tags
        if marks.spans is None:
            task, classes = Task.TAGGING, sorted(set(tags))
            numbers = {tag: number for number, tag in enumerate(classes)}
            gold = np.array([numbers[tag] for tag in tags], np.int32)
            allowed = np.ones((len(classes) + 2, len(classes)), bool)
        else:
            task, classes, spans = Task.SPAN_TAGGING, sorted({kind for _, _, kind in marks.spans}), apart(marks.spans)
            gold, allowed = span_states(spans, size, classes), span_steps(len(classes))
            tags = schemes.tags_of(spans, size, "iob2")
        if not classes:
            raise InputError("the training sentences have no tag or span to learn from; `tmcli show split` lists them")
        examples = Examples(self.table, self.features.count, gold, self.passages.sentences, allowed)
        chain, losses = fit_chain(examples, settings, seed, workers)
        linker, pairs = Linker.fit(self.passages, marks, seed) if marks.relations else (None, None)
        usual = _usual_tags(self.passages.forms, tags)
        tagger = Tagger(task, classes, marks.scheme, self.features, chain, settings, linker, usual, {}, np.arange(0))
        return tagger, {"losses": losses, "relations": pairs}


def _usual_tags(forms: list[str], tags: list[str]) -> dict[str, str]:
    commonest = Counter(tags).most_common(1)[0][0]
    usual = dict(pair for pair, _ in reversed(Counter(zip(forms, tags, strict=True)).most_common()))
    return {**{form: tag for form, tag in usual.items() if tag != commonest}, "": commonest}


def with_best_penalty(tagger: Tagger, passages: Passages, marks: Marks) -> Tagger:
    """By span F1 on held-out passages, smoothed over neighbouring penalties, since a few spans decide each step."""
    scores, true, f1 = tagger.chain.scores(tagger.features.of(passages)), set(marks.spans or ()), []
    for penalty in _PENALTIES.tolist():
        said = tagger.marks_of(tagger.chain.best(scores, passages.sentences, penalty), passages.sentences).spans or []
        f1.append(2 * len(true.intersection(said)) / max(len(true) + len(said), 1))
    smooth = np.convolve(np.pad(f1, 2, "edge"), np.array([1, 2, 3, 2, 1]) / 9, "valid")
    # Each unit of penalty must be worth a span or so, or else few held-out spans would set it by chance.
    best = float(_PENALTIES[(smooth - np.abs(_PENALTIES) * 0.5 / max(len(true), 1)).argmax()])
    return replace(tagger, settings={**tagger.settings, "outside_penalty": best})
