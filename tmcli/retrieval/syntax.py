"""Parses Boolean queries. From loosest to tightest: OR, AND (also unwritten), NOT, NEAR."""

import re
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple, NoReturn

from tmcli.errors import InputError

NEAR_BY_DEFAULT, DEEPEST_NESTING = 10, 50
# Those up to NEAR give a result, and those after NOT join two. A CHAIN narrows a result by the LINKs before it.
PHRASE, NEAR, LINK, CHAIN, NOT, ALL, ANY = range(7)
_QUOTES = '"“”„«»'
_TOKEN = re.compile(
    rf"(?P<phrase>[{_QUOTES}][^{_QUOTES}]*[{_QUOTES}](?:~\d{{1,9}})?)|(?P<unclosed>[{_QUOTES}])"
    rf"|(?P<open>[(（])|(?P<close>[)）])|(?P<word>[^\s()（）{_QUOTES}]+)"
)
_QUOTE = re.compile(f"[{_QUOTES}]~?")
_OPERATORS = {"and": "and", "&": "and", "&&": "and", "or": "or", "|": "or", "||": "or", "not": "not"}

# Its words as they were typed, so that each may be several terms or none; its position; and whether it counts for a
# document rather than against it.
Phrase = tuple[list[str], int, bool]
# A kind; two ranges of phrases, which are the sides of a NEAR, and of which a PHRASE or a LINK has the first; and a
# distance, which for a LINK is from the one before. In its place a CHAIN has the number of its LINKs.
Operation = tuple[int, int, int, int, int, int]
_NOT, _ALL, _ANY = ((kind, 0, 0, 0, 0, 0) for kind in (NOT, ALL, ANY))


class Query(NamedTuple):
    phrases: list[Phrase]
    # In postfix order.
    operations: list[Operation]


def syntax_error(query: str, position: int, problem: str) -> InputError:
    start = max(position - 60, 0)
    shown = "".join(c if c.isprintable() else " " for c in query[start : position + 40])
    return InputError(
        f"{problem}, at position {position + 1} of the query:\n  {shown}\n  {'^':>{position - start + 1}}"
    )


# A batch is checked as a whole before any of it is answered.
@lru_cache(50_000)
def parse(query: str) -> Query:
    return _Parser(query).whole()


def _kind(match: re.Match[str]) -> str:
    if match.lastgroup != "word":
        return str(match.lastgroup)
    # "near" is a common word, so alone it is an operator only in capitals.
    return "near" if match[0] == "NEAR" or match[0][:5].lower() == "near/" else _OPERATORS.get(match[0].lower(), "word")


class _Parser:
    """Each rule adds its operations, and tells whether they are only alternative phrases, as a side of NEAR must be."""

    def __init__(self, query: str) -> None:
        self._query, self._depth, self._is_wanted = query, 0, True
        self._ahead = [("end", "", len(query)), *[(_kind(m), m[0], m.start()) for m in _TOKEN.finditer(query)][::-1]]
        self._phrases: list[Phrase] = []
        self._operations: list[Operation] = []

    def _fail(self, position: int, problem: str) -> NoReturn:
        raise syntax_error(self._query, position, problem)

    def _accept(self, kind: str) -> bool:
        return self._ahead[-1][0] == kind and bool(self._ahead.pop())

    def whole(self) -> Query:
        self._any()
        if self._ahead[-1][0] == "close":
            self._fail(self._ahead[-1][2], "this bracket closes nothing")
        return Query(self._phrases, self._operations)

    def _any(self) -> bool:
        has_places = self._all()
        while self._accept("or"):
            has_places &= self._all()
            self._operations.append(_ANY)
        return has_places

    def _all(self) -> bool:
        has_places = self._negation()
        while self._ahead[-1][0] not in ("or", "close", "end"):
            self._accept("and")
            self._negation()
            self._operations.append(_ALL)
            has_places = False
        return has_places

    def _negation(self) -> bool:
        was_wanted = self._is_wanted
        while self._accept("not"):
            self._is_wanted = not self._is_wanted
        has_places = self._nearness()
        if self._is_wanted == was_wanted:
            return has_places
        self._is_wanted = was_wanted
        self._operations.append(_NOT)
        return False

    def _nearness(self) -> bool:
        first, start = len(self._phrases), len(self._operations)
        has_places = self._operand()
        if self._ahead[-1][0] != "near":
            return has_places
        bounds, distances = [first, len(self._phrases)], []
        while self._ahead[-1][0] == "near":
            _, text, position = self._ahead.pop()
            if text != "NEAR" and not re.fullmatch(r"[1-9]\d{0,8}", text[5:]):
                self._fail(position, "NEAR takes a distance in words, as in NEAR/5")
            if not (self._operand() and has_places):
                self._fail(position, "NEAR joins words, phrases, or alternatives of them in brackets")
            bounds.append(len(self._phrases))
            distances.append(int(text[5:] or NEAR_BY_DEFAULT))
        del self._operations[start:]
        return self._chain(bounds, distances)

    def _chain(self, bounds: list[int], distances: list[int]) -> bool:
        """Each range of phrases is near the next."""
        for link, distance in enumerate(distances):
            first, middle, last = bounds[link : link + 3]
            self._operations += [(NEAR, first, middle, middle, last, distance), *[_ALL] * (link > 0)]
        if len(distances) > 1:  # The pairs may have met at different occurrences.
            sides = zip(pairwise(bounds), [0, *distances], strict=True)
            self._operations += [(LINK, first, last, 0, 0, distance) for (first, last), distance in sides]
            self._operations.append((CHAIN, 0, 0, 0, 0, len(distances) + 1))
        return False

    def _operand(self) -> bool:
        kind, text, position = self._ahead.pop()
        if kind == "word":
            if text[0] == "-" and text[1:2].isalpha():
                self._fail(position, "to leave a word out, write NOT before it")
            return self._phrase(self._words(text, position), position)
        if kind == "phrase":
            inside, slack = _QUOTE.split(text)[1:]
            words = self._words(inside, position + 1)
            if not slack or len(words) < 2:
                return self._phrase(words, position)
            bounds = [*range(len(self._phrases), len(self._phrases) + len(words) + 1)]
            self._phrases += [([word], position, self._is_wanted) for word in words]
            return self._chain(bounds, [int(slack) + 1] * (len(words) - 1))
        if kind == "open":
            return self._bracketed(position)
        if kind == "unclosed":
            self._fail(position, "this quotation mark is never closed")
        advice = "" if kind in ("end", "close") else f"; to search for {text}, put it in quotes"
        raise syntax_error(self._query, position, f"a word or a phrase is missing{advice}")

    def _phrase(self, words: list[str], position: int) -> bool:
        self._operations.append((PHRASE, len(self._phrases), len(self._phrases) + 1, 0, 0, 0))
        self._phrases.append((words, position, self._is_wanted))
        return True

    def _bracketed(self, position: int) -> bool:
        self._depth += 1
        if self._depth > DEEPEST_NESTING:
            self._fail(position, f"brackets are nested more than {DEEPEST_NESTING} deep")
        has_places = self._any()
        if not self._accept("close"):
            self._fail(position, "this bracket is never closed")
        self._depth -= 1
        return has_places

    def _words(self, text: str, position: int) -> list[str]:
        if "*" in text and (star := re.search(r"(?<!\S)\*|\*(?=[^\s*])", text)):
            self._fail(position + star.start(), "* can only end a word")
        return text.split()
