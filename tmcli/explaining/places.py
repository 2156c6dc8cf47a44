"""Where in a text each of its features comes from."""

import unicodedata
from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np

from tmcli.arrays import Array, offsets_of, owners
from tmcli.explaining.naming import phrase
from tmcli.features.blocks import Block, Shard, Wording
from tmcli.features.fixed import Fixed
from tmcli.features.ngrams import Ngrams
from tmcli.features.types.chars import Chars
from tmcli.features.types.hashing import Hashing
from tmcli.features.types.words import Words
from tmcli.frozen import frozen
from tmcli.sparse import Csr
from tmcli.text.analyzer import Analyzer
from tmcli.text.spans import PackedTexts
from tmcli.text.tokens import Sequences, Tokens

# Each word that is left out costs a run of the encoder over the whole text.
_CHARACTERS_ENCODED = 40_000

# A term, and the numbers of the tokens that are one occurrence of it. No term means that of the feature itself.
Place = tuple[str | None, tuple[int, ...]]
# A place, a column of a block, and how much of that column's raw value comes from the place.
Source = tuple[Place, int, float]


@frozen
class Passage:
    """One text, as a model reads it."""

    text: str
    wording: Wording
    # For each token: the number of its form, and where it starts and ends, in characters.
    forms: Array
    bounds: Array

    @classmethod
    def of(cls, analyzer: Analyzer, text: str) -> "Passage":
        tokens, lexicon = analyzer.tokenize([text])
        (stripped,) = analyzer.stripped([text])
        packed = PackedTexts.of([stripped])
        bounds = offsets_of(packed.data & 0xC0 != 0x80)[analyzer.spans(packed).bounds]
        return cls(stripped, Wording(analyzer, lexicon), tokens.forms[tokens.sequences.ids], bounds)

    @cached_property
    def words(self) -> list[str]:
        lexicon = self.wording.lexicon
        return [lexicon.words[word] for word in lexicon.word_of_form[self.forms].tolist()]

    def place(self, tokens: tuple[int, ...]) -> Place:
        return phrase([self.words[token] for token in tokens]), tokens

    def pieces(self, tokens: Array, offsets: Array) -> Shard:
        """Runs of its tokens, as documents."""
        forms = np.arange(len(self.wording.lexicon.word_of_form), dtype=np.int32)
        return Shard(Tokens(Sequences(self.forms[tokens], offsets), forms), list, lambda _: [])


def sources(kind: str, block: Any, passage: Passage, present: Csr) -> Iterator[Source]:
    """`present` is the text's row of the block. A type that measures the text as a whole has no sources."""
    if isinstance(block, Ngrams):
        yield from _ngrams(block, passage, present.indices, is_named=kind == "shapes")
    elif isinstance(block, Hashing):
        is_read = np.diff(Words.spell(passage.wording)[1].offsets)[passage.forms] > 0
        yield from _windows(block, passage, np.flatnonzero(is_read), 2)
    elif kind in ("lexicon", "rules"):
        counted = replace(block, divisor=None)
        yield from _windows(counted, passage, np.arange(len(passage.forms)), len(block.listed.grams))
    elif kind == "patterns":
        yield from _kept(block, _matches(block, passage))
    elif kind == "lsa":
        yield from _kept(block, _projections(block, passage))
    elif kind == "embeddings":
        yield from _omissions(block, passage, present)


def _ngrams(block: Ngrams, passage: Passage, present: Array, *, is_named: bool = False) -> Iterator[Source]:
    present = np.sort(present)
    own = block.keeping(present)
    grams = (tuple(own.units[unit] for unit in gram) for order in own.grams for gram in order.tolist())
    columns = dict(zip(grams, present.tolist(), strict=True))
    names, spelling = block.spell(passage.wording)
    read = np.arange(len(passage.forms))
    if block.lead is not None:
        read = read[: block.lead] if block.lead > 0 else read[block.lead :]
    spelled = passage.pieces(read, np.arange(len(read) + 1)).tokens.spelled(spelling)
    units, tokens = [names[unit] for unit in spelled.ids.tolist()], read[owners(spelled.offsets)].tolist()
    for order in sorted({len(gram) for gram in columns}):
        for start in range(len(units) - order + 1):
            if (column := columns.get(tuple(units[start : start + order]))) is None:
                continue
            covered = tuple(tokens[start : start + order])
            if isinstance(block, Chars):
                # The space between two words is a part of neither.
                inked = [token for at, token in enumerate(covered, start) if units[at] != " "] or [*covered]
                for token in dict.fromkeys(inked):
                    yield (passage.words[token], (token,)), column, inked.count(token) / len(inked)
            else:
                yield (None, covered) if is_named else passage.place(covered), column, 1


