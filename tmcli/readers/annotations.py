"""Rows whose labels are on tokens or spans. They become documents with `tags`, or with `spans` and `relations`."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import chain
from typing import Any

from tmcli.readers import batches, names, roles
from tmcli.readers.documents import RELATIONS, SPANS, TAGS, TOKENS, Choices, Documents
from tmcli.readers.fields import FieldReader, blank_documents
from tmcli.readers.formats._sentences import DOCUMENT, OTHER_LINES, SENTENCE_ID
from tmcli.readers.records import Rows
from tmcli.readers.registry import SENTENCE_FORMATS
from tmcli.readers.source import Source
from tmcli.readers.stretches import ImpossibleError, is_span, stretches_of, unwrapped
from tmcli.tagging.schemes import OUTSIDE, has_prefix, parsed, scheme_family

LAST_COLUMN = "the last column"
_SPAN_NAMES = ("spans", "entities", "label", "labels", "ents", "annotations")
_TAG_NAMES = ("tags", "ner_tags", "ner", "labels", "label", "upos", "pos_tags", "pos")
_BLANKS = {"_", "-"}


def is_annotated(source: Source, rows: Rows, like: Choices | None) -> bool:
    """Spans beside a class for the whole document are metadata, unless --label names them."""
    options = source.options
    if source.format in SENTENCE_FORMATS or (like and like.tagged):
        return True
    if like or options.target or options.label == (roles.NONE,) or not (found := _column(source, rows, None)):
        return False
    usual = names.matching(names.LABEL + names.TARGET + names.CATEGORY, rows.columns, nested=False)
    classes = [name for name in usual if any(isinstance(cell, str | int | float) for cell in rows.columns[name])]
    if classes and not options.label:
        source.note(f"took {classes[0]!r} to learn from; --label {found} would train a tagger")
    return bool(options.label) or not classes


def _holds_spans(cells: list[Any]) -> bool:
    return any(isinstance(cell, list) and any(map(is_span, cell[:1])) for cell in map(unwrapped, cells))


def _is_parallel(cells: list[Any], rows: Rows) -> bool:
    """Whether most of the cells are lists with an item for each token."""
    pairs = zip(cells, rows.columns.get(TOKENS, ()), strict=False)
    fits = sum(isinstance(a, list) and isinstance(b, list) and len(a) == len(b) for a, b in pairs)
    return 2 * fits >= len(cells) - cells.count(None) and fits > 0


def _column(source: Source, rows: Rows, like: Choices | None) -> str | None:
    """The column with the annotations."""
    flagged, columns = source.options.label, rows.columns
    if flagged == (roles.NONE,):
        return None
    if source.format in SENTENCE_FORMATS:
        own = [name for name in columns if name not in ("text", SENTENCE_ID, DOCUMENT, OTHER_LINES)]
        if flagged:
            if (found := roles.find_column(flagged[0], own)) in (None, TOKENS) or len(flagged) > 1:
                raise source.error(f"--label takes one column of tags, by name or number; there are: {', '.join(own)}")
            return found
        if like and like.label and like.label[0] in own:
            return like.label[0]
        return "upos" if source.format == "conllu" else own[-1] if own[-1] != TOKENS else None
    if flagged:
        spans = tags = [*filter(None, [roles.find_column(flagged[0], list(columns))])]
    else:
        earlier = like.label if like else ()
        spans, tags = (names.matching([*earlier, *usual], columns) for usual in (_SPAN_NAMES, _TAG_NAMES))
    fitting = [name for name in spans if _holds_spans(columns[name])]
    fitting += [name for name in tags if name != TOKENS and _is_parallel(columns[name], rows)]
    fitting += [name for name in spans if like and like.tagged and [] in columns[name]]
    return next(iter(fitting), None)


def annotated(source: Source, table: Iterable[Rows], like: Choices | None) -> Iterator[tuple[Documents, Choices]]:
    fields, reader, choices = FieldReader(source.options, source.account, dates_optional=True), _Reader(source), None
    column = None
    for rows in table:
        column = column or _column(source, rows, like)
        _complete_texts(rows, source)
        if choices is None or (column and not choices.label):
            choices = _choices(source, rows, column, like)
        documents = fields.fill(blank_documents(source.name, rows), replace(choices, label=()))
        if source.format in SENTENCE_FORMATS and DOCUMENT in rows.columns:
            documents.threads = [(name,) if name else () for name in documents.columns[DOCUMENT]]
        if source.place.part and not choices.part:
            documents.part = [source.place.part] * len(documents.line)
        if column:
            documents = reader.read(documents, column)
        yield documents, replace(choices, encoding=source.encoding, spans=reader.family not in (None, "plain"))


def _complete_texts(rows: Rows, source: Source) -> None:
    if TOKENS in rows.columns and source.format not in SENTENCE_FORMATS:
        tokens = rows.columns[TOKENS]
        for at, own in enumerate(tokens):
            if isinstance(own, list) and own and not isinstance(own[0], dict):
                tokens[at] = [str(token) or "_" for token in own]
        if not source.options.text and not names.matching(names.TEXT, rows.columns):
            rows.columns["text"] = [" ".join(map(str, own)) if isinstance(own, list) else own for own in tokens]


def _choices(source: Source, rows: Rows, column: str | None, like: Choices | None) -> Choices:
    columns, label = list(rows.columns), column
    if source.format in SENTENCE_FORMATS:
        found = Choices(source.format, None, ("text",), id=SENTENCE_ID if SENTENCE_ID in columns else None)
        # Later columns are often made from the tag, and all those of CoNLL-U are.
        before = columns[: columns.index(column)] if column and source.format == "conll" else []
        given = [name for name in before if name not in (TOKENS, "number")]
        if column and source.format == "conll" and not source.options.label and not (like and column in like.label):
            label = LAST_COLUMN
    else:
        plain = {name: cells for name, cells in rows.columns.items() if list not in set(map(type, cells))}
        unlabelled = replace(source, options=replace(source.options, label=(roles.NONE,)))
        found = roles.choose(unlabelled, Rows(plain, rows.line), like, need_text=True)
        given = [n for n in columns if re.fullmatch(r"column\d+", n) and column in columns[columns.index(n) + 1 :]]
    return replace(found, label=(label,) if label else (), tagged=True, given=tuple(given))


class _Reader:
    def __init__(self, source: Source) -> None:
        self._source = source
        # As `scheme_family` tells it, from the first rows that show it.
        self.family: str | None = None

    def read(self, documents: Documents, column: str) -> Documents:
        count, columns = len(documents.line), dict(documents.columns)
        given = columns.pop(column, None)
        cells = [*map(unwrapped, given or [None] * count)]
        as_tags = self._source.format in SENTENCE_FORMATS or (
            TOKENS in columns and any(own and isinstance(own, list) and not is_span(own[0]) for own in cells)
        )
        if as_tags:
            if self._source.format not in SENTENCE_FORMATS:
                cells = [[str(tag).strip() for tag in own] if isinstance(own, list) else own for own in cells]
            self.family = self.family or scheme_family(
                Counter(chain.from_iterable(c for c in cells if type(c) is list))
            )
        else:
            self.family = "prefixed"
        tokens, links, answers = (columns.get(name) or [None] * count for name in (TOKENS, RELATIONS, "answer"))
        marks: list[Any] = []
        relations: list[Any] = []
        labels, kept = list[tuple[str, ...]](), []
        for row, (text, cell) in enumerate(zip(documents.text, cells, strict=True)):
            line, related = documents.line[row], None
            # In Prodigy, an accepted record may lack its empty list, and the spans of any other are not to be trusted.
            cell = None if answers[row] in ("reject", "ignore") else cell or [] if answers[row] == "accept" else cell
            try:
                if cell is None or (as_tags and _BLANKS.issuperset(cell)):
                    cell, types = None, set()
                elif as_tags:
                    types = self._types(cell, tokens[row])
                else:
                    cell, related = stretches_of(text, cell, links[row] or [])
                    types = {kind for _, _, kind in cell}
            except ImpossibleError as error:
                reason, *place = error.args
                within = sum(place) if self._source.format == "conll" else 0
                self._source.reject(line + within, reason, text)
            else:
                kept.append(row)
                marks.append(cell)
                relations.append(related or None)
                labels.append(tuple(sorted(types)))
        documents = replace(documents, columns={n: c for n, c in columns.items() if n not in (TAGS, SPANS, RELATIONS)})
        documents = documents if len(kept) == count else batches.take(documents, kept)
        documents.columns |= {TAGS if as_tags else SPANS: marks, **({RELATIONS: relations} if any(relations) else {})}
        return replace(documents, labels=labels)

    def _types(self, tags: Any, tokens: Any) -> set[str]:
        if not isinstance(tags, list) or not isinstance(tokens, list) or len(tags) != len(tokens) or "" in tags:
            raise ImpossibleError("there must be a list of tokens, and a list with one tag for each")
        distinct = set(tags)
        if self.family == "plain":
            return distinct
        distinct.discard(OUTSIDE)
        if self.family == "prefixed" and not all(map(has_prefix, distinct)):
            at = next(at for at, tag in enumerate(tags) if tag != OUTSIDE and not has_prefix(tag))
            raise ImpossibleError(f"the tag {tags[at]!r} is neither O nor like B-TYPE, as the others are", at)
        return {parsed(tag)[1] for tag in distinct}
