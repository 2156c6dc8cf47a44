"""Walks UTF-8 text: finds its tokens, by the rules in docs/text.md, and its fingerprint."""

import numpy as np
import xxhash

from tmcli.arrays import Array, Bools, Bytes, Ints, Longs
from tmcli.kernels import kernel
from tmcli.text.characters import (
    DIGIT,
    EMOJI,
    ESSENCES,
    FLAG_HALF,
    LETTER,
    MARK,
    PUNCTUATION,
    ROLES,
    SPACE,
    UNKNOWN,
    learn_roles,
)
from tmcli.text.spans import PackedTexts, Spans


def _ascii_set(characters: str) -> Bools:
    members = np.zeros(256, np.bool_)
    members[list(characters.encode())] = True
    return members


_ALPHANUMERICS = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789"
_PLAIN = _ascii_set(_ALPHANUMERICS)
_IN_MAILBOX = _ascii_set(_ALPHANUMERICS + "._+-%")
_IN_DOMAIN = _ascii_set(_ALPHANUMERICS + ".-")
_IN_URL = _ascii_set(_ALPHANUMERICS + "-._~:/?#@!$&*+,;=%")
_ENDS_URL = _ascii_set(_ALPHANUMERICS + "/=_-")
_DOT, _COMMA, _COLON, _SLASH, _PLUS, _HASH, _AT, _AMPERSAND, _UNDERSCORE, _QUOTE, _W, _SPACE = b".,:/+#@&_'w "
_RIGHT_QUOTE, _LEFT_QUOTE, _ACUTE, _WIDE_QUOTE, _MIDDLE_DOT, _ZERO_WIDTH_JOINER = map(ord, "’‘´＇·\u200d")
_DOUBLE_QUOTE, _GERESH, _GERSHAYIM, _ALEF, _TAV, _L, _OPEN, _CLOSE = map(ord, '"׳״אתl()')
_LONGEST_MAILBOX = 64


def learn_characters(texts: PackedTexts) -> None:
    unknown = np.zeros(len(ROLES), np.bool_)
    if _find_unknown(texts.data, int(texts.offsets[-1]), ROLES, unknown):
        learn_roles(np.flatnonzero(unknown).tolist())


def fingerprints(texts: PackedTexts) -> Array:
    """A number that is equal for texts that differ only in case, spacing, punctuation or Unicode form."""
    learn_characters(texts)
    hashes = np.empty(len(texts), np.int64)
    _fingerprint(texts.data, texts.offsets, len(texts), ESSENCES.view(np.int64), hashes)
    for text in np.flatnonzero(hashes == 0).tolist():  # Punctuation is all there is to tell :) from :( by.
        signs = b"".join(texts.data[texts.offsets[text] : texts.offsets[text + 1]].tobytes().split())
        hashes[text] = xxhash.xxh3_64_intdigest(signs) >> 1
    return hashes.view(np.uint64)


def scan(texts: PackedTexts) -> Spans:
    learn_characters(texts)
    bounds = np.empty((texts.offsets[-1], 2), np.int32)  # Only the pages that are written take memory.
    offsets = np.zeros(len(texts) + 1, np.int64)
    _scan(texts.data, texts.offsets, len(texts), ROLES, bounds, offsets)
    return Spans(texts.data, bounds[: offsets[-1]], offsets)


def _width(data: Bytes, at: int) -> int:
    lead = data[at]
    return 1 if lead < 0x80 else 2 if lead < 0xE0 else 3 if lead < 0xF0 else 4


def _code_point(data: Bytes, at: int) -> int:
    code = int(np.int64(data[at]))
    if code >= 0x80:
        width = _width(data, at)
        code &= 0x7F >> width
        for following in range(1, width):
            code = code << 6 | int(data[at + following] & 0x3F)
    return code


def _role(data: Bytes, at: int, roles: Bytes) -> int:
    return int(roles[_code_point(data, at)])


def _in_word(role: int) -> bool:
    return LETTER <= role <= MARK


@kernel
def _find_unknown(data: Bytes, size: int, roles: Bytes, unknown: Bools) -> int:
    found = 0
    for block in range(0, size, 16):
        highest = 0
        for at in range(block, block + 16):
            highest |= data[at]
        if highest >= 0x80:
            for at in range(block, block + 16):
                if data[at] >= 0xC0 and _role(data, at, roles) == UNKNOWN:
                    unknown[_code_point(data, at)] = True
                    found += 1
    return found


@kernel
def _fingerprint(data: Bytes, offsets: Longs, texts: int, essences: Longs, hashes: Longs) -> None:
    for text in range(texts):
        at, value = offsets[text], np.uint64(0)
        while at < offsets[text + 1]:
            code = _code_point(data, at)
            value = value * np.uint64(essences[2 * code]) + np.uint64(essences[2 * code + 1])
            at += _width(data, at)
        hashes[text] = value


