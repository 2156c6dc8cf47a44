"""Spans written as a tag for each token: IOB1, IOB2, BIOES and their kin. Imports no array library."""

from collections import Counter
from collections.abc import Iterable, Sequence
from functools import lru_cache
from itertools import pairwise

OUTSIDE = "O"
# The type of a span whose tags are a bare B and I.
UNTYPED = "_"
# A span's first token, the one after its last, and its type.
Span = tuple[int, int, str]

# The prefixes of a span's first, inner and last tokens, and of a span of one token.
SCHEMES = {"iob2": "BIIB", "iob1": "IIII", "bioes": "BIES", "bilou": "BILU", "bmes": "BMES", "io": "IIII"}
_ROLES = {"B": "B", "I": "I", "M": "I", "E": "E", "L": "E", "S": "S", "U": "S"}


def has_prefix(tag: str) -> bool:
    return tag[:1] in _ROLES and (len(tag) == 1 or (tag[1] == "-" and len(tag) > 2))


@lru_cache(maxsize=4096)
def parsed(tag: str) -> tuple[str, str]:
    """Its role (B, I, E, S or O) and type. A tag with no prefix is inside a span."""
    if tag == OUTSIDE:
        return OUTSIDE, ""
    return (_ROLES[tag[0]], tag[2:] or UNTYPED) if has_prefix(tag) else ("I", tag)


def scheme_family(counts: Counter[str]) -> str | None:
    """`prefixed` or `io` if these tags mark spans, `plain` if each stands alone, and None if all are outside."""
    inside = counts.total() - counts[OUTSIDE]
    if not inside:
        return None
    if 2 * sum(count for tag, count in counts.items() if has_prefix(tag)) > inside:
        return "prefixed"
    return "io" if 2 * counts[OUTSIDE] >= inside and counts.most_common(1)[0][0] == OUTSIDE else "plain"


def spans_of(tags: Sequence[str], sentences: Iterable[int]) -> list[Span]:
    """As conlleval reads them: a tag that cannot continue a span starts one. `sentences` are offsets."""
    spans: list[Span] = []
    for first, end in pairwise(sentences):
        start, open_type = first, ""
        for at in range(first, end):
            role, kind = parsed(tags[at])
            if open_type and (kind != open_type or role in "BS"):
                spans.append((start, at, open_type))
                open_type = ""
            if kind and not open_type:
                start, open_type = at, kind
            if role in "ES":
                spans.append((start, at + 1, kind))
                open_type = ""
        if open_type:
            spans.append((start, end, open_type))
    return spans


def scheme_of(tags: Sequence[str], spans: Sequence[Span]) -> str:
    prefixes = {tag[0] for tag in set(tags) if has_prefix(tag)}
    for letters, scheme in ("M", "bmes"), ("LU", "bilou"), ("ES", "bioes"):
        if prefixes.intersection(letters):
            return scheme
    if spans and not prefixes:
        return "io"
    return "iob1" if 2 * sum(tags[start][0] == "I" for start, _, _ in spans) > len(spans) else "iob2"


def tags_of(spans: Iterable[Span], size: int, scheme: str, sentences: Iterable[int] = ()) -> list[str]:
    """For `size` tokens, from spans in order. Only IOB1 needs to know where `sentences` start."""
    tags, (first, inner, last, single) = [OUTSIDE] * size, list(SCHEMES[scheme])
    starts, previous = set(sentences if scheme == "iob1" else ()), (-1, "")
    for start, end, kind in spans:
        ending = "" if kind == UNTYPED else f"-{kind}"
        if scheme == "io":
            tags[start:end] = [kind] * (end - start)
        elif end - start == 1:
            tags[start] = single + ending
        else:
            tags[start:end] = [first + ending, *[inner + ending] * (end - start - 2), last + ending]
        if scheme == "iob1" and previous == (start, kind) and start not in starts:
            tags[start] = "B" + ending
        previous = end, kind
    return tags
