"""Parses Boolean queries. From loosest to tightest: OR, AND (also unwritten), NOT, NEAR."""

import re
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple, NoReturn

from tmcli.errors import InputError
from tmcli.frozen import frozen

NEAR_BY_DEFAULT, DEEPEST_NESTING = 10, 50
_QUOTES = '"“”„«»'
_TOKEN = re.compile(
    rf"(?P<phrase>[{_QUOTES}][^{_QUOTES}]*[{_QUOTES}](?:~\d{{1,9}})?)|(?P<unclosed>[{_QUOTES}])"
    rf"|(?P<open>[(（])|(?P<close>[)）])|(?P<word>[^\s()（）{_QUOTES}]+)"
)
_OPERATORS = {"and": "and", "&": "and", "&&": "and", "or": "or", "|": "or", "||": "or", "not": "not"}


class Word(NamedTuple):
    """As it was typed, so it may be several terms, or none."""

    text: str
    is_prefix: bool


@frozen
class Phrase:
    words: tuple[Word, ...]
    position: int


@frozen
class Near:
    left: "Node"
    right: "Node"
    distance: int


@frozen
class Not:
    part: "Node"


@frozen
class All:
    parts: tuple["Node", ...]


@frozen
class AnyOf:
    parts: tuple["Node", ...]


Node = Phrase | Near | Not | All | AnyOf


def syntax_error(query: str, position: int, problem: str) -> InputError:
    start = max(position - 60, 0)
    shown = "".join(c if c.isprintable() else " " for c in query[start : position + 40])
    return InputError(
        f"{problem}, at position {position + 1} of the query:\n  {shown}\n  {'^':>{position - start + 1}}"
    )


# A batch is checked as a whole before any of it is answered.
@lru_cache(50_000)
def parse(query: str) -> Node:
    return _Parser(query).whole()


def _kind(match: re.Match[str]) -> str:
    if match.lastgroup != "word":
        return str(match.lastgroup)
    # "near" is a common word, so alone it is an operator only in capitals.
    return "near" if match[0] == "NEAR" or match[0][:5].lower() == "near/" else _OPERATORS.get(match[0].lower(), "word")


def _has_places(node: Node) -> bool:
    return isinstance(node, Phrase) or (isinstance(node, AnyOf) and all(map(_has_places, node.parts)))


def _joined(kind: type[All] | type[AnyOf], parts: list[Node]) -> Node:
    return parts[0] if len(parts) == 1 else kind(tuple(parts))


class _Parser:
    def __init__(self, query: str) -> None:
        self._query, self._depth = query, 0
        self._ahead = [("end", "", len(query)), *[(_kind(m), m[0], m.start()) for m in _TOKEN.finditer(query)][::-1]]

    def _fail(self, position: int, problem: str) -> NoReturn:
        raise syntax_error(self._query, position, problem)

    def _next_is(self, *kinds: str) -> bool:
        return self._ahead[-1][0] in kinds

    def _accept(self, kind: str) -> bool:
        return self._next_is(kind) and bool(self._ahead.pop())

    def whole(self) -> Node:
        node = self._any()
        if self._next_is("close"):
            self._fail(self._ahead[-1][2], "this bracket closes nothing")
        return node

    def _any(self) -> Node:
        parts = [self._all()]
        while self._accept("or"):
            parts.append(self._all())
        return _joined(AnyOf, parts)

    def _all(self) -> Node:
        parts = [self._negation()]
        while not self._next_is("or", "close", "end"):
            self._accept("and")
            parts.append(self._negation())
        return _joined(All, parts)

    def _negation(self) -> Node:
        is_negated = False
        while self._accept("not"):
            is_negated = not is_negated
        return Not(self._nearness()) if is_negated else self._nearness()

    def _nearness(self) -> Node:
        left = self._operand()
        links: list[Node] = []
        while self._next_is("near"):
            _, text, position = self._ahead.pop()
            if text != "NEAR" and not re.fullmatch(r"[1-9]\d{0,8}", text[5:]):
                self._fail(position, "NEAR takes a distance in words, as in NEAR/5")
            right = self._operand()
            if not (_has_places(left) and _has_places(right)):
                self._fail(position, "NEAR joins words, phrases, or alternatives of them in brackets")
            links.append(Near(left, right, int(text[5:] or NEAR_BY_DEFAULT)))
            left = right
        return _joined(All, links or [left])

    def _operand(self) -> Node:
        kind, text, position = self._ahead.pop()
        if kind == "word":
            if text[0] == "-" and text[1:2].isalpha():
                self._fail(position, "to leave a word out, write NOT before it")
            return Phrase(self._words(text, position), position)
        if kind == "phrase":
            inside, slack = re.split(f"[{_QUOTES}]~?", text)[1:]
            words = self._words(inside, position + 1)
            if not slack or len(words) < 2:
                return Phrase(words, position)
            pairs = pairwise(Phrase((word,), position) for word in words)
            return _joined(All, [Near(left, right, int(slack) + 1) for left, right in pairs])
        if kind == "open":
            return self._bracketed(position)
        if kind == "unclosed":
            self._fail(position, "this quotation mark is never closed")
        advice = "" if kind in ("end", "close") else f"; to search for {text}, put it in quotes"
        raise syntax_error(self._query, position, f"a word or a phrase is missing{advice}")

    def _bracketed(self, position: int) -> Node:
        self._depth += 1
        if self._depth > DEEPEST_NESTING:
            self._fail(position, f"brackets are nested more than {DEEPEST_NESTING} deep")
        node = self._any()
        if not self._accept("close"):
            self._fail(position, "this bracket is never closed")
        self._depth -= 1
        return node

    def _words(self, text: str, position: int) -> tuple[Word, ...]:
        if "*" in text and (star := re.search(r"(?<!\S)\*|\*(?=[^\s*])", text)):
            self._fail(position + star.start(), "* can only end a word")
        return tuple(Word(word.rstrip("*"), word.endswith("*")) for word in text.split())
