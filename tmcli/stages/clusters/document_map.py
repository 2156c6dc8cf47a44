"""A 2-D map of some of the documents behind clusters or topics. A stage keeps their vectors; it is drawn on demand."""

from typing import Any

import numpy as np

from tmcli.arrays import Array, Longs
from tmcli.clustering import matrices
from tmcli.clustering.layout import layout
from tmcli.clustering.matrices import Matrix
from tmcli.clustering.points import Points, sample_of
from tmcli.project.artifact import Artifact
from tmcli.project.draft import Draft
from tmcli.project.manifest import Json
from tmcli.project.store import Project
from tmcli.sparse import Csr
from tmcli.stages.lineage import fixed_lineage
from tmcli.stages.stored.corpus import Corpus
from tmcli.stages.stored.pickled import read_pickled, write_pickled
from tmcli.stages.term_counts import TermCounts, opening

MOST_MAPPED = 2000
_SAMPLE, _MOST_ENTRIES = "sample.pkl", 2_000_000


def keep_sample(out: Draft, terms: TermCounts, points: Points, groups: Array) -> None:
    """`groups` has each point's cluster or main topic, from 0; or -1."""
    rows = sample_of(np.flatnonzero(terms.is_original), MOST_MAPPED, 0)
    vectors = points.take(rows)
    if isinstance(vectors, Csr) and len(vectors.data) > _MOST_ENTRIES:
        fewer = sample_of(np.arange(len(rows)), max(len(rows) * _MOST_ENTRIES // len(vectors.data), 200), 0)
        rows, vectors = rows[fewer], vectors.take(fewer)
    state = {"documents": terms.rows[rows], "groups": groups[rows], "vectors": matrices.state_of(vectors)}
    write_pickled(out, _SAMPLE, state)


def document_map(project: Project, artifact: Artifact) -> list[Json]:
    """For clusters or topics: a random sample of distinct texts, each with an x and a y from 0 to 1.

    `document` is its row in the corpus, `text` its opening, and `group` its cluster or main topic, from 1, or None.
    """
    documents, groups, vectors = read_pickled(artifact, _SAMPLE, _sample_from)
    texts = Corpus(fixed_lineage(project, artifact)["corpus"].artifact).ids_and_texts(documents)
    found = zip(documents.tolist(), texts, groups.tolist(), layout(vectors).tolist(), strict=True)
    return [
        {"document": row, "id": id_, "text": opening(text), "group": group + 1 or None, "x": x, "y": y}
        for row, (id_, text), group, (x, y) in found
    ]


def _sample_from(state: dict[str, Any]) -> tuple[Longs, Array, Matrix]:
    return state["documents"], state["groups"], matrices.from_state(state["vectors"])
