"""Each shape against the predictions of the library that trained it, and against damaged states."""

import numpy as np
import pytest
from sklearn import ensemble, linear_model, naive_bayes, neighbors, neural_network, svm, tree

from tmcli import lazy
from tmcli.features.statistics import class_frequencies
from tmcli.learners.decision import sigmoid, softmax
from tmcli.learners.examples import Examples
from tmcli.learners.fitting import Plan
from tmcli.learners.registry import LEARNERS
from tmcli.learners.shapes.links import FLOOR
from tmcli.learners.shapes.shape import restore_shape, shape_state
from tmcli.parallel import SERIAL
from tmcli.piles import Piles
from tmcli.sparse import Csr
from tmcli.truth import Task, Truth

generator = np.random.default_rng(0)
EVERY = (generator.random((200, 20)) * (generator.random((200, 20)) < 0.4)).astype(np.float32)
X, NEW = Csr.from_dense(EVERY[:150]), Csr.from_dense(EVERY[150:])
SIGNAL = EVERY[:150, :3] + 0.2 * generator.random((150, 3))
THREE, TWO, NUMBERS = SIGNAL.argmax(axis=1), SIGNAL[:, :2].argmax(axis=1), 5 + 3 * SIGNAL.sum(axis=1)
STANDARD = (NUMBERS - NUMBERS.mean()) / NUMBERS.std()
GAMMA = 0.5 / np.square(EVERY[:150]).sum(axis=1).mean()


def fit(learner, wanted, **settings):
    if wanted is NUMBERS:
        truth = Truth(Task.REGRESSION, [], np.zeros(151, np.int64), np.empty(0, np.int32), wanted, np.ones(150, bool))
    else:
        truth = Truth.of_classes(list("abc"[: wanted.max() + 1]), wanted)
    piles, holders = Piles.of(X), X.row_counts().astype(np.float32)
    examples = Examples(piles, truth, 0, SERIAL, lambda: class_frequencies(piles, truth.strata(3)), holders)
    method = lazy.load(f"tmcli.learners.methods.{LEARNERS[learner].location}")
    return method(examples, Plan(learner, settings).completed())


def scores(*arguments, **settings):
    return restore_shape(shape_state(fit(*arguments, **settings))).scores(NEW).squeeze()


def theirs(model, wanted, method):
    return getattr(model.fit(X.to_scipy(), wanted), method)(NEW.to_scipy())


def close(ours, expected, tolerance=1e-3):
    np.testing.assert_allclose(ours, expected, atol=tolerance)


@pytest.mark.parametrize("variant", ["multinomial", "complement", "bernoulli"])
def test_naive_bayes(variant):
    model = getattr(naive_bayes, f"{variant.title()}NB")(alpha=0.5)
    close(softmax(scores("nb", THREE, variant=variant, alpha=0.5)), theirs(model, THREE, "predict_proba"))
    close(sigmoid(scores("nb", TWO, variant=variant, alpha=0.5)), theirs(model, TWO, "predict_proba")[:, 1])


def test_logistic_regression_and_least_squares():
    model = linear_model.LogisticRegression(C=2, solver="liblinear")
    close(scores("logistic", TWO, c=2), theirs(model, TWO, "decision_function"), 0.02)
    close(scores("linear", NUMBERS, features=20), theirs(linear_model.LinearRegression(), NUMBERS, "predict"))


@pytest.mark.parametrize(("ours", "kernel"), [("rbf", "rbf"), ("polynomial", "poly")])
def test_kernel_machines(ours, kernel):
    shared = {"kernel": kernel, "gamma": GAMMA, "degree": 2, "coef0": 1, "C": 2}
    close(scores("kernel-svm", TWO, kernel=ours, c=2), theirs(svm.SVC(**shared), TWO, "decision_function"), 0.01)
    expected = theirs(svm.SVR(**shared), STANDARD, "predict") * NUMBERS.std() + NUMBERS.mean()
    close(scores("svr", NUMBERS, kernel=ours, c=2), expected, 0.01)


def test_nearest_neighbours():
    settings = {"n_neighbors": 5, "metric": "cosine", "weights": lambda distances: (1 - distances) ** 2}
    expected = theirs(neighbors.KNeighborsClassifier(**settings), THREE, "predict_proba")
    close(np.exp(scores("knn", THREE, k=5)) - FLOOR, expected)
    close(scores("knn", NUMBERS, k=5), theirs(neighbors.KNeighborsRegressor(**settings), NUMBERS, "predict"))