def _joins(data: Bytes, start: int, at: int, roles: Bytes) -> bool:
    """Whether the sign at `at` lies inside the word that began at `start`."""
    sign = _code_point(data, at)
    after = at + _width(data, at)
    following = _role(data, after, roles)
    if following == DIGIT:
        return sign == _UNDERSCORE or (sign in (_DOT, _COMMA, _COLON) and bool(48 <= data[at - 1] <= 57))
    if following != LETTER:
        return False
    if sign == _DOT:  # U.S.A, e.g
        lone_before = data[at - 1] > 57 and (at - start == 1 or data[at - 2] == _DOT)
        return bool(lone_before and _PLAIN[data[after]] and not _in_word(_role(data, after + 1, roles)))
    if sign == _AMPERSAND:  # AT&T, but not an entity such as &amp;
        return bool(at - start <= 2 and 65 <= data[after] <= 90)
    if sign == _MIDDLE_DOT:  # Catalan: col·lecció
        return bool(data[at - 1] | 32 == _L and data[after] | 32 == _L)
    if sign in (_DOUBLE_QUOTE, _GERESH, _GERSHAYIM):  # Hebrew abbreviations and loan words
        return _ALEF <= _code_point(data, start) <= _TAV and _ALEF <= _code_point(data, after) <= _TAV
    return sign in (_QUOTE, _RIGHT_QUOTE, _LEFT_QUOTE, _ACUTE, _WIDE_QUOTE, _UNDERSCORE)


def _url_end(data: Bytes, at: int, roles: Bytes) -> int:
    end, brackets = at, 0
    while True:
        sign = data[at]
        if sign == _OPEN:
            brackets += 1
        elif sign == _CLOSE and brackets:
            brackets -= 1
        elif (sign >= 0xE0 and _PLAIN[data[at - 1]]) or not (
            _IN_URL[sign] or _in_word(_role(data, at, roles))
        ):  # Korean and Indic endings follow without a space.
            return end
        at += _width(data, at)
        if _ENDS_URL[sign] or sign == _CLOSE or sign >= 0x80:
            end = at


def _address_end(data: Bytes, start: int, at: int) -> int:
    """The end of the mail address whose first word is `start:at`, or 0 where there is none."""
    while _IN_MAILBOX[data[at]] and at - start < _LONGEST_MAILBOX:
        at += 1
    if data[at] != _AT or not _PLAIN[data[at + 1]]:
        return 0
    end, dotted = 0, False
    at += 1
    while _IN_DOMAIN[data[at]] and not (data[at] == _DOT and data[at - 1] == _DOT):
        dotted = dotted or data[at] == _DOT
        at += 1
        if dotted and data[at - 1] > 57:
            end = at
    return end


def _word_end(data: Bytes, start: int, roles: Bytes) -> int:
    at = start
    while True:
        while _PLAIN[data[at]]:
            at += 1
        if data[at] <= _SPACE:
            return at
        if not (_in_word(_role(data, at, roles)) or _joins(data, start, at, roles)):
            break
        at += _width(data, at)
    sign, length = data[at], at - start
    if sign == _COLON and data[at + 1] == _SLASH and data[at + 2] == _SLASH:
        return _url_end(data, at, roles)
    if sign == _DOT and length == 3 and _PLAIN[data[at + 1]]:
        if data[start] | 32 == _W and data[start + 1] | 32 == _W and data[start + 2] | 32 == _W:
            return _url_end(data, at, roles)
    elif sign == _PLUS and data[at + 1] == _PLUS and data[at + 2] != _PLUS and data[at - 1] > 57:
        return at if _role(data, at + 2, roles) == LETTER else at + 2
    elif sign == _HASH and length == 1 and data[start] > 57 and not _in_word(_role(data, at + 1, roles)):
        return at + 1
    return max(at, _address_end(data, start, at))


def _sign_end(data: Bytes, start: int, role: int, roles: Bytes) -> int:
    """The end of an emoji, a character of a script without spaces, or a run of one punctuation mark."""
    at = start + _width(data, start)
    if role == PUNCTUATION:
        while _code_point(data, at) == _code_point(data, start):
            at += _width(data, at)
        return at
    if role == FLAG_HALF and _role(data, at, roles) == FLAG_HALF:
        at += _width(data, at)
    while _role(data, at, roles) == MARK:
        joiner = _code_point(data, at) == _ZERO_WIDTH_JOINER
        at += _width(data, at)
        if joiner and role == EMOJI and _role(data, at, roles) == EMOJI:
            at += _width(data, at)
    return at


@kernel
def _scan(data: Bytes, text_offsets: Longs, texts: int, roles: Bytes, bounds: Ints, token_offsets: Longs) -> None:
    tokens = 0
    for text in range(texts):
        at, text_end = text_offsets[text], text_offsets[text + 1]
        while at < text_end:
            role = LETTER if _PLAIN[data[at]] else _role(data, at, roles)
            if role in (SPACE, MARK):
                at += _width(data, at)
                continue
            end = _word_end(data, at, roles) if _in_word(role) else _sign_end(data, at, role, roles)
            bounds[2 * tokens] = at
            bounds[2 * tokens + 1] = end
            tokens += 1
            at = end + (data[end] == _SPACE)
        token_offsets[text + 1] = tokens
