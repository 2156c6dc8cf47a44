"""Cuts raw text into sentences and tokens, in the way that a tagger's training sentences were cut."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import compress, pairwise

import numpy as np

from tmcli.arrays import Array, Bools, Longs, offsets_of, owners
from tmcli.frozen import frozen
from tmcli.tagging.schemes import Span
from tmcli.text.characters import UNSPACED, first_roles
from tmcli.text.scanner import scan
from tmcli.text.spans import PackedTexts

# Longer stretches without a sentence's end are cut, which bounds the memory that one takes.
LONGEST_SENTENCE = 1000
_LONGEST_COMPOUND = 12
_ENDS = frozenset(".!?…。！？।॥؟۔։።")
_CLOSERS = frozenset("\"')]”’»」』）")
# These close a quotation in German, and open one elsewhere.
_EITHER_WAY = frozenset("“‘«‹")
_TITLES = frozenset(
    "mr mrs ms dr prof st sr sra srta dra jr vs gen sen rep mt nr hr mme mlle bzw vgl ca डॉ प्रो".split()  # noqa: SIM905
)
# In German a number with a dot before one of these is an ordinal.
_COUNTED = frozenset(
    "Januar Februar März April Mai Juni Juli August September Oktober November Dezember Jahrhundert".split()  # noqa: SIM905
)
_APOSTROPHE = re.compile("['’]")
_HYPHENATED = re.compile(r"\w-\w")
_PARAGRAPH = re.compile(r"\n[ \t\r]*\n|\n(?:\t| {2})")


@frozen
class Habits:
    """How training sentences that came in tokens were cut. With none, every apostrophe is a token."""

    # In lower case: tokens such as `inc.`, `n't`, `'s` and `l'`.
    pieces: frozenset[str] = frozenset()
    cuts_apostrophes: bool = True
    joins_hyphens: bool = False
    # The signs that stay with the word after them, as in @name.
    sigils: str = ""
    # In lower case: words whose dot is a token, and ends no sentence.
    abbreviations: tuple[str, ...] = ()
    # Where a script has no spaces: its words of several characters, or whether even `ABC` is cut into characters.
    compounds: tuple[str, ...] = ()
    cuts_letters: bool = False

    @classmethod
    def of(cls, counts: Counter[str]) -> "Habits":
        words = {form.lower().replace("’", "'") for form in counts}
        pieces = {word for word in words if len(word) > 1 and (word[-1] in ".'" or word[0] == "'" or word == "n't")}
        hyphenated = sum(count for form, count in counts.items() if "-" in form and _HYPHENATED.search(form))
        sigils = (s for s in "@#" if sum(count for form, count in counts.items() if form[0] == s) > 2 * counts[s])
        # A stray `it.` must not swallow the end of every sentence that ends in `it`.
        stray = {f.lower() for f, count in counts.items() if f[-1] == "." and counts[f[:-1]] > count}
        unspaced = [*compress(counts, first_roles([*counts]) == UNSPACED)]
        compounds = tuple(sorted(form for form in unspaced if len(form) > 1))
        longer = sum(count for form, count in counts.items() if len(form) > 1)
        letters = sum(count for form, count in counts.items() if len(form) == 1 and form.isascii() and form.isalnum())
        cuts_letters = bool(unspaced) and letters > 10 * longer
        return cls(
            frozenset(pieces - stray), False, hyphenated > counts["-"], "".join(sigils), (), compounds, cuts_letters
        )

    def minding(self, forms: list[str], spans: Sequence[Span]) -> "Habits":
        """With the abbreviations that some annotations show: words whose dot is mostly inside a span."""
        inner = Counter(
            forms[at - 1].lower() for start, end, _ in spans for at in range(start + 1, end - 1) if forms[at] == "."
        )
        dotted = Counter(word.lower() for word, mark in pairwise(forms) if mark == ".") if inner else inner
        return replace(self, abbreviations=tuple(sorted(word for word in inner if 2 * inner[word] > dotted[word])))

    def cuts(self, form: str) -> Iterator[int]:
        """Where to cut a word that has an apostrophe inside it."""
        word = form.lower().replace("’", "'") if len(form.lower()) == len(form) else form
        for found in _APOSTROPHE.finditer(form, 1, len(form) - 1):
            at = found.start()
            if self.cuts_apostrophes:
                yield from (at, at + 1)
            elif at > 1 and word[at - 1 :] == "n't" and "n't" in self.pieces:
                yield at - 1
            elif word[at:] in self.pieces:
                yield at
            elif word[: at + 1] in self.pieces:
                yield at + 1

    def joins(self, word: str, following: str) -> bool:
        """Whether two tokens with no space between them are one."""
        if following == ".":
            return word.lower() + "." in self.pieces or not word.strip(".")
        if following == "-":
            return not word.strip("-")
        return len(word) == 1 and word in self.sigils and following[0].isalnum()


@frozen
class Cut:
    forms: list[str]
    # A row for each token: its first character in its own text, and the one after its last.
    bounds: Longs
    # Offsets among the tokens.
    documents: Longs
    sentences: Longs


def cut_texts(texts: Sequence[str], habits: Habits) -> Cut:
    packed, whole = PackedTexts.of(texts), "\n".join(texts)
    bounds, origins = scan(packed).bounds.astype(np.int64), packed.offsets
    if not whole.isascii():
        characters = offsets_of(packed.data & 0xC0 != 0x80)
        bounds, origins = characters[bounds], characters[origins]
    codes = np.frombuffer(whole.encode("utf-32-le", "surrogatepass"), np.uint32)
    bounds = _with_habits(whole, codes, bounds, habits)
    forms = [whole[start:end] for start, end in zip(*bounds.T.tolist(), strict=True)]
    documents = np.searchsorted(bounds[:, 0], origins)
    paragraphs = np.searchsorted(bounds[:, 0], [found.start() for found in _PARAGRAPH.finditer(whole)])
    ends = np.flatnonzero(_is_any(codes[bounds[:, 0]], _ENDS))
    holders = np.searchsorted(documents, ends, "right")
    located = zip(ends.tolist(), documents[holders - 1].tolist(), documents[holders].tolist(), strict=True)
    opened = np.fromiter(_sentence_starts(forms, bounds, located, _TITLES.union(habits.abbreviations)), np.int64)
    starts = np.concatenate([documents, paragraphs, opened])
    return Cut(forms, bounds - origins[owners(documents), None], documents, bounded(np.unique(starts)))


def bounded(sentences: Longs) -> Longs:
    long = np.flatnonzero(np.diff(sentences) > LONGEST_SENTENCE).tolist()
    cuts = [np.arange(sentences[n], sentences[n + 1], LONGEST_SENTENCE) for n in long]
    return np.unique(np.concatenate([sentences, *cuts]))


def _is_any(codes: Array, signs: Iterable[str]) -> Bools:
    return np.isin(codes, [*map(ord, signs)])


def _with_habits(whole: str, codes: Array, bounds: Longs, habits: Habits) -> Longs:
    if not len(bounds):
        return bounds
    starts, ends = bounds.T
    if habits.cuts_letters:
        each = np.flatnonzero(np.cumsum(np.bincount(bounds.ravel(), np.tile([1, -1], len(bounds)))))
        return np.column_stack([each, each + 1])
    joined: Bools = np.zeros(len(bounds) + 1, bool)  # Whether a token continues the one before it.
    before, after = codes[starts[:-1]], codes[starts[1:]]
    may_join = _is_any(after, "." * bool(habits.pieces) + "-" * habits.joins_hyphens)
    may_join |= _is_any(before, ".-" + habits.sigils)
    for token in (np.flatnonzero(may_join & (starts[1:] == ends[:-1])) + 1).tolist():
        word, following = whole[starts[token - 1] : ends[token - 1]], whole[starts[token] : ends[token]]
        is_inner_hyphen = following == "-" and word[-1].isalnum() and whole[ends[token] : ends[token] + 1].isalnum()
        if habits.joins_hyphens and is_inner_hyphen:
            joined[token : token + 2] = True
        elif habits.joins(word, following):
            joined[token] = True
    if habits.compounds:
        _join_compounds(whole, starts.tolist(), ends.tolist(), habits.compounds, joined)
    joined[-1] = False
    starts, ends = starts[~joined[:-1]], ends[~joined[1:]]
    marks = np.array([found.start() for found in _APOSTROPHE.finditer(whole)], np.int64)
    holders = np.unique(np.searchsorted(starts, marks, "right") - 1)
    inner = zip(starts[holders].tolist(), ends[holders].tolist(), strict=True)
    cuts = np.array(sorted({start + at for start, end in inner for at in habits.cuts(whole[start:end])}), np.int64)
    return np.column_stack([np.sort(np.concatenate([edge, cuts])) for edge in (starts, ends)])


def _join_compounds(whole: str, starts: list[int], ends: list[int], compounds: Sequence[str], joined: Bools) -> None:
    """The longest known word at each place, from the left."""
    known, done = frozenset(compounds), 0
    openings = {word[:2] for word in compounds}
    for first in [at for at, start in enumerate(starts) if whole[start : start + 2] in openings]:
        if first >= done:
            lasts = range(min(first + _LONGEST_COMPOUND, len(starts)) - 1, first, -1)
            done = next((at for at in lasts if whole[starts[first] : ends[at]] in known), first) + 1
            joined[first + 1 : done] = True


def _closes(forms: list[str], bounds: Longs, at: int, last: int) -> bool:
    if bounds[at, 0] != bounds[at - 1, 1]:
        return False
    return forms[at] in _CLOSERS or (forms[at] in _EITHER_WAY and (at + 1 == last or bounds[at + 1, 0] > bounds[at, 1]))


def _sentence_starts(
    forms: list[str], bounds: Longs, ends: Iterable[tuple[int, int, int]], abbreviations: frozenset[str]
) -> Iterator[int]:
    """Each sign that may end a sentence comes with the edges of its document, beyond which nothing counts."""
    for end, first, last in ends:
        after = end + 1
        while after < last and _closes(forms, bounds, after, last):
            after += 1
        if after == last or forms[after][0] in _ENDS or forms[after][0].islower() or forms[after] in ",;:":
            continue
        if forms[end].isascii() and bounds[after, 0] == bounds[after - 1, 1]:
            continue
        before = forms[end - 1] if end > first and forms[end] == "." else ""
        is_initials = before[-1:].isupper() and (len(before) == 1 or before[-2] == ".")
        opens_initials = (
            len(before) == len(forms[after]) == 1
            and before.islower()
            and forms[after + 1 : min(after + 2, last)] == ["."]
        )
        is_ordinal = before.isdecimal() and len(before) < 3 and forms[after] in _COUNTED
        if not (is_initials or opens_initials or is_ordinal or before.lower() in abbreviations):
            yield after
