from dataclasses import replace

import numpy as np
import pytest
from scipy import stats
from sklearn import metrics as reference
from sklearn.dummy import DummyClassifier

from tmcli.evaluation.curves import reliability, sweep
from tmcli.evaluation.metrics import score, values
from tmcli.evaluation.scored import Scored
from tmcli.predictions import Predictions
from tmcli.truth import Task, Truth

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")
SEEDS = range(12)


def assert_equal(found, expected):
    for name, value in expected.items():
        assert (np.nan if found[name] is None else found[name]) == pytest.approx(value, abs=2e-6, nan_ok=True), name


def averaged(true, given, **settings):
    settings["zero_division"] = 0
    return {
        "accuracy": reference.accuracy_score(true, given),
        **{f"{a}_f1": reference.f1_score(true, given, average=a, **settings) for a in ("micro", "macro", "weighted")},
        "macro_precision": reference.precision_score(true, given, average="macro", **settings),
        "macro_recall": reference.recall_score(true, given, average="macro", **settings),
    }


def ranked(actual, probabilities):
    usable = [n for n in range(actual.shape[1]) if 0 < actual[:, n].sum() < len(actual)]
    scores, true = probabilities.ravel(), actual.ravel()
    threshold = np.sort(scores)[-true.sum()]
    above, tied = scores > threshold, scores == threshold
    return {
        "roc_auc": np.mean([reference.roc_auc_score(actual[:, n], probabilities[:, n]) for n in usable]),
        "pr_auc": np.mean([reference.average_precision_score(actual[:, n], probabilities[:, n]) for n in usable]),
        "break_even": (true[above].sum() + (true.sum() - above.sum()) * true[tied].mean()) / true.sum(),
    }


@pytest.mark.parametrize("seed", SEEDS)
def test_one_label_metrics_equal_scikit_learn(simulator, seed):
    made, classes = simulator(seed), (2, 3, 12)[seed % 3]
    truth = made.truth("multi-class", int(made.random.integers(15, 120)), classes)
    scored = made.scored(truth, coarse=seed % 2)
    found, true, given, labels = score(scored, truth), truth.ids, scored.said.ids, range(classes)
    columns = [truth.classes.index(found["positive"])] if classes == 2 else slice(None)
    bins = np.minimum((scored.confidence * 15).astype(int), 14)
    gaps = [(bins == n).mean() * (scored.confidence - (true == given))[bins == n].mean() for n in set(bins)]
    expected = {
        **averaged(true, given),
        **ranked(truth.indicator()[:, columns], scored.probabilities[:, columns]),
        "mcc": reference.matthews_corrcoef(true, given),
        "log_loss": reference.log_loss(true, scored.probabilities, labels=labels),
        "calibration_error": np.abs(gaps).sum(),
    }
    assert set(found["metrics"]) == set(expected)
    assert_equal(found["metrics"], expected)
    assert found["confusion"] == reference.confusion_matrix(true, given, labels=labels).tolist()
    by_class = reference.precision_recall_fscore_support(true, given, labels=labels, zero_division=np.nan)
    for row, *scores in zip(found["classes"].values(), *by_class, strict=True):
        assert_equal(row, dict(zip(("precision", "recall", "f1", "support"), scores, strict=True)))

    dummy = DummyClassifier().fit(true, true)
    guesses, shares = dummy.predict(true), dummy.predict_proba(true)
    assert_equal(found["baseline"], {**averaged(true, guesses), "log_loss": reference.log_loss(true, shares)})
    priors = np.tile(truth.class_sizes() / len(truth), (len(truth), 1))
    assert_equal(found["baseline"], ranked(truth.indicator()[:, columns], priors[:, columns]))


@pytest.mark.parametrize("seed", SEEDS[:6])
def test_multi_label_metrics_equal_scikit_learn(simulator, seed):
    made = simulator(seed)
    truth = made.truth("multi-label", int(made.random.integers(15, 120)), 2 + 2 * seed)
    scored = made.scored(truth, coarse=seed % 2)
    true, given = truth.indicator(), scored.said.indicator()
    expected = {
        **averaged(true, given, labels=np.flatnonzero((true | given).any(axis=0))),
        **ranked(true, scored.probabilities),
        "micro_precision": reference.precision_score(true, given, average="micro"),
        "micro_recall": reference.recall_score(true, given, average="micro"),
        "log_loss": reference.log_loss(true.ravel(), scored.probabilities.ravel()),
    }
    found = score(scored, truth)
    assert_equal(found["metrics"], expected)
    assert_equal(found["baseline"], {"log_loss": reference.log_loss(true.ravel(), np.tile(true.mean(0), len(true)))})


