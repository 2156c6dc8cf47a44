"""Rules as text: `refund AND NOT "thank you" -> billing`, one a line."""

import math
import re
import unicodedata
from collections.abc import Sequence
from itertools import chain, product

from tmcli.errors import InputError
from tmcli.frozen import frozen

# Terms as written, and whether each must be present or absent.
Clause = tuple[tuple[str, bool], ...]

OTHERWISE = "OTHERWISE"
_KEYWORDS = ("AND", "OR", "NOT", OTHERWISE)
_ARROWS = ("->", "=>", "→")
_MOST_CLAUSES, _MOST_NESTING = 5000, 50
# Word processors curl quotes.
_QUOTED = r'["“„](?:[^"“”]|"")*["”“]'
_TOKEN = re.compile(rf'\s*({_QUOTED}|->|=>|→|[()]|(?:(?!->|=>)[^\s()"“”„→])+)')
_LABEL = re.compile(rf"\s*+(?:(?P<quoted>{_QUOTED})|(?P<bare>.*?\S))(?:\s+#.*)?\s*")
_EXAMPLE = 'write a rule as: refund AND NOT "thank you" -> billing'


@frozen
class Rule:
    path: str
    line: int
    # It holds where any of these does. OTHERWISE has none.
    clauses: list[Clause]
    label: str

    @property
    def where(self) -> str:
        return f"{self.path}, line {self.line}"


class _SyntaxError(Exception):
    pass


def parse_rules(text: str, path: str) -> list[Rule]:
    rules: list[Rule] = []
    path = re.sub(r"^(\.\.?/)+", "", path)
    for number, line in enumerate(re.split(r"\r\n?|\n", unicodedata.normalize("NFC", text)), 1):
        if not line.strip() or line.lstrip().startswith("#"):
            continue
        try:
            if rules and not rules[-1].clauses:
                raise _SyntaxError(f"it comes after {OTHERWISE}, which must be the last rule")
            rules.append(Rule(path, number, *_rule(line)))
        except _SyntaxError as error:
            raise InputError(f"{path}, line {number}: {error}") from None
    if not any(rule.clauses for rule in rules):
        raise InputError(f"{path} holds no rule with a condition; {_EXAMPLE}")
    return rules


def written_rule(clause: Sequence[tuple[str, bool]], label: str) -> str:
    terms = (("" if wanted else "NOT ") + (term if _is_bare(term) else _quoted(term)) for term, wanted in clause)
    label = _quoted(label) if "#" in label or '"' in label else label
    return f"{' AND '.join(terms) or OTHERWISE} -> {label}"


def _is_bare(term: str) -> bool:
    return term.removesuffix("*").isalnum() and term not in _KEYWORDS


def _quoted(text: str) -> str:
    return '"' + text.replace('"', '""') + '"'


def _unquoted(token: str) -> str:
    return token[1:-1].replace('""', '"') if re.fullmatch(_QUOTED, token) else token


def _rule(line: str) -> tuple[list[Clause], str]:
    tokens, position = [], 0
    while (found := _TOKEN.match(line, position)) and found[1] not in _ARROWS:
        tokens.append(found[1])
        position = found.end()
    if found is None:
        raise _SyntaxError("a quote is not closed" if line[position:].strip() else f"there is no ->; {_EXAMPLE}")
    written = _LABEL.fullmatch(line, found.end())
    if not written or not (label := _unquoted(written["quoted"] or written["bare"])):
        raise _SyntaxError(f"there is no label after {found[1]}")
    if [token.upper() for token in tokens] == [OTHERWISE]:
        return [], label
    tokens.reverse()
    clauses = _either(tokens, True, 0)
    if tokens:
        raise _SyntaxError(
            "a bracket is closed that was not opened"
            if tokens[-1] == ")"
            else f"expected AND, OR (in capitals) or -> before {tokens[-1]!r}; put a phrase in double quotes"
        )
    return clauses, label


def _either(tokens: list[str], wanted: bool, depth: int) -> list[Clause]:
    """Tokens are taken from the end. Under NOT, where `wanted` is false, AND and OR change places."""
    alternatives: list[list[Clause]] = []
    while not alternatives or _takes(tokens, "OR"):
        factors = [_factor(tokens, wanted, depth)]
        while _takes(tokens, "AND") or tokens[-1:] == ["NOT"]:
            factors.append(_factor(tokens, wanted, depth))
        alternatives.append(_joined(factors, needs_all=wanted))
    return _joined(alternatives, needs_all=not wanted)


def _factor(tokens: list[str], wanted: bool, depth: int) -> list[Clause]:
    while _takes(tokens, "NOT"):
        wanted = not wanted
    if _takes(tokens, "("):
        if depth >= _MOST_NESTING:
            raise _SyntaxError(f"brackets are nested more than {_MOST_NESTING} deep")
        clauses = _either(tokens, wanted, depth + 1)
        if not _takes(tokens, ")"):
            raise _SyntaxError(f"expected AND, OR or ) before {tokens[-1] if tokens else '->'!r}")
        return clauses
    if not tokens or tokens[-1] in (*_KEYWORDS, ")"):
        raise _SyntaxError(f"expected a word or a quoted phrase before {tokens[-1] if tokens else '->'!r}")
    return [((_unquoted(tokens.pop()), wanted),)]


def _takes(tokens: list[str], token: str) -> bool:
    return tokens[-1:] == [token] and bool(tokens.pop())


def _joined(parts: list[list[Clause]], *, needs_all: bool) -> list[Clause]:
    if not needs_all:
        return [clause for part in parts for clause in part]
    if len(parts) > 1 and math.prod(map(len, parts)) > _MOST_CLAUSES:
        raise _SyntaxError(f"it multiplies out to more than {_MOST_CLAUSES:,} alternatives; split the rule")
    return [tuple(dict.fromkeys(chain(*choice))) for choice in product(*parts)]
