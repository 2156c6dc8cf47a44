"""Which column of a table holds tags or spans."""

from itertools import chain
from typing import Any

from tmcli.readers import names, roles
from tmcli.readers.documents import TOKENS, Choices
from tmcli.readers.formats._sentences import DOCUMENT, OTHER_LINES, SENTENCE_ID
from tmcli.readers.records import Rows
from tmcli.readers.registry import SENTENCE_FORMATS
from tmcli.readers.source import Source
from tmcli.readers.stretches import is_span, unwrapped
from tmcli.tagging.schemes import OUTSIDE, has_prefix

LAST_COLUMN = "the last column"
_SPAN_NAMES = ("spans", "entities", "label", "labels", "ents", "annotations")
_TAG_NAMES = ("tags", "ner_tags", "ner", "labels", "label", "upos", "pos_tags", "pos")
_NESTED_SHARE = 0.9


def annotation_column(source: Source, rows: Rows, like: Choices | None) -> str | None:
    found = annotation_columns(source, rows, like)
    if len(found) > 1 and not like:
        source.note(f"took the annotations in {found[0]!r}, not {found[1]!r}; --label chooses")
    return next(iter(found), None)


def annotation_columns(source: Source, rows: Rows, like: Choices | None) -> list[str]:
    """Those that would do, best first."""
    flagged, columns = source.options.label, rows.columns
    if flagged == (roles.NONE,):
        return []
    if source.format in SENTENCE_FORMATS:
        return [*filter(None, [_sentence_column(source, rows, like.label if like else ())])]
    if flagged:
        spans = tags = [*filter(None, (roles.find_column(name, list(columns)) for name in flagged))]
    else:
        earlier = like.label if like else ()
        spans, tags = (names.matching([*earlier, *usual], columns) for usual in (_SPAN_NAMES, _TAG_NAMES))
    fitting = [name for name in spans if _holds_spans(columns[name])]
    fitting += [name for name in tags if name != TOKENS and _is_parallel(columns[name], rows)]
    fitting += [name for name in spans if like and like.tagged and [] in columns[name]]
    if fitting and len(flagged) > 1:
        raise source.error("--label takes one column of spans or tags; ingest each under its own --name")
    return list(dict.fromkeys(fitting))


def token_columns(rows: Rows) -> list[str]:
    """Of a file of sentences: the columns that were written in it."""
    return [name for name in rows.columns if name not in ("text", SENTENCE_ID, DOCUMENT, OTHER_LINES)]


def _sentence_column(source: Source, rows: Rows, earlier: tuple[str, ...]) -> str | None:
    own = token_columns(rows)
    if flagged := source.options.label:
        if (found := roles.find_column(flagged[0], own)) in (None, TOKENS) or len(flagged) > 1:
            raise source.error(f"--label takes one column of tags, by name or number; there are: {', '.join(own)}")
        return found
    if earlier and earlier[0] in own:
        return earlier[0]
    if source.format == "conllu":
        return "upos"
    tags, last = own[own.index(TOKENS) + 1 :], len(own)
    while earlier != (LAST_COLUMN,) and len(tags) > 1 and _is_nested(rows.columns[tags[-1]], rows.columns[tags[-2]]):
        tags.pop()
    if tags and (outer := own.index(tags[-1]) + 1) < last:
        source.note(f"took the spans of column {outer}, not those within them; --label {last} would take these")
    return tags[-1] if tags else None


def _is_nested(inner: list[list[str]], outer: list[list[str]]) -> bool:
    """Whether a column marks a few names within those of another, as GermEval's does."""
    distinct = set(chain.from_iterable(outer))
    # Names lie within noun phrases too, and there the names are what is wanted.
    if not all(tag == OUTSIDE or (has_prefix(tag) and tag[2:] != "NP") for tag in distinct):
        return False
    pairs = list(zip(chain.from_iterable(inner), chain.from_iterable(outer), strict=True))
    within = [has_prefix(own) and around != OUTSIDE for own, around in pairs if own not in (OUTSIDE, "_")]
    marked = sum(around != OUTSIDE for _, around in pairs)
    return 2 * len(within) <= marked > 0 and sum(within) >= _NESTED_SHARE * len(within)


def _holds_spans(cells: list[Any]) -> bool:
    return any(isinstance(cell, list) and any(map(is_span, cell[:1])) for cell in map(unwrapped, cells))


def _is_parallel(cells: list[Any], rows: Rows) -> bool:
    """Whether most of the cells are lists with an item for each token."""
    pairs = zip(cells, rows.columns.get(TOKENS, ()), strict=False)
    fits = sum(isinstance(a, list) and isinstance(b, list) and len(a) == len(b) for a, b in pairs)
    return 2 * fits >= len(cells) - cells.count(None) and fits > 0
