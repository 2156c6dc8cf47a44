"""The building blocks, against NumPy, SciPy and scikit-learn."""

import numpy as np
import pytest
from scipy.cluster.hierarchy import fcluster, is_valid_linkage, linkage
from sklearn import metrics
from sklearn.cluster import DBSCAN, HDBSCAN, AgglomerativeClustering, KMeans
from sklearn.datasets import make_blobs
from sklearn.decomposition import PCA
from sklearn.neural_network import MLPRegressor

from tmcli.arrays import unit_rows
from tmcli.clustering import autoencoder, hierarchy, kmeans, matrices, mixtures, scores
from tmcli.clustering.factors import leading_eigenvectors, singular_vectors
from tmcli.clustering.graph import Graph
from tmcli.clustering.methods import agglomerative, density, som
from tmcli.clustering.neighbours import Neighbours
from tmcli.clustering.points import Points
from tmcli.clustering.problem import Problem, Rule
from tmcli.parallel import SERIAL


def blobs(count=300, centres=4, spread=2.0):
    vectors, labels = make_blobs(count, 12, centers=centres, cluster_std=spread, random_state=1)
    return unit_rows(vectors), labels


def problem_of(vectors, **settings):
    return Problem(Points.of(vectors), np.arange(len(vectors)), **settings)


@pytest.mark.parametrize("outputs", [1, 5, 16, 17, 40])
def test_sparse_products_equal_dense_ones(random_csr, outputs):
    matrix, generator = random_csr(50, 30), np.random.default_rng(outputs)
    right, left = generator.normal(size=(30, outputs)), generator.normal(size=(50, outputs))
    table = matrix.to_scipy().toarray()
    assert matrices.product(matrix, right) == pytest.approx(table @ right, abs=1e-4)
    assert matrices.transposed_product(matrix, left) == pytest.approx(table.T @ left, abs=1e-4)


@pytest.mark.parametrize("form", [lambda matrix: matrix, matrices.dense])
def test_neighbours_are_the_highest_products(random_csr, form):
    queries, candidates = random_csr(70, 40, seed=1), random_csr(203, 40, seed=2)
    products = matrices.dense(queries) @ matrices.dense(candidates).T
    found, best = Neighbours(form(candidates)).nearest(form(queries), 7)
    assert best == pytest.approx(-np.sort(-products)[:, :7], abs=1e-5)
    assert best == pytest.approx(np.take_along_axis(products, found, 1), abs=1e-5)


@pytest.mark.parametrize("seed", range(5))
def test_scores_equal_scikit_learns(random_csr, seed):
    generator = np.random.default_rng(seed)
    classes = generator.integers(0, 4, 120)
    labels = np.where(generator.random(120) < 0.5, classes, generator.integers(0, 6, 120))
    labels[0] = 6
    found = scores.agreement(scores.contingency(labels, classes, 7, 4))
    assert found["nmi"] == pytest.approx(metrics.normalized_mutual_info_score(classes, labels))
    assert found["adjusted_rand"] == pytest.approx(metrics.adjusted_rand_score(classes, labels))
    assert found["purity"] == sum(np.bincount(classes[labels == c]).max() for c in range(7)) / 120
    matrix = random_csr(120, 30, 0.4, seed)
    expected = metrics.silhouette_samples(matrix.to_scipy(), labels, metric="cosine")
    assert scores.fit_of_points(Points.of(matrix), labels, 7)[1] == pytest.approx(expected, abs=1e-4)


def test_euclidean_kmeans_reaches_scikit_learns_inertia():
    vectors = make_blobs(400, 8, centers=5, cluster_std=3, random_state=0)[0].astype(np.float32)
    best = max((kmeans.kmeans(vectors, 5, seed, euclidean=True) for seed in range(4)), key=lambda run: run.objective)
    inertia = ((vectors - best.columns.T[best.labels]) ** 2).sum()
    assert inertia == pytest.approx(KMeans(5, n_init=4, random_state=0).fit(vectors).inertia_, rel=0.005)


def test_singular_vectors_equal_exact_ones():
    vectors, _ = blobs()
    points, exact = Points.of(vectors), PCA(3).fit(vectors)
    assert singular_vectors(points, 3, 0)[0] == pytest.approx(np.linalg.svd(vectors)[1][:3], rel=1e-3)
    axes = singular_vectors(points, 3, 0, centre=points.mean())[1]
    assert np.abs(exact.components_ @ axes) == pytest.approx(np.eye(3), abs=1e-2)


def test_eigenvalues_of_a_graph_are_near_the_exact_ones():
    graph = Graph.of(blobs(700, 6, 4.0)[0], SERIAL)
    weights = matrices.dense(graph.weights) / graph.degrees.max()
    assert (weights == weights.T).all()
    normalized = (weights / np.sqrt(np.outer(weights.sum(0), weights.sum(0)))).astype(np.float32)
    values = leading_eigenvectors(Points.of(normalized), 6, 0)[0]
    assert values == pytest.approx(np.linalg.eigvalsh(normalized)[::-1][:6], abs=5e-3)


def test_modularity_follows_its_definition():
    vectors, labels = blobs(80)
    graph = Graph.of(vectors, SERIAL)
    weights = matrices.dense(graph.weights)
    surplus = weights - np.outer(weights.sum(0), weights.sum(0)) / weights.sum()
    assert graph.modularity(labels) == pytest.approx(surplus[labels[:, None] == labels].sum() / weights.sum(), abs=1e-5)


