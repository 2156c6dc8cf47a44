"""Each shape against the predictions of scikit-learn, and against damaged states."""

import numpy as np
import pytest
from sklearn import ensemble, linear_model, naive_bayes, neighbors, neural_network, svm, tree

from tmcli import lazy
from tmcli.features.statistics import class_frequencies
from tmcli.learners.decision import sigmoid, softmax
from tmcli.learners.examples import Examples
from tmcli.learners.fitting import Plan
from tmcli.learners.registry import LEARNERS
from tmcli.learners.shapes.linear import Linear
from tmcli.learners.shapes.links import FLOOR
from tmcli.learners.shapes.shape import restore_shape, shape_state
from tmcli.parallel import SERIAL
from tmcli.piles import Piles
from tmcli.sparse import Csr, top_to_bottom
from tmcli.truth import Task, Truth

generator = np.random.default_rng(0)
EVERY = (generator.random((200, 20)) * (generator.random((200, 20)) < 0.4)).astype(np.float32)
X, NEW = Csr.from_dense(EVERY[:150]), Csr.from_dense(EVERY[150:])
SIGNAL = EVERY[:150, :3] + 0.2 * generator.random((150, 3))
THREE, TWO, NUMBERS = SIGNAL.argmax(axis=1), SIGNAL[:, :2].argmax(axis=1), 5 + 3 * SIGNAL.sum(axis=1)
STANDARD = (NUMBERS - NUMBERS.mean()) / NUMBERS.std()
GAMMA = 0.5 / np.square(EVERY[:150]).sum(axis=1).mean()


def fit(learner, wanted, vectors=X, **settings):
    if isinstance(wanted, Truth):
        truth = wanted
    elif wanted is NUMBERS:
        truth = Truth(Task.REGRESSION, [], np.zeros(151, np.int64), np.empty(0, np.int32), wanted, np.ones(150, bool))
    else:
        truth = Truth.of_classes(list("abc"[: wanted.max() + 1]), wanted)
    piles, holders = Piles.of(vectors), vectors.row_counts().astype(np.float32)
    examples = Examples(piles, truth, 0, SERIAL, lambda: class_frequencies(piles, truth), holders)
    method = lazy.load(f"tmcli.learners.methods.{LEARNERS[learner].location}")
    return method(examples, Plan(learner, settings).completed())


def scores(*arguments, **settings):
    return restore_shape(shape_state(fit(*arguments, **settings))).scores(NEW).squeeze()


def fitted_scores(*arguments, **settings):
    """Trees that part the training rows alike may differ on others, where two features tied."""
    return restore_shape(shape_state(fit(*arguments, **settings))).scores(X).squeeze()


def theirs(model, wanted, method):
    return getattr(model.fit(X.to_scipy(), wanted), method)(NEW.to_scipy())


def close(ours, expected, tolerance=1e-3):
    np.testing.assert_allclose(ours, expected, atol=tolerance)


@pytest.mark.parametrize("variant", ["multinomial", "complement", "bernoulli"])
def test_naive_bayes(variant):
    model = getattr(naive_bayes, f"{variant.title()}NB")(alpha=0.5)
    close(softmax(scores("nb", THREE, variant=variant, alpha=0.5)), theirs(model, THREE, "predict_proba"))
    close(sigmoid(scores("nb", TWO, variant=variant, alpha=0.5)), theirs(model, TWO, "predict_proba")[:, 1])


def test_naive_bayes_does_not_give_a_rare_label_for_rare_terms():
    """Document 0 alone has the first label. Each document has one common term and many of its own."""
    vectors = Csr.from_dense(np.column_stack([np.full(150, 200), np.repeat(np.eye(150), 10, axis=1)]) / 20)
    ids, known = np.arange(150, dtype=np.int32).clip(0, 1), np.ones(150, bool)
    truth = Truth(Task.MULTI_LABEL, ["rare", "usual"], np.arange(151), ids, np.full(150, np.nan), known)
    others = Csr.from_dense(np.append(0, np.arange(1500) >= 10)[None] / 20)
    rare = fit("nb", truth, vectors).scores(top_to_bottom([vectors, others]))[:, 0]
    assert rare.argmax() == 0 and (rare[1:] < 0).all()


