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
from tmcli.readers.formats._sentences import DOCUMENT, SENTENCE_ID
from tmcli.readers.offsets import SpanReader
from tmcli.readers.records import Rows
from tmcli.readers.registry import SENTENCE_FORMATS
from tmcli.readers.source import Source
from tmcli.readers.stretches import ImpossibleError, is_span, unwrapped
from tmcli.readers.tag_columns import LAST_COLUMN, annotation_column, annotation_columns, token_columns
from tmcli.tagging.schemes import OUTSIDE, has_prefix, parsed, scheme_family

_BLANKS = {"_", "-"}
_KINDS = {True: "spans, such as entities", False: "a tag for each token, such as its part of speech"}


def is_annotated(source: Source, rows: Rows, like: Choices | None) -> bool:
    """Spans beside a class for the whole document are metadata, unless --label names them."""
    options = source.options
    if source.format in SENTENCE_FORMATS or (like and like.tagged):
        return True
    if like or options.target or not (found := next(iter(annotation_columns(source, rows, None)), None)):
        return False
    usual = names.matching(names.LABEL + names.TARGET + names.CATEGORY, rows.columns, nested=False)
    classes = [name for name in usual if any(isinstance(cell, str | int | float) for cell in rows.columns[name])]
    if classes and not options.label:
        source.note(f"took {classes[0]!r} to learn from; --label {found} would train a tagger")
    return bool(options.label) or not classes


def annotated(source: Source, table: Iterable[Rows], like: Choices | None) -> Iterator[tuple[Documents, Choices]]:
    fields, reader = FieldReader(source.options, source.account, dates_optional=True), _Reader(source, like)
    choices = column = None
    for rows in table:
        column = column or annotation_column(source, rows, like)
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
        is_last = source.format == "conll" and column == token_columns(rows)[-1]
        if is_last and not source.options.label and not (like and column in like.label):
            label = LAST_COLUMN
    else:
        plain = {name: cells for name, cells in rows.columns.items() if list not in set(map(type, cells))}
        unlabelled = replace(source, options=replace(source.options, label=(roles.NONE,)))
        found = roles.choose(unlabelled, Rows(plain, rows.line), like, need_text=True)
        given = [n for n in columns if re.fullmatch(r"column\d+", n) and column in columns[columns.index(n) + 1 :]]
    return replace(found, label=(label,) if label else (), tagged=True, given=tuple(given))


class _Reader:
    def __init__(self, source: Source, like: Choices | None) -> None:
        self._source, self._spans = source, SpanReader(source.options.offsets)
        # As `scheme_family` tells it, from the first rows that show it.
        self.family: str | None = None
        if source.account.tag_origins is None:
            earlier = {like.spans: "what was read earlier"} if like and like.tagged and like.label else {}
            source.account.tag_origins = earlier
        self._origins = source.account.tag_origins

    def _settle(self, family: str | None) -> None:
        """Spans and plain tags would make one tag set, in which each file contradicts the other."""
        self.family, spans = family, family != "plain"
        if family and (other := self._origins.get(not spans)):
            raise self._source.error(
                f"this file has {_KINDS[spans]}, and {other} has {_KINDS[not spans]}; ingest each kind under its own"
                " --name, or pick another column with --label"
            )
        if family:
            self._origins.setdefault(spans, self._source.name)

    def _family_of(self, cells: list[Any]) -> str | None:
        counts = Counter(chain.from_iterable(c for c in cells if type(c) is list and not _BLANKS.issuperset(c)))
        family = scheme_family(counts)
        # In a short file of bare types, O need not be the commonest tag.
        return "io" if family == "plain" and True in self._origins and 5 * counts[OUTSIDE] >= counts.total() else family

    def read(self, documents: Documents, column: str) -> Documents:
        count, columns = len(documents.line), dict(documents.columns)
        given = columns.pop(column, None)
        cells = [*map(unwrapped, given or [None] * count)]
        as_tags = self._source.format in SENTENCE_FORMATS or (
            TOKENS in columns and any(own and isinstance(own, list) and not is_span(own[0]) for own in cells)
        )
        if as_tags and self._source.format not in SENTENCE_FORMATS:
            cells = [[str(tag).strip() for tag in own] if isinstance(own, list) else own for own in cells]
        if not self.family:
            self._settle(self._family_of(cells) if as_tags else "prefixed")
        tokens, links, answers = (columns.get(name) or [None] * count for name in (TOKENS, RELATIONS, "answer"))
        if not as_tags:
            for text, cell, own in zip(documents.text, cells, links, strict=True):
                self._spans.survey(text, cell, own or [])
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
                    cell, related = self._spans.read(text, cell, links[row] or [])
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
        if self._spans.used_utf16:
            self._source.note("read offsets as UTF-16 units, in which an emoji counts twice")
        documents = replace(documents, columns={n: c for n, c in columns.items() if n not in (TAGS, SPANS, RELATIONS)})
        documents = documents if len(kept) == count else batches.take(documents, kept)
        documents.columns |= {TAGS if as_tags else SPANS: marks, **({RELATIONS: relations} if any(relations) else {})}
        return replace(documents, labels=labels)

    def _types(self, tags: Any, tokens: Any) -> set[str]:
        if not isinstance(tags, list) or not isinstance(tokens, list) or len(tags) != len(tokens) or "" in tags:
            raise ImpossibleError("there must be a list of tokens, and a list with one tag for each")
        distinct = set(tags)
        if self.family == "plain":
            if OUTSIDE in distinct and len(distinct) > 1 and all(tag[:2] in (OUTSIDE, "B-", "I-") for tag in distinct):
                raise ImpossibleError(f"this sentence has {_KINDS[True]}, and the others have {_KINDS[False]}")
            return distinct
        distinct.discard(OUTSIDE)
        if self.family == "prefixed" and not all(map(has_prefix, distinct)):
            at = next(at for at, tag in enumerate(tags) if tag != OUTSIDE and not has_prefix(tag))
            raise ImpossibleError(f"the tag {tags[at]!r} is neither O nor like B-TYPE, as the others are", at)
        return {parsed(tag)[1] for tag in distinct}