@pytest.mark.parametrize("seed", SEEDS)
def test_regression_metrics_equal_scikit_learn_and_scipy(simulator, seed):
    made = simulator(seed)
    truth = made.truth("regression", int(made.random.integers(8, 200)))
    scored = made.scored(truth, coarse=seed % 2)
    pair = truth.targets, scored.said.targets
    expected = {
        "mae": reference.mean_absolute_error(*pair),
        "rmse": reference.root_mean_squared_error(*pair),
        "r2": reference.r2_score(*pair),
        "pearson": stats.pearsonr(*pair)[0],
        "spearman": stats.spearmanr(*pair)[0],
    }
    found = score(scored, truth)
    assert_equal(found["metrics"], expected)
    assert_equal(found["baseline"], {"rmse": truth.targets.std(), "r2": 0, "pearson": np.nan})


def test_curves_equal_scikit_learn(simulator):
    made = simulator(0)
    scored = made.scored(made.truth("multi-class", 500, 3), coarse=True)
    true, scores, found = scored.truth.ids == 1, scored.probabilities[:, 1], sweep(scored, "c1", None)
    precision, recall, _ = reference.precision_recall_curve(true, scores)
    assert np.allclose([found.precision, found.recall], [precision[-2::-1], recall[-2::-1]])
    assert np.allclose(found.false_positive_rate, reference.roc_curve(true, scores, drop_intermediate=False)[0][1:])
    assert 5 < len(sweep(scored, points=20).recall) <= 20
    bins = reliability(scored)
    gap = np.abs(bins.confidence - bins.accuracy) @ bins.documents / 500
    assert_equal(values(["calibration_error"], scored), {"calibration_error": gap})


def test_a_label_that_the_model_lacks_is_a_mistake():
    outputs = np.array([[0.9, 0.1], [0.2, 0.8], [0.3, 0.7]], np.float32)
    predictions = Predictions(Task.BINARY, ["A", "c"], outputs, outputs > 0.5, np.ones(3, bool))
    truth = Truth.of_classes(["a", "b", "c"], np.arange(3))
    found = score(Scored.of(predictions, truth, np.arange(3, dtype=np.uint64)), truth)
    assert found["metrics"]["accuracy"] == pytest.approx(2 / 3)
    assert (found["classes"]["b"]["precision"], found["classes"]["b"]["recall"]) == (None, 0)


def test_each_level_of_a_hierarchy_is_scored(simulator):
    made, names = simulator(1), ["a/x/1", "a/x/2", "a/y", "b/z", "b/w", "c"]
    truth = replace(made.truth("multi-class", 200, 6), classes=names)
    scored = made.scored(truth)
    found = score(scored, truth)["metrics"]
    for depth in 1, 2:
        cut = np.array(["/".join(name.split("/")[:depth]) for name in names])
        expected = averaged(cut[truth.ids], cut[scored.said.ids])
        assert_equal(found, {f"{name}@level{depth}": expected[name] for name in ("accuracy", "micro_f1", "macro_f1")})
    flat = replace(truth, classes=["N/A", "b", "c", "d", "e", "I/O"])
    assert not [name for name in score(made.scored(flat), flat)["metrics"] if "@" in name]


def test_past_a_limit_probabilities_are_sampled_alike_whatever_the_pieces(simulator):
    made = simulator(2)
    scored = made.scored(made.truth("multi-class", 2000, 5))
    whole, pieces = (
        Scored.gathered((scored.take(rows) for rows in np.array_split(np.arange(2000), n)), most=3000) for n in (1, 7)
    )
    assert 300 < len(whole.ranked) <= 600
    assert score(whole, scored.truth) == score(pieces, scored.truth)
    assert values(["macro_f1", "log_loss"], whole) == values(["macro_f1", "log_loss"], scored)