def test_logistic_regression_and_least_squares():
    model = linear_model.LogisticRegression(C=2, solver="liblinear")
    close(scores("logistic", TWO, c=2), theirs(model, TWO, "decision_function"), 0.02)
    expected = [theirs(model, label == THREE, "decision_function") for label in range(3)]
    close(scores("logistic", THREE, c=2).T, expected, 0.02)
    close(scores("linear", NUMBERS, features=20), theirs(linear_model.LinearRegression(), NUMBERS, "predict"))


@pytest.mark.parametrize(("ours", "kernel"), [("rbf", "rbf"), ("polynomial", "poly")])
def test_kernel_machines(ours, kernel):
    shared = {"kernel": kernel, "gamma": GAMMA, "degree": 2, "coef0": 1, "C": 2}
    close(scores("kernel-svm", TWO, kernel=ours, c=2), theirs(svm.SVC(**shared), TWO, "decision_function"), 0.01)
    expected = theirs(svm.SVR(**shared), STANDARD, "predict") * NUMBERS.std() + NUMBERS.mean()
    close(scores("svr", NUMBERS, kernel=ours, c=2), expected, 0.01)


def test_linear_support_vector_regression():
    expected = theirs(svm.LinearSVR(epsilon=0.1, tol=1e-6, max_iter=10**5, random_state=0), STANDARD, "predict")
    close((scores("svr", NUMBERS) - NUMBERS.mean()) / NUMBERS.std(), expected, 0.05)


def test_nearest_neighbours():
    settings = {"n_neighbors": 5, "metric": "cosine", "weights": lambda distances: (1 - distances) ** 2}
    expected = theirs(neighbors.KNeighborsClassifier(**settings), THREE, "predict_proba")
    close(np.exp(scores("knn", THREE, k=5)) - FLOOR, expected)
    close(scores("knn", NUMBERS, k=5), theirs(neighbors.KNeighborsRegressor(**settings), NUMBERS, "predict"))


def test_trees():
    model = tree.DecisionTreeClassifier(min_samples_leaf=15, max_depth=2).fit(EVERY[:150], THREE)
    close(np.exp(scores("tree", THREE, min_leaf=15, depth=2)) - FLOOR, model.predict_proba(EVERY[150:]))
    expected = tree.DecisionTreeRegressor(min_samples_leaf=4).fit(EVERY[:150], NUMBERS).predict(EVERY[:150])
    close(fitted_scores("tree", NUMBERS, min_leaf=4), expected)


@pytest.mark.parametrize(("splits", "peer"), [("best", "RandomForest"), ("random", "ExtraTrees")])
def test_forests_agree_with_others_but_for_chance(splits, peer):
    model = getattr(ensemble, f"{peer}Classifier")(200, min_samples_leaf=2, random_state=0).fit(EVERY[:150], THREE)
    ours = np.exp(scores("forest", THREE, trees=200, splits=splits)) - FLOOR
    close(ours.sum(axis=1), 1)
    assert np.abs(ours - model.predict_proba(EVERY[150:])).mean() < 0.03


def test_boosting():
    settings = {"rounds": 20, "learning_rate": 0.1, "depth": 3, "min_leaf": 15, "feature_share": 1}
    same = {"n_estimators": 20, "min_samples_leaf": 15, "random_state": 0}
    model = ensemble.GradientBoostingClassifier(loss="exponential", **same).fit(EVERY[:150], TWO)
    close(sigmoid(fitted_scores("boosting", TWO, **settings)), model.predict_proba(EVERY[:150])[:, 1])
    expected = ensemble.GradientBoostingRegressor(**same).fit(EVERY[:150], NUMBERS).predict(EVERY[:150])
    close(fitted_scores("boosting", NUMBERS, **settings), expected)


