"""`tmcli mine links` for hypertext: the pages by their place in the link graph, with their anchor texts."""

from itertools import zip_longest
from typing import Any

import numpy as np

from tmcli import feedback
from tmcli.arrays import Array, Longs
from tmcli.errors import InputError
from tmcli.mining.graphs import Graph, hubs_and_authorities, pagerank
from tmcli.mining.hypertext import Hypertext
from tmcli.mining.ranking import best_first
from tmcli.phrasing import counted
from tmcli.project.manifest import Json
from tmcli.readers.cells import as_text
from tmcli.stages.mining.material import Material
from tmcli.stages.mining.settings import TOP
from tmcli.stages.stored.corpus import Corpus

NEEDS = "HTML pages that link to each other, or a column `links` that lists ids"
_ANCHORS = 5
_MOST_REPEATS = 3


def _column(corpus: Corpus, name: str, rows: Longs) -> list[Any]:
    return corpus.values_at(name, rows) if name in map(str.casefold, corpus.facts["columns"]) else [None] * len(rows)


def hypertext_of(corpus: Corpus, rows: Longs) -> Hypertext:
    """A page's address is its `url` if it has one, or else its id."""
    if "links" not in map(str.casefold, corpus.facts["columns"]):
        return Hypertext(len(rows), [], 0)

    def listed(cell: Any) -> list[str]:
        return [*map(as_text, cell)] if isinstance(cell, list) else as_text(cell).replace(",", " ").split()

    urls, links, anchors = (_column(corpus, name, rows) for name in ("url", "links", "anchors"))
    written = (
        [*zip_longest(listed(own), listed(texts) if isinstance(texts, list) else [], fillvalue="")][: len(listed(own))]
        for own, texts in zip(links, anchors, strict=True)
    )
    ids = corpus.values_at("id", rows)
    return Hypertext.of(ids, [as_text(url) or id_ for url, id_ in zip(urls, ids, strict=True)], written)


def pages(material: Material, hypertext: Hypertext, top: int = TOP, sort: str = "pagerank") -> tuple[list[Json], Graph]:
    """The leading pages, and the whole graph."""
    if not hypertext.links:
        outside = f" ({hypertext.leaving:,} lead elsewhere)" * bool(hypertext.leaving)
        raise InputError(f"no document links to another{outside}; the link graph needs {NEEDS}")
    (sources, targets), count = hypertext.edges, hypertext.pages
    feedback.note(f"{counted(count, 'page')}, {counted(len(sources), 'link')} between them, {hypertext.leaving:,} out")
    hubs, authorities = hubs_and_authorities(sources, targets, count)
    measures: dict[str, Array] = {
        "pagerank": pagerank(sources, targets, count),
        "hub": hubs,
        "authority": authorities,
        "inlinks": np.bincount(targets, minlength=count),
        "outlinks": np.bincount(sources, minlength=count),
    }
    ids = material.corpus.values_at("id", material.rows)
    titles = [*map(as_text, _column(material.corpus, "title", material.rows))]
    columns = {"title": titles, **{name: values.tolist() for name, values in measures.items()}}
    anchors = [[text for text, _ in texts.most_common(_ANCHORS)] for texts in hypertext.anchors]
    by_target = np.lexsort((-measures["pagerank"][sources], targets))
    starts = np.searchsorted(targets[by_target], np.arange(count + 1))
    rows = [
        {
            "id": ids[page],
            **{name: values[page] for name, values in columns.items()},
            "anchors": anchors[page],
            "examples": [ids[source] for source in sources[by_target[starts[page] : starts[page + 1]][:3]].tolist()],
        }
        for page in best_first(measures[sort], top).tolist()
    ]
    nodes = {"label": ids, **columns, "anchors": ["; ".join(texts) for texts in anchors]}
    return rows, Graph(nodes, hypertext.edges.T.tolist(), is_directed=True)


def anchor_texts(corpus: Corpus) -> list[str]:
    """For the search index: what the links to each document say, once for each page that says it, up to a few."""
    anchors = hypertext_of(corpus, np.arange(len(corpus))).anchors
    if not any(anchors):
        raise InputError(f"--anchors: no document has an anchor text; it needs {NEEDS}, with a column `anchors`")
    return ["".join(f"{text}\n" * min(uses, _MOST_REPEATS) for text, uses in own.items()) for own in anchors]
