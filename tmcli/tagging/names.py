"""Finds names by their capitals, where there is no tagger, and tells which spellings are one name."""

from collections import Counter
from collections.abc import Sequence
from functools import cache, lru_cache
from unicodedata import category, normalize

import numpy as np

from tmcli.tagging.passages import Passages
from tmcli.tagging.schemes import Span
from tmcli.text.characters import UNSPACED, first_roles

NAME, COMPANY = "name", "company"
_LEGAL_FORMS = frozenset(
    "inc incorporated corp corporation co cos company ltd limited plc llc lp ag sa nv bv ab spa gmbh kg oy pty".split()  # noqa: SIM905
)
_JOINERS = frozenset({"&", "-", "/"})
_PARTICLES = frozenset({"de", "del", "della", "di", "du", "da", "van", "von", "der", "la", "le"})
_LONGEST = 8
# The share of a word's uses within sentences that must have a capital for it to be a name by itself.
_NAME_SHARE = 0.9


@lru_cache(maxsize=1 << 16)
def _bare(word: str) -> str:
    """Letters and digits, and the marks that are the vowels of Indic scripts."""
    return "".join(own for own in normalize("NFC", word).casefold() if category(own)[0] in "LMN")


@lru_cache(maxsize=1 << 16)
def _is_unspaced(character: str) -> bool:
    return bool(first_roles([character])[0] == UNSPACED)


def name_key(words: Sequence[str]) -> tuple[str, ...]:
    """Equal for `ACME Corp.` and `Acme`."""
    return _key(tuple(words))


@lru_cache(maxsize=1 << 16)
def _key(words: tuple[str, ...]) -> tuple[str, ...]:
    key: list[str] = []
    for word in filter(None, map(_bare, words)):
        # 北京 is no short form of 北京大学, and a name is the same however it is cut.
        if key and not word.isascii() and _is_unspaced(word[0]):
            key[-1] += word
        else:
            key.append(word)
    while len(key) > 1 and (key[-1] in _LEGAL_FORMS or key[-1] == "and"):
        key.pop()
    return tuple(key[1:] if key[:1] == ["the"] and key[1:] else key)


def capitalised_names(passages: Passages, stop_words: frozenset[str]) -> list[Span]:
    """Runs of capitalised words. A headline, in which every word has capitals, has none.

    One that ends in a legal form is a company.
    """
    forms, sentences = passages.forms, passages.sentences
    if not forms:
        return []
    distinct, numbers = passages.distinct
    cases = {form: form[0].isupper() or (form[0].isdigit() and form.isupper()) for form in distinct}
    is_capital = np.fromiter(cases.values(), bool)[numbers]
    has_small = np.logical_or.reduceat(np.fromiter(map(str.islower, distinct), bool)[numbers], sentences[:-1])
    places = np.flatnonzero(is_capital)
    owners = passages.sentence_of(places)
    places, owners = places[has_small[owners]], owners[has_small[owners]]
    spans, end = list[Span](), 0
    for start, first, last in zip(
        *(own.tolist() for own in (places, sentences[owners], sentences[owners + 1])), strict=True
    ):
        if start < end or (forms[start].lower() in stop_words and (start == first or not forms[start].isupper())):
            continue
        end = start + 1
        while end < last and (step := _step(forms, end, last, cases)):
            end += step
        # A name in brackets, as a ticker is, only repeats the one before it.
        is_aside = start > first and end < last and forms[start - 1] + forms[end] in ("<>", "()")
        if (
            end - start <= _LONGEST
            and not (is_aside and spans and spans[-1][1] == start - 1)
            and name_key(forms[start:end])[0] not in _LEGAL_FORMS
        ):
            spans.append((start, end, COMPANY if forms[end - 1].lower() in _LEGAL_FORMS else NAME))
    return spans


def sure_names(passages: Passages, spans: list[Span]) -> list[Span]:
    """Without the words that may owe their capital to opening a sentence, or to emphasis."""
    forms, (distinct, numbers), sentences = passages.forms, passages.distinct, passages.sentences
    words_at = np.append(np.flatnonzero(np.array([form[0].isalnum() for form in distinct], bool)[numbers]), len(forms))
    firsts = words_at[np.searchsorted(words_at, sentences[:-1])]
    firsts = np.where(firsts < sentences[1:], firsts, sentences[:-1])
    uses = np.bincount(np.delete(numbers, firsts), minlength=len(distinct))
    openings, inner = set(firsts.tolist()), Counter(dict(zip(distinct, uses.tolist(), strict=True)))

    @cache
    def is_name(word: str) -> bool:
        return len(word) > 1 and word[0].isalpha() and inner[word] > _NAME_SHARE * (inner[word] + inner[word.lower()])

    kept = []
    for start, end, kind in spans:
        first = start + (start in openings and not inner[forms[start]] and inner[forms[start].lower()] > 0)
        words = forms[first:end]
        if start in openings and forms[start + 1 : end] == ["I"]:  # As in `Tonight I ask`.
            continue
        if not words or not words[0][0].isalnum() or words[0].lower() in _LEGAL_FORMS:
            continue
        if all(map(is_name, words)) or (len(words) > 1 and not "".join(words).isupper()):
            kept.append((first, end, kind))
    return kept


def _step(forms: list[str], at: int, last: int, cases: dict[str, bool]) -> int:
    """How many more tokens the name that has reached `at` takes."""
    word, before = forms[at], forms[at - 1]
    following = forms[at + 1] if at + 1 < last else ""
    if before.lower() in _LEGAL_FORMS:
        return int(word.lower() in _LEGAL_FORMS)
    if cases[word]:
        return 1
    is_initial = word == "." and (len(before) == 1 or "." in before)
    is_before_form = word in ("and", ",") and following.lower() in _LEGAL_FORMS
    return (
        2
        if following and cases[following] and (word in _JOINERS or word in _PARTICLES or is_initial or is_before_form)
        else 0
    )
