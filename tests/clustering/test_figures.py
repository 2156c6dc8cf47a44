"""What a report draws: the map of documents, the dendrogram and the grid."""

import numpy as np
import pytest
from scipy.spatial.distance import cdist
from sklearn.datasets import make_blobs
from sklearn.manifold import trustworthiness

from tmcli.arrays import unit_rows
from tmcli.clustering import layout
from tmcli.project.refs import Ref
from tmcli.project.store import Project
from tmcli.stages.clusters import document_map
from tmcli.stages.clusters.figures import dendrogram, map_grid


def test_forces_follow_their_formulas(random_csr):
    places = np.random.default_rng(0).normal(0, 5, (150, 2)).astype(np.float32)
    nearness = 1 / (1 + cdist(places, places, "sqeuclidean")) - np.eye(150)
    affinities, gaps = random_csr(150, 150), places[:, None] - places
    pulls, pushes = np.ones((2, 2, 150), np.float32)
    total = layout._forces(affinities.indptr, affinities.indices, affinities.data, 150, *places.T.copy(), pulls, pushes)
    expected = (nearness[..., None] ** 2 * gaps).sum(axis=1) / nearness.sum()
    assert pushes.T / total == pytest.approx(expected, abs=1e-6)
    assert pytest.approx(((affinities.to_scipy().toarray() * nearness)[..., None] * gaps).sum(1), abs=1e-4) == pulls.T


def test_the_layout_keeps_neighbours_together():
    vectors = unit_rows(make_blobs(300, 12, centers=8, cluster_std=3, random_state=0)[0])
    assert trustworthiness(vectors, layout.layout(vectors), n_neighbors=10) > 0.96


@pytest.mark.parametrize("size", [1, 2, 4, 7])
def test_a_few_unrelated_documents_have_places(size):
    places = layout.layout(np.eye(size, dtype=np.float32))
    assert len(np.unique(places, axis=0)) == size and ((places >= 0) & (places <= 1)).all()


@pytest.mark.parametrize(
    ("command", "kind", "key"), [("cluster", "clusters", "cluster"), ("topics", "topics", "topic")]
)
def test_the_map_shows_a_sample_of_texts_and_groups(project, documents, tmp_path, monkeypatch, command, kind, key):
    monkeypatch.setattr(document_map, "MOST_MAPPED", 45)
    project(command, "-k", 2, "--where", "label!=cooking")
    groups = {row["id"]: row[key] for row in project("export", kind, "--json").rows}
    with Project(tmp_path / "tmproject") as store:
        points = document_map.document_map(store, store.open(Ref(kind)))
    assert len(points) == 45
    assert all(p["text"] == documents()[p["document"]][0] and p["group"] == groups[p["id"]] for p in points)
    places = [(p["x"], p["y"]) for p in points]
    nearest = cdist(places, places).argsort(axis=1)[:, 1]
    assert [points[other]["group"] for other in nearest] == [p["group"] for p in points]


@pytest.mark.parametrize("method", ["agglomerative", "divisive"])
@pytest.mark.parametrize("k", [1, 7])
def test_a_dendrogram_has_each_parent_above_and_between_its_children(project, method, k):
    summary = project("cluster", "--method", method, "-k", k, "--json").json
    nodes = {node["node"]: node for node in dendrogram(summary)}
    assert [node["position"] for node in nodes.values() if node["cluster"]] == list(range(k))
    assert len(nodes) == 2 * k - 1 and not map_grid(summary)
    for parent in (node for node in nodes.values() if node["children"]):
        left, right = (nodes[child] for child in parent["children"])
        assert left["position"] < parent["position"] < right["position"]
        assert parent["size"] == left["size"] + right["size"]
        assert parent["height"] >= max(left["height"], right["height"])


def test_the_grid_has_a_gap_where_a_cell_is_missing(project):
    summary = project("cluster", "--method", "som", "-k", 5, "--json").json
    cells = [[cell and cell["cell"] for cell in row] for row in map_grid(summary)]
    assert cells == [[[1, 1], [1, 2], [1, 3]], [[2, 1], [2, 2], None]] and not dendrogram(summary)