def _windows(block: Block, passage: Passage, read: Array, longest: int) -> Iterator[Source]:
    """For counts of runs of tokens: a window's own features are those that no shorter window inside it has."""
    extract, counts = block.extractor(passage.wording), {}
    for size in range(1, min(longest, len(read)) + 1):
        windows = np.lib.stride_tricks.sliding_window_view(read, size)
        own = counts[size] = extract(passage.pieces(windows.ravel(), np.arange(len(windows) + 1) * size)).to_scipy()
        if size > 1:
            own = own - counts[size - 1][:-1] - counts[size - 1][1:]
        if size > 2:
            own = own + counts[size - 2][1:-1]
        found = own.tocoo()
        for row, column, amount in zip(found.row.tolist(), found.col.tolist(), found.data.tolist(), strict=True):
            if amount > 1e-5:
                yield passage.place(tuple(windows[row].tolist())), column, amount


def _matches(block: Any, passage: Passage) -> Iterator[Source]:
    from tmcli.text.patterns import compiled, matches

    # Patterns read a normalised text. Where that moves characters, its matches are counted but not marked.
    text = unicodedata.normalize("NFC", passage.text).replace("\r\n", "\n")
    if len(text) != len(passage.text):
        return
    starts, ends = passage.bounds.T
    for column, (name, group) in enumerate(block.expressions.items()):
        for start, end in (span for pattern in group for span in matches(compiled(pattern, name), text)):
            yield (None, tuple(range(np.searchsorted(ends, start, "right"), np.searchsorted(starts, end)))), column, 1


def _projections(block: Any, passage: Passage) -> Iterator[Source]:
    """Each dimension is a weighted sum of words."""
    everything = np.arange(len(passage.forms))
    counts = block.words.extractor(passage.wording)(passage.pieces(everything, np.array([0, len(everything)])))
    each = dict(zip(counts.indices.tolist(), block.recipe.transform(counts).data / counts.data, strict=True))
    for place, word, _ in _ngrams(block.words, passage, counts.indices):
        for dimension, amount in enumerate((each[word] * block.axes[word]).tolist()):
            yield place, dimension, amount


def _omissions(block: Block, passage: Passage, present: Csr) -> Iterator[Source]:
    """An encoder's vector is no sum of words. Each word gets what changes without it, and the text the remainder."""
    tokens_of: dict[str, list[int]] = {}
    for token, word in enumerate(passage.words):
        if word in tokens_of or len(tokens_of) < _CHARACTERS_ENCODED // len(passage.text):
            tokens_of.setdefault(word, []).append(token)

    def without(tokens: list[int]) -> str:
        cuts = [0, *passage.bounds[tokens].ravel().tolist(), len(passage.text)]
        return "".join(passage.text[start:end] for start, end in zip(cuts[::2], cuts[1::2], strict=True))

    whole = present.column_sums()
    changes = np.zeros((0, len(whole)))
    if tokens_of:
        shard = replace(passage.pieces(np.arange(0), np.arange(1)), texts=lambda: [*map(without, tokens_of.values())])
        changes = whole - block.extractor(passage.wording)(shard).to_scipy().toarray()
    portions: list[tuple[Place, Array]] = [(("embeddings:the rest", ()), whole - changes.sum(axis=0))]
    for (word, tokens), change in zip(tokens_of.items(), changes, strict=True):
        portions += [((word, (token,)), change / len(tokens)) for token in tokens]
    return ((place, *entry) for place, change in portions for entry in enumerate(change.tolist()))


def _kept(block: Fixed, found: Iterator[Source]) -> Iterator[Source]:
    """From the numbers of all of a block's features to those of the ones that it keeps."""
    kept = range(block.width) if block.kept is None else block.kept.tolist()
    numbers = {full: number for number, full in enumerate(kept)}
    return ((place, numbers[column], amount) for place, column, amount in found if column in numbers)
