"""Tokens defined by a user's regular expression."""

from itertools import chain, pairwise

import numpy as np
import regex

from tmcli.arrays import Longs, offsets_of
from tmcli.errors import InputError
from tmcli.text.spans import PackedTexts, Spans

_SECONDS_FOR_A_TEXT = 20
# A run of one class of characters, as in \w\w+, [a-z]{2,} and scikit-learn's (?u)\b\w\w+\b.
_RUN = regex.compile(
    r"(?:\(\?u\))?(?P<edge>\\b(?=\\w))?(?P<class>\\[wSd]|\\p\{\w+\}|\[\^?+(?:[^][\\]|\\[^][])+\])"
    r"(?P<again>(?P=class))*(?:\+|\{(?P<least>[1-9][0-9]?),\})(?(edge)\\b)"
)


def compiled(pattern: str, where: str, flags: int = 0) -> regex.Pattern[str]:
    try:
        return regex.compile(pattern, flags)
    except regex.error as error:
        raise InputError(f"{where}: {pattern!r} is not a regular expression: {error}") from None


def matches(expression: regex.Pattern[str], text: str) -> list[tuple[int, int]]:
    """Where the non-empty matches start and end."""
    try:
        return [match.span() for match in expression.finditer(text, timeout=_SECONDS_FOR_A_TEXT) if match[0]]
    except TimeoutError:
        raise InputError(f"the pattern {expression.pattern!r} backtracks without end on a text; simplify it") from None


def match_tokens(texts: PackedTexts, pattern: str) -> Spans:
    expression = compiled(pattern, "--token-pattern")
    if run := _RUN.fullmatch(pattern):
        return _runs(texts, regex.compile(run["class"]), len(run.captures("again")) + int(run["least"] or 1))
    data = texts.data.tobytes()
    found = [matches(expression, data[start : end - 1].decode()) for start, end in pairwise(texts.offsets.tolist())]
    counts = [len(spans) for spans in found]
    byte_of_character = np.flatnonzero(texts.data & 0xC0 != 0x80)
    first_characters = np.repeat(np.searchsorted(byte_of_character, texts.offsets[:-1]), counts)
    characters = np.fromiter(chain.from_iterable(chain.from_iterable(found)), np.int64).reshape(-1, 2)
    return _as_lines(data, byte_of_character[characters + first_characters[:, None]], offsets_of(counts))


def _runs(texts: PackedTexts, member: regex.Pattern[str], least: int) -> Spans:
    """The same tokens as a search would find, from one test of each distinct character."""
    data = texts.data.tobytes()
    is_ascii = data.isascii()
    codes = texts.data if is_ascii else np.frombuffer(data.decode().encode("utf-32-le"), np.uint32)
    is_member = np.bincount(codes) > 0
    is_member[is_member] = [bool(member.match(chr(code))) for code in np.flatnonzero(is_member).tolist()]
    places = None if is_ascii else np.flatnonzero(texts.data & 0xC0 != 0x80)
    starts, inside = texts.offsets if places is None else places.searchsorted(texts.offsets), is_member[codes]
    inside[starts[1:] - 1] = inside[starts[-1] :] = False
    bounds = np.flatnonzero(np.diff(inside, prepend=False)).reshape(-1, 2)
    bounds = bounds[bounds[:, 1] - bounds[:, 0] >= least]
    offsets = bounds[:, 0].searchsorted(starts)
    return _as_lines(data, bounds if places is None else places[bounds], offsets)


def _as_lines(data: bytes, bounds: Longs, offsets: Longs) -> Spans:
    """Forms are kept as lines, so a line feed inside a token becomes a space."""
    return Spans(np.frombuffer(data.replace(b"\n", b" "), np.uint8), bounds.astype(np.int32), offsets)
