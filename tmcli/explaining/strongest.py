"""The terms that speak most for each class, whatever the text."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace

import numpy as np

from tmcli.arrays import Array, Doubles, offsets_of, owners
from tmcli.explaining.decisions import by_class
from tmcli.explaining.effects import effect_of, empty_rows
from tmcli.explaining.naming import feature_names, type_of
from tmcli.features.blocks import Block, Shard, Wording
from tmcli.features.ngrams import Ngrams
from tmcli.frozen import frozen
from tmcli.mining.ranking import best_entries
from tmcli.model import Model
from tmcli.sparse import Csr, side_by_side
from tmcli.text.analyzer import Analyzer
from tmcli.text.tokens import Sequences, Tokens

_LISTS_WORDS = ("words", "lead", "tail", "function-words")
_HIDES_WORDS = ("chars", "hashing", "lsa")
_MOST_WORDS, _MOST_ENCODED_WORDS = 200_000, 2000
_EFFECTS_AT_ONCE, _WORDS_AT_ONCE = 1_000_000, 50_000
_LEAST_WEIGHT = 1e-9


@frozen
class Weighted:
    term: str
    weight: float


@frozen
class ClassTerms:
    # None for a regression model, whose terms raise and lower the number.
    label: str | None
    terms: list[Weighted]
    against: list[Weighted]


@frozen
class TrainingWords:
    """What a model's corpus tells of its words; empty for an exported model."""

    # The commonest word for each term, the commonest terms first.
    load: Callable[[], Mapping[str, str]] = dict

    def of_stems(self, analyzer: Analyzer) -> Mapping[str, str]:
        return self.load() if analyzer.stem or analyzer.lemmas else {}


