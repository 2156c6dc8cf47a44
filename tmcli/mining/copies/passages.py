"""Passages that several documents hold word for word."""

from collections.abc import Iterator
from functools import partial

import numpy as np

from tmcli.arrays import Array, Longs, owners
from tmcli.errors import InputError
from tmcli.evaluation.scored import is_among
from tmcli.frozen import frozen
from tmcli.mining.copies.shingles import shingles_of
from tmcli.mining.copies.source import Source
from tmcli.text.spans import PackedTexts

_WINDOWS_AT_ONCE = 40_000_000
MOST_SHARED_WINDOWS = 12_000_000
_FILTER_BITS = 26
_TASK = "Looking for passages"


@frozen
class Passage:
    documents: Longs
    # The number of its first word in the first of them.
    start: int
    words: int


def passages_of(source: Source, documents: Longs, words: int, border: int | None = None) -> Iterator[Passage]:
    """Stretches of at least `words` words, by the number of words that they repeat, without those that others cover.

    With a `border`, a passage must be in a document before that number and in one from there on.
    """
    hashes, holders, places = _shared_windows(source, documents, words)
    # A window's occurrences stand together, and each document has only its first.
    order = np.argsort(hashes, kind="stable")
    order = order[_changes(hashes[order]) | _changes(holders[order])]
    if not len(order):
        return
    holders, places, starts = holders[order], places[order], np.flatnonzero(_changes(hashes[order]))
    counts = np.diff(starts, append=len(order))
    if border is not None:
        is_wanted = (holders[starts] < border) & (holders[starts + counts - 1] >= border)
    else:
        is_wanted = counts > 1
    # Equal for two windows that are in the same documents, and equally far apart in each.
    marks = np.random.default_rng(0).integers(0, 2**63, len(source))[holders] * 2 + 1
    layouts = np.add.reduceat(marks * (2 * (places - np.repeat(places[starts], counts)) + 1), starts)
    windows = np.flatnonzero(is_wanted)
    windows = windows[np.argsort(order[starts[windows]])]
    leaders = starts[windows]
    steps = places[leaders] - np.arange(len(windows))
    openings = np.flatnonzero(_changes(layouts[windows]) | _changes(steps) | _changes(holders[leaders]))
    lengths, windows = np.diff(openings, append=len(windows)) + words - 1, windows[openings]

    covered: dict[int, list[tuple[int, int]]] = {}
    for run in np.argsort(-lengths * (counts[windows] - 1), kind="stable"):
        own, length = slice(starts[windows[run]], starts[windows[run]] + counts[windows[run]]), int(lengths[run])
        found = list(zip(holders[own].tolist(), places[own].tolist(), strict=True))
        repeated = sum(_is_covered(covered.get(holder, []), start, length) for holder, start in found)
        if 2 * repeated <= len(found):
            for holder, start in found:
                covered.setdefault(holder, []).append((start, start + length))
            yield Passage(holders[own].astype(np.int64), found[0][1], length)


def _is_covered(stretches: list[tuple[int, int]], start: int, length: int) -> bool:
    return 2 * sum(max(min(end, start + length) - max(begin, start), 0) for begin, end in stretches) > length


def _changes(values: Array) -> Array:
    return np.append(True, values[1:] != values[:-1])[: len(values)]


def _shared_windows(source: Source, documents: Longs, words: int) -> tuple[Array, ...]:
    """The hash, document and place of each run of `words` words that occurs more than once."""

    def windows(share: int, shares: int, texts: PackedTexts, rows: Longs, _: Longs) -> Longs:
        hashes = shingles_of(texts, rows, words, short_too=False)[0].hashes
        return hashes if shares == 1 else np.compress((hashes >> 8) % shares == share, hashes)

    total = sum(source.map(lambda *shard: len(windows(0, 1, *shard)), documents, _TASK))
    shares, pieces, occurrences = total // _WINDOWS_AT_ONCE + 1, [], 0
    for share in range(shares):
        hashes = np.concatenate([*source.map(partial(windows, share, shares), documents, _TASK)])
        hashes.sort()
        again = hashes[1:][hashes[1:] == hashes[:-1]]
        pieces.append(again[_changes(again)])
        occurrences += len(again) + len(pieces[-1])
        if occurrences * shares > MOST_SHARED_WINDOWS * (share + 1):
            raise InputError(
                f"more than {MOST_SHARED_WINDOWS:,} runs of {words} words recur; raise --min-words, or take fewer"
                " documents with --where"
            )
    repeated, may_repeat = np.sort(np.concatenate(pieces)), np.zeros(1 << _FILTER_BITS, bool)
    may_repeat[repeated >> 64 - _FILTER_BITS] = True

    def located(texts: PackedTexts, rows: Longs, numbers: Longs) -> tuple[Array, Array, Array]:
        runs = shingles_of(texts, rows, words, short_too=False)[0]
        at = np.flatnonzero(may_repeat[runs.hashes >> 64 - _FILTER_BITS])
        at = at[is_among(runs.hashes[at], repeated)]
        own = owners(runs.offsets)[at]
        return runs.hashes[at], numbers[own].astype(np.int32), (at - runs.offsets[own]).astype(np.int32)

    return tuple(map(np.concatenate, zip(*source.map(located, documents, _TASK), strict=True)))
