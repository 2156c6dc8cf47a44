"""Every weighting and scaling against its formula in docs/features.md."""

import numpy as np
import pytest

from tmcli.errors import InputError
from tmcli.features.fitting import Layout, RecipeFitter
from tmcli.features.weighting import SCHEMES, Weighting
from tmcli.piles import Piles
from tmcli.sparse import Csr
from tmcli.truth import Task, Truth

_GENERATOR = np.random.default_rng(1)
TRAIN = _GENERATOR.poisson(0.7, (40, 12)).astype(float)
# New documents: higher counts than any in training, one beyond the table of logarithms, and an empty one.
NEW = np.vstack([TRAIN[:5], _GENERATOR.poisson(3, (5, 12)), np.eye(12)[0] * 300 + 1, np.zeros(12)])
N, DF = len(TRAIN), (TRAIN > 0).sum(axis=0)
SMOOTH = 1 + np.log((1 + N) / (1 + DF))


def length(f):
    return f.sum(axis=1, keepdims=True).clip(1)


def bm25(f):
    saturated = f * 2.2 / (f + 1.2 * (0.25 + 0.75 * length(f) / TRAIN.sum(axis=1).mean()))
    return saturated * np.log(1 + (N - DF + 0.5) / (DF + 0.5))


def unit(x):
    return x / np.linalg.norm(x, axis=1, keepdims=True).clip(1e-30)


FORMULAS = {
    "binary": lambda f: (f > 0) * 1.0,
    "count": lambda f: f,
    "relative": lambda f: f / length(f),
    "tfidf": lambda f: f * SMOOTH,
    "log": lambda f: (f > 0) * (1 + np.log(f.clip(1))) * SMOOTH,
    "bm25": bm25,
    "augmented": lambda f: (f > 0) * (0.5 + 0.5 * f / f.max(axis=1, keepdims=True).clip(1)) * (1 + np.log(N / DF)),
}
SCALED = {
    "none": lambda weigh: weigh(NEW),
    "l2": lambda weigh: unit(weigh(NEW)),
    "length": lambda weigh: weigh(NEW) / length(NEW),
    "max": lambda weigh: np.minimum(weigh(NEW) / weigh(TRAIN).max(axis=0), 1),
    "max:2.5": lambda weigh: np.minimum(weigh(NEW) / 2.5, 1),
    "range": lambda weigh: np.clip(weigh(NEW) / np.abs(weigh(TRAIN)).max(axis=0), -1, 1),
}


def fitted(train=TRAIN, starts=(0, 12), holds_counts=(True,), truth=None, **settings):
    layout = Layout([*"abc"][: len(holds_counts)], np.array(starts), np.array(holds_counts))
    return RecipeFitter(Piles.of(Csr.from_dense(train)), layout, truth).fit(Weighting(**settings))


def applied(recipe, values=NEW):
    return recipe.transform(Csr.from_dense(values)).to_scipy().toarray()


@pytest.mark.parametrize("scaling", SCALED)
@pytest.mark.parametrize("weighting", SCHEMES)
def test_formula(weighting, scaling):
    expected = SCALED[scaling](FORMULAS[weighting])
    np.testing.assert_allclose(applied(fitted(weighting=weighting, scaling=scaling)), expected, 1e-5)


@pytest.mark.parametrize("weighting", SCHEMES)
def test_default_scaling(weighting):
    scaling = "none" if weighting in ("binary", "count", "relative") else "l2"
    np.testing.assert_allclose(applied(fitted(weighting=weighting)), SCALED[scaling](FORMULAS[weighting]), 1e-5)


def test_the_power_of_idf():
    np.testing.assert_allclose(applied(fitted(weighting="count", idf=0.5)), NEW * SMOOTH**0.5, 1e-5)


def test_emphasis_follows_class_entropy():
    labels = np.arange(N, dtype=np.int32) % 4 % 3
    truth = Truth(Task("multi-class"), [*"xyz"], np.arange(N + 1), labels, np.zeros(N), np.ones(N, bool))
    table = np.array([(TRAIN[labels == label] > 0).sum(axis=0) for label in range(3)])
    masses = table.sum(axis=1, keepdims=True) + 1
    shares = table * masses.mean() / masses + 1 / 3
    shares /= shares.sum(axis=0)
    expected = NEW * (1 + (shares * np.log(shares)).sum(axis=0) / np.log(3)) ** 0.5
    np.testing.assert_allclose(applied(fitted(truth=truth, weighting="count", emphasis=0.5)), expected, 5e-3)


def test_blocks_are_scaled_apart_and_then_weighed():
    found = applied(fitted(starts=(0, 5, 12), holds_counts=(True, True), block_weights={"a": 3, "b": 4}))
    plain = FORMULAS["log"](NEW)
    np.testing.assert_allclose(found, np.hstack([0.6 * unit(plain[:, :5]), 0.8 * unit(plain[:, 5:])]), 1e-5)


@pytest.mark.parametrize("scaling", ["none", "length", "max", "max:2", "range"])
def test_only_range_scales_measurements(scaling):
    train, new = np.column_stack([TRAIN, np.linspace(-4, 2, N)]), np.column_stack([NEW, np.linspace(-6, 6, len(NEW))])
    found = applied(fitted(train, (0, 12, 13), (True, False), scaling=scaling), new)[:, -1]
    np.testing.assert_allclose(found, (new[:, -1] / 4).clip(-1, 1) if scaling == "range" else new[:, -1], 1e-5)


@pytest.mark.parametrize("scaling", SCALED)
@pytest.mark.parametrize("weighting", SCHEMES)
def test_a_dropped_term_is_as_if_it_had_never_been(weighting, scaling):
    recipe = fitted(weighting=weighting, scaling=scaling, max_features=7)
    kept = np.flatnonzero(recipe.scales)
    without = applied(fitted(TRAIN[:, kept], (0, 7), weighting=weighting, scaling=scaling), NEW[:, kept])
    np.testing.assert_allclose(applied(recipe)[:, kept], without, 1e-5)
    np.testing.assert_allclose(applied(recipe.keeping(kept), NEW[:, kept]), without, 1e-5)


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"weighting": "tf"}, "no weighting 'tf'"),
        ({"scaling": "max:0"}, "no scaling"),
        ({"scaling": "max:nan"}, "no scaling"),
        ({"max_df": -1}, "--max-df"),
        ({"select": "chi2"}, "--max-features"),
        ({"select": "chi2", "max_features": 3}, "need labels"),
    ],
)
def test_bad_settings(settings, message):
    with pytest.raises(InputError, match=message):
        fitted(**settings)