def strongest_terms(model: Model, top: int, training: TrainingWords) -> list[ClassTerms]:
    """A term's weight is what it adds to a class's score as a text by itself, beyond the mean of rival classes."""
    vocabulary, word_of_stem = model.vocabulary, training.of_stems(model.vocabulary.analyzer)
    words, analyzer, reading = _words(model, training)
    columns = _other_columns(model, reading)
    effect, outputs = effect_of(model.fitted.shape), max(len(model.classes), 1)
    step = max(_EFFECTS_AT_ONCE // outputs, 1)

    def probes() -> Iterator[Csr]:
        for start in range(0, len(words), size := min(step, _WORDS_AT_ONCE)):
            yield _word_counts(model, words[start : start + size], analyzer, reading)
        for start in range(0, len(columns), step):
            own = columns[start : start + step]
            yield Csr.of(np.arange(len(own) + 1), own, np.ones(len(own)), vocabulary.width)

    speaking, opposing = _Leaders(outputs, top), _Leaders(outputs, top)
    for counts in probes():
        found = by_class(model, effect(model.fitted.vectors(counts)))
        if model.task.is_single_label:
            found -= found.mean(axis=1, keepdims=True)
        speaking.add(found)
        opposing.add(np.negative(found, out=found))
    speaking.settle()
    opposing.settle()
    best = np.append(speaking.rows, opposing.rows)
    names = feature_names(vocabulary, columns[best[best >= len(words)] - len(words)], word_of_stem)

    def name(probe: int) -> str:
        if probe < len(words):
            return word_of_stem.get(words[probe], words[probe])
        return names[columns[probe - len(words)]]

    def listed(leaders: _Leaders, output: int, sign: int) -> list[Weighted]:
        own = slice(*leaders.offsets[output : output + 2])
        pairs = zip(leaders.rows[own].tolist(), leaders.weights[own].tolist(), strict=True)
        return [Weighted(name(probe), sign * weight) for probe, weight in pairs]

    labels: list[str | None] = [*model.classes] or [None]
    return [ClassTerms(label, listed(speaking, n, 1), listed(opposing, n, -1)) for n, label in enumerate(labels)]


class _Leaders:
    """The highest positive weights in each column of a table that comes in pieces; of equals, the earlier."""

    def __init__(self, width: int, top: int) -> None:
        self.offsets, self.rows, self.weights = np.zeros(width + 1, np.int64), np.arange(0), np.zeros(0)
        self._top, self._height, self._floors = top, 0, np.full(width, _LEAST_WEIGHT)
        self._waiting: list[tuple[Array, Array, Array]] = []

    def add(self, piece: Doubles) -> None:
        top, floors = self._top, self._floors
        if not self._height and len(piece) > top:  # Few of the rest reach the best of a sample.
            floors = np.maximum(floors, np.partition(piece[:: len(piece) // (30 * top) + 1], -top, axis=0)[-top])
        rows, columns = np.divmod(np.flatnonzero(piece >= floors), len(floors))
        self._waiting.append((rows + self._height, columns, piece[rows, columns]))
        self._height += len(piece)
        if sum(len(own) for own, _, _ in self._waiting) >= len(self.rows):
            self.settle()

    def settle(self) -> None:
        held, top = (self.rows, owners(self.offsets), self.weights), self._top
        rows, columns, weights = map(np.concatenate, zip(held, *self._waiting, strict=True))
        order = np.argsort(columns, kind="stable")
        kept, self.offsets = best_entries(
            offsets_of(np.bincount(columns, minlength=len(self._floors))), weights[order], top
        )
        self.rows, self.weights, self._waiting = rows[order[kept]], weights[order[kept]], []
        is_full = np.diff(self.offsets) == top
        self._floors[is_full] = self.weights[self.offsets[1:][is_full] - 1]


def _words(model: Model, training: TrainingWords) -> tuple[list[str], Analyzer, list[str]]:
    """The words to try, the analyzer to read them with, and the blocks whose features are credited to them."""
    analyzer, blocks = model.vocabulary.analyzer, model.vocabulary.blocks
    reading = [spec for spec in blocks if type_of(spec) in (*_LISTS_WORDS, *_HIDES_WORDS)]
    listing = [blocks[spec] for spec in blocks if type_of(spec) in _LISTS_WORDS]
    own = [word for block in listing for word in block.keeping(np.arange(_single_words(block))).names()]
    if any(type_of(spec) == "words" and _single_words(block) for spec, block in blocks.items()):
        # They are terms already.
        return list(dict.fromkeys(own)), replace(analyzer, stem=False, lemmas=False, stop_words=()), reading
    encoders = [spec for spec in blocks if type_of(spec) == "embeddings"]
    if (encoders or len(reading) > len(listing)) and (words := [*training.load().values()]):
        return words[: _MOST_ENCODED_WORDS if encoders else _MOST_WORDS], analyzer, reading + encoders
    return [], analyzer, []


def _single_words(block: Block) -> int:
    """How many of its columns, which are its first."""
    return len(block.grams[0]) if isinstance(block, Ngrams) and block.grams[0].shape[1] == 1 else 0


def _other_columns(model: Model, reading: list[str]) -> Array:
    """Phrases, and the features that are not credited to words."""
    vocabulary, runs = model.vocabulary, [np.arange(0)]
    for (spec, block), start in zip(vocabulary.blocks.items(), vocabulary.starts.tolist(), strict=False):
        first = 0 if spec not in reading else _single_words(block) if type_of(spec) in _LISTS_WORDS else block.width
        runs.append(np.arange(start + first, start + block.width))
    return np.concatenate(runs)


def _word_counts(model: Model, words: list[str], analyzer: Analyzer, reading: list[str]) -> Csr:
    """Each word as a text of its own."""
    numbers, wording = np.arange(len(words), dtype=np.int32), Wording(analyzer, analyzer.lexicon(words))
    shard = Shard(Tokens(Sequences(numbers, np.arange(len(words) + 1)), numbers), lambda: words, lambda _: [])
    return side_by_side(
        [
            block.extractor(wording)(shard) if spec in reading else empty_rows(len(words), block.width)
            for spec, block in model.vocabulary.blocks.items()
        ]
    )