@pytest.mark.parametrize("name", ["single", "complete", "average", "ward"])
def test_agglomerative_equals_scikit_learn(name):
    vectors, _ = blobs(150, spread=5.0)
    fit = agglomerative.fit(problem_of(vectors, linkage=name))
    expected = AgglomerativeClustering(6, linkage=name, metric="euclidean" if name == "ward" else "cosine")
    assert metrics.adjusted_rand_score(expected.fit_predict(vectors), hierarchy.cut(fit.tree, 6)) == 1
    assert fit.tree == pytest.approx(linkage(vectors, name, expected.metric), abs=1e-4)


@pytest.mark.parametrize("name", ["single", "complete", "average", "ward"])
def test_agglomerative_joins_everything_when_distances_tie(name):
    tree = agglomerative.fit(problem_of(np.eye(6, dtype=np.float32)[np.arange(30) % 6], linkage=name)).tree
    assert is_valid_linkage(tree) and metrics.adjusted_rand_score(np.arange(30) % 6, hierarchy.cut(tree, 6)) == 1


def test_a_cut_equals_scipys_and_its_branches_hold_every_cluster():
    tree = linkage(blobs(40)[0], "average")
    for k in (1, 2, 7, 40):
        groups = np.unique(hierarchy.cut(tree, k), return_inverse=True)[1]
        assert metrics.adjusted_rand_score(fcluster(tree, k, "maxclust"), groups) == 1
        branches = hierarchy.branches(tree, groups)
        assert len(branches) == 2 * k - 1 and sorted(branches[-1].clusters) == list(range(k))


def test_dbscan_places_points_as_scikit_learn_does():
    problem = problem_of(vectors := blobs(spread=2.0)[0], eps=0.04, min_size=5)
    fit = density.fit_dbscan(problem)
    labels = np.append(fit.groups, -1)[fit.rule.nearest(problem.points)]
    expected = DBSCAN(0.04, min_samples=5, metric="cosine").fit_predict(vectors)
    assert 0 < (expected < 0).sum() < 250
    assert ((labels < 0) == (expected < 0)).all() and metrics.adjusted_rand_score(expected, labels) > 0.99


@pytest.mark.parametrize(("centres", "spread", "min_size"), [(4, 2.0, 5), (9, 3.5, 4), (12, 3.0, 12), (3, 6.0, 2)])
def test_hdbscan_finds_what_scikit_learn_finds(centres, spread, min_size):
    vectors = blobs(400, centres, spread)[0]
    found = density.fit_hdbscan(problem_of(vectors, min_size=min_size)).groups
    expected = HDBSCAN(min_size, min_samples=min(min_size, 10), copy=True).fit_predict(vectors)
    # Where links are equally long, either may be cut first.
    assert expected.max() > 0 and metrics.adjusted_rand_score(expected, found) > 0.98


def test_neighbouring_cells_of_a_map_are_alike():
    angles = np.random.default_rng(0).uniform(-0.6, 0.6, (600, 2))
    fit = som.fit(problem_of(unit_rows(np.column_stack([angles, np.ones(600)])), k=16))
    pairs = np.triu_indices(16, 1)
    gaps = np.linalg.norm(fit.cells[:, None] - fit.cells, axis=2)[pairs]
    assert np.corrcoef(gaps, matrices.cosine_distances(fit.rule.prototypes)[pairs])[0, 1] > 0.85


def test_a_held_out_step_takes_each_document_out_of_its_own_clusters(random_csr):
    matrix = matrices.unit_sparse_rows(random_csr(40, 25))
    table, weights = matrices.dense(matrix), np.eye(3, dtype=np.float32)[np.arange(40) % 3]
    mixture = mixtures.Mixture.of(Points.of(matrix), weights, True)
    counts, biases = mixture.smoothed(), mixture.linear()[1]
    expected = [
        2.5 * row @ np.log((counts - np.outer(row, own)) / counts.sum(axis=0)) + biases
        for row, own in zip(table, weights, strict=True)
    ]
    found = mixtures.held_out_step(Points.of(matrix), weights)[0]
    assert found == pytest.approx(0.2 * weights + 0.8 * matrices.softmax(np.array(expected))[0], abs=1e-3)


def test_a_stored_rule_that_points_outside_its_matrix_is_refused(random_csr):
    state = Rule.of(random_csr(5, 10)).state()
    with pytest.raises(ValueError, match="do not fit together"):
        Rule.from_state({**state, "prototypes": {**state["prototypes"], "width": 2}})


def test_the_autoencoders_gradients_are_scikit_learns():
    batch = blobs(40)[0].astype(np.float64)
    settings = {"activation": "tanh", "solver": "sgd", "momentum": 0, "alpha": 0, "learning_rate_init": 1}
    network = MLPRegressor(hidden_layer_sizes=(6, 3, 6), random_state=0, **settings)
    before, after = (
        [np.vstack(layer) for layer in zip(stepped.coefs_, stepped.intercepts_, strict=True)]
        for stepped in (network.partial_fit(batch, batch) for _ in range(2))
    )
    for gradient, old, new in zip(autoencoder._gradients(before, batch), before, after, strict=True):
        np.testing.assert_allclose(gradient, old - new, atol=1e-9)