def test_trees(monkeypatch):
    grown, original = [], tree.DecisionTreeClassifier.fit
    monkeypatch.setattr(tree.DecisionTreeClassifier, "fit", lambda *a: grown.append(original(*a)) or grown[-1])
    ours = np.exp(scores("forest", THREE, trees=7)) - FLOOR
    assert len(grown) == 7
    close(ours, np.mean([model.predict_proba(NEW.to_scipy()) for model in grown], axis=0))


def test_boosting():
    settings = {"rounds": 20, "learning_rate": 0.1, "depth": 3, "min_leaf": 3, "feature_share": 0.5}
    same = {"n_estimators": 20, "min_samples_leaf": 3, "max_features": 0.5, "random_state": 0}
    model = ensemble.GradientBoostingClassifier(loss="exponential", **same)
    close(sigmoid(scores("boosting", TWO, **settings)), theirs(model, TWO, "predict_proba")[:, 1])
    expected = theirs(ensemble.GradientBoostingRegressor(**same), NUMBERS, "predict")
    close(scores("boosting", NUMBERS, **settings), expected)


def test_network():
    model = neural_network.MLPClassifier([8, 8], learning_rate_init=0.003, random_state=np.random.RandomState(0))
    for _ in range(20):
        model.partial_fit(X.to_scipy(), THREE, classes=[0, 1, 2])
    close(softmax(scores("mlp", THREE, hidden=8, layers=2, epochs=20)), model.predict_proba(NEW.to_scipy()))


@pytest.mark.parametrize(("mode", "tolerance"), [("batch", 0.01), ("stochastic", 0.3)])
def test_gradient_descent_nears_the_optimum(mode, tolerance):
    shape = fit("sgd", TWO, mode=mode, alpha=0.01, epochs=300, learning_rate=1.0 if mode == "batch" else 0.3)
    optimum = linear_model.LogisticRegression(C=1 / (0.01 * 150), tol=1e-8)
    close(shape.scores(NEW)[:, 0], theirs(optimum, TWO, "decision_function"), tolerance)
    assert len(shape.losses) == 300


def test_rocchio_without_contrast_ranks_by_cosine_to_the_class_means():
    means = np.array([EVERY[:150][label == THREE].mean(axis=0) for label in range(3)])
    close(scores("rocchio", THREE, contrast=0), EVERY[150:] @ (means.T / np.linalg.norm(means, axis=1)))


def test_one_class_scores_the_mean_cosine_of_the_nearest_documents():
    distances, _ = neighbors.NearestNeighbors(n_neighbors=3, metric="cosine").fit(EVERY[:150]).kneighbors(EVERY[150:])
    close(scores("one-class", THREE, k=3).max(axis=1), 1 - distances.mean(axis=1))


def test_hard_voting_follows_the_majority():
    votes = sum(scores(name, TWO) > 0 for name in ("nb", "tree", "knn"))
    assert ((scores("voting", TWO, members="nb+tree+knn", vote="hard") > 0) == (votes >= 2)).all()


def test_a_tree_reads_as_text():
    names = [f"term{number}" for number in range(20)]
    first, second = fit("tree", TWO, depth=1).describe(names, ["a", "b"])
    nodes = tree.DecisionTreeClassifier(max_depth=1).fit(EVERY[:150], TWO).tree_
    below, above = ("ab"[shares.argmax()] for shares in nodes.value[1:])
    assert first.startswith(f'if "term{nodes.feature[0]}" > {nodes.threshold[0]:.3g}: {above} ')
    assert second.startswith(f"else: {below} ")


@pytest.mark.parametrize(
    ("learner", "key", "damage"),
    [
        ("tree", "upper", np.zeros_like),
        ("tree", "upper", lambda upper: upper + 10**6),
        ("tree", "features", lambda features: np.where(features < 0, 0, features)),
        ("tree", "features", lambda features: features * 1000),
        ("tree", "roots", lambda roots: roots - 1),
        ("tree", "thresholds", lambda thresholds: thresholds[1:]),
        ("mlp", "columns", lambda columns: columns + 1),
        ("mlp", "weights", lambda layers: layers[::-1]),
        ("knn", "count", lambda _: 151),
        ("kernel-svm", "weights", lambda weights: weights[1:]),
        ("rules", "labels", lambda labels: labels + 3),
        ("rules", "shares", lambda shares: shares[1:]),
        ("voting", "members", lambda members: members[1:]),
    ],
)
def test_a_damaged_state_is_refused(learner, key, damage):
    state = shape_state(fit(learner, THREE, epochs=1))
    with pytest.raises(ValueError, match="its"):
        restore_shape({**state, key: damage(state[key])})