@pytest.mark.parametrize("wanted", [TWO, THREE])
def test_network(wanted):
    model = neural_network.MLPClassifier([8, 8], learning_rate_init=0.003, alpha=0.5, max_iter=20, tol=0)
    start = fit("mlp", wanted, hidden=8, layers=2, epochs=1, learning_rate=1e-12)
    layers = zip(start.weights, start.biases, strict=True)
    model._init_coef = lambda *_: next(layers)
    for _ in range(20):
        model.partial_fit(X.to_scipy(), wanted, classes=np.unique(wanted))
    ours, expected = scores("mlp", wanted, hidden=8, layers=2, epochs=20, alpha=0.5), model.predict_proba(EVERY[150:])
    close(*((sigmoid(ours), expected[:, 1]) if wanted is TWO else (softmax(ours), expected)))


@pytest.mark.parametrize(("mode", "tolerance"), [("batch", 0.01), ("stochastic", 0.3)])
def test_gradient_descent_nears_the_optimum(mode, tolerance):
    shape = fit("sgd", TWO, mode=mode, alpha=0.01, epochs=300, learning_rate=1.0 if mode == "batch" else 0.3)
    optimum = linear_model.LogisticRegression(C=1 / (0.01 * 150), tol=1e-8)
    close(shape.scores(NEW)[:, 0], theirs(optimum, TWO, "decision_function"), tolerance)
    assert len(shape.losses) == 300


def test_batch_descent_reaches_each_optimum_among_many_classes():
    ids = np.arange(150) % 20
    shape = fit("sgd", Truth.of_classes([*map(str, range(20))], ids), mode="batch", alpha=0.01, epochs=500)
    optimum = linear_model.LogisticRegression(C=1 / (0.01 * 150), tol=1e-8)
    close(shape.scores(NEW).T, [theirs(optimum, ids == label, "decision_function") for label in range(20)], 0.02)


def test_a_regression_keeps_the_features_that_correlate_best_with_its_target():
    holders = np.count_nonzero(EVERY[:150], axis=0)
    merits = np.corrcoef(EVERY[:150].T, NUMBERS)[-1, :-1] ** 2 * holders / (holders + 3)
    assert set(np.flatnonzero(fit("linear", NUMBERS, features=8).column(0))) == set(np.argsort(-merits)[:8])


@pytest.mark.parametrize("rows", [3, 150])
def test_pruned_weights_score_as_dense_ones_do(rows):
    draws = np.random.default_rng(1)
    weights = (draws.normal(size=(20, 40)) * (draws.random((20, 40)) < np.linspace(0, 1, 20)[:, None])).astype("f")
    shape = Linear(Csr.from_dense(weights), np.ones(40, np.float32))
    close(shape.scores(X.take(np.arange(rows))), EVERY[:rows] @ weights + 1, 1e-5)


def test_rocchio_without_contrast_ranks_by_cosine_to_the_class_means():
    means = np.array([EVERY[:150][label == THREE].mean(axis=0) for label in range(3)])
    close(scores("rocchio", THREE, contrast=0), EVERY[150:] @ (means.T / np.linalg.norm(means, axis=1)))


def test_one_class_scores_the_mean_cosine_of_the_nearest_documents():
    distances, _ = neighbors.NearestNeighbors(n_neighbors=3, metric="cosine").fit(EVERY[:150]).kneighbors(EVERY[150:])
    close(scores("one-class", THREE, k=3).max(axis=1), 1 - distances.mean(axis=1))


def test_hard_voting_follows_the_majority():
    votes = sum(np.sign(scores(name, TWO)) for name in ("nb", "tree", "knn"))
    assert (np.sign(scores("voting", TWO, members="nb+tree+knn", vote="hard")) == np.sign(votes))[votes != 0].all()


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
