"""One query, answered for a person: hits with titles, snippets and reasons, or their counts."""

import os
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from tmcli import feedback
from tmcli.arrays import Array
from tmcli.errors import InputError
from tmcli.frozen import frozen
from tmcli.phrasing import listed
from tmcli.project.artifact import Artifact
from tmcli.retrieval.index import Index
from tmcli.retrieval.models import term_weights
from tmcli.retrieval.searcher import Answer, Examples, Searcher
from tmcli.retrieval.snippets import Snippet, snippets
from tmcli.retrieval.vocabulary import STOP

_SNIPPETS_AT_ONCE = 2000


@frozen
class Question:
    text: str
    like: Sequence[str] = ()
    relevant: Sequence[str] = ()
    irrelevant: Sequence[str] = ()


@frozen
class Hit:
    id: str
    score: float
    title: Snippet | None
    snippet: Snippet


def ask(searcher: Searcher, question: Question, depth: int) -> Answer:
    """The documents of --like and --irrelevant are not hits themselves."""
    index = searcher.index
    found = {name: index.find(name) for name in question.like}
    liked = [document for document in found.values() if document is not None]
    texts = [text for name, document in found.items() if document is None for text in _texts_in(name)]
    irrelevant = [_document(index, "irrelevant", id) for id in dict.fromkeys(question.irrelevant)]
    relevant = sorted({*liked, *(_document(index, "relevant", id) for id in question.relevant)})
    for document in set(relevant) & set(irrelevant):
        raise InputError(f"{index.id(document)!r} cannot be both relevant and irrelevant")
    if liked or irrelevant:
        allowed = np.ones(len(index), bool) if searcher.allowed is None else searcher.allowed.copy()
        allowed[liked + irrelevant] = False
        searcher = replace(searcher, allowed=allowed)
    answer = searcher.search([question.text], depth, Examples(relevant, irrelevant, texts))
    _advise(searcher, answer)
    return answer


def _document(index: Index, flag: str, id: str) -> int:
    if (document := index.find(id)) is None:
        raise InputError(f"--{flag}: no document has the id {id!r}; ids look like {index.id(0)!r}")
    return document


def _texts_in(path: str) -> list[str]:
    from tmcli.readers.options import ReadOptions
    from tmcli.readers.reading import Reading

    if path != "-" and not os.path.exists(path):
        raise InputError(f"--like: {path!r} is neither a document's id nor a file")
    return [text for documents in Reading([path], ReadOptions()) for text in documents.text]


def _advise(searcher: Searcher, answer: Answer) -> None:
    index, terms, has_hits = searcher.index, answer.queries.sequences.ids, answer.hits.documents[0, 0] >= 0
    if (terms >= len(index.vocabulary)).any() and searcher.settings.rank != "dense":
        from tmcli.retrieval.spelling import corrections

        meant = corrections(index, answer.queries.texts[0])
        for word in (word for word in meant if meant[word]):
            feedback.note(f"no document holds {word!r}; did you mean {meant[word]!r}?")
        if rest := [word for word in meant if not meant[word]]:
            feedback.note(f"no document holds {listed(rest)}")
    elif searcher.settings.rank in ("tfidf", "lsi") and len(terms) and (index.vocabulary.kinds[terms] == STOP).all():
        feedback.note("the query has only stop words, which --rank bm25 searches and this rank does not")
    if not has_hits:
        feedback.note("no document matches")


def documents_of(answer: Answer) -> Array:
    return answer.hits.documents[answer.hits.documents >= 0]


def hits_of(index: Index, answer: Answer) -> list[Hit]:
    documents, bags = documents_of(answer), answer.queries.bags
    _, keys, weights = bags.entries()
    weight_of = dict(zip(keys.tolist(), (weights * term_weights(index, keys, 0)).tolist(), strict=True))
    shown: list[tuple[Snippet | None, Snippet]] = []
    for start in range(0, len(documents), _SNIPPETS_AT_ONCE):
        places = [index.locate(document) for document in documents[start : start + _SNIPPETS_AT_ONCE].tolist()]
        titles = [segment.title(row) or "" for segment, row in places]
        bodies = [_body(segment.text(row), title) for (segment, row), title in zip(places, titles, strict=True)]
        found = snippets(index.vocabulary, titles + bodies, weight_of)
        shown += [(found[n] if title else None, found[len(titles) + n]) for n, title in enumerate(titles)]
    # Through its shortest spelling, so that a score is the same number here and in a run file.
    scores = [float(str(score)) for score in answer.hits.scores[0, : len(documents)]]
    return [Hit(id, score, *texts) for id, score, texts in zip(index.ids(documents), scores, shown, strict=True)]


def _body(text: str, title: str) -> str:
    rest = text.removeprefix(title)
    return rest if rest.strip() and rest.lstrip(" \r").startswith("\n") else text


def counts_by(corpus_artifact: Artifact, documents: Array, columns: Sequence[str]) -> dict[str, list[Any]]:
    """How many of the documents have each value, the commonest first. One with several values counts for each."""
    from tmcli.readers.cells import as_text
    from tmcli.stages.stored.corpus import Corpus

    corpus, rows = Corpus(corpus_artifact), []
    for column in columns:
        is_own = column.casefold() not in map(str.casefold, corpus.facts["columns"])
        is_label = column.casefold() in ("label", *map(str.casefold, corpus.choices.label[:1]))
        use_labels = is_label and corpus.facts["classes"] and (is_own or (column,) == corpus.choices.label)
        cells = corpus.values_at(corpus.column_named("labels" if use_labels else column), documents)
        items = (item for cell in cells for item in (cell or [None] if isinstance(cell, list) else [cell]))
        ranked = sorted(Counter(map(as_text, items)).items(), key=lambda entry: (-entry[1], entry[0]))
        rows += [(column, value or None, count) for value, count in ranked]
    return {name: [row[place] for row in rows] for place, name in enumerate(("column", "value", "count"))}
