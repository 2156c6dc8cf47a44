"""`tmcli predict --clusters`: places new documents in existing clusters."""

from collections.abc import Iterator, Sequence

import numpy as np

from tmcli.clustering import matrices
from tmcli.clustering.points import Points
from tmcli.parallel import Workers
from tmcli.project.refs import Ref
from tmcli.project.store import Project
from tmcli.readers.documents import Choices, Documents
from tmcli.readers.options import ReadOptions
from tmcli.stages.predict import Table, applied
from tmcli.stages.stored.clusters import StoredClusters
from tmcli.stages.viewing import open_as_is


def placements(
    project: Project, ref: Ref, paths: Sequence[str], options: ReadOptions, workers: Workers
) -> Iterator[tuple[Documents, Table]]:
    stored = StoredClusters(open_as_is(project, ref))
    model = stored.model

    def place(batch: Documents) -> Table:
        vectors = model.space.vectors(model.space.vocabulary.count(batch.text, batch.columns))
        points = Points.of(vectors)
        numbers = model.clusters_of(model.rule.nearest(points)) + 1
        table = stored.columns(numbers, model.weights(points) if model.rule.is_soft else None)
        return {**table, "no_evidence": np.equal(matrices.squared_lengths(vectors), 0).tolist()}

    return applied(place, paths, options, Choices.from_state(stored.artifact.summary["reading"]), workers)
