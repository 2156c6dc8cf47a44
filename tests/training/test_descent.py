"""The coordinate descent kernel against scikit-learn's solvers, on the objective that both minimise."""

import numpy as np
import pytest
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import Ridge
from sklearn.svm import LinearSVC

from tmcli import piles
from tmcli.learners.examples import Examples
from tmcli.learners.fitting import Plan
from tmcli.learners.methods.margins import ridge, svm
from tmcli.parallel import SERIAL
from tmcli.sparse import Csr
from tmcli.truth import Task, Truth


def examples_of(matrix, truth, scratch):
    rows = Csr.of(matrix.indptr, matrix.indices, matrix.data, matrix.shape[1])
    dealt = piles.Piles.deal([([rows], np.arange(len(rows)))], matrix.nnz, scratch)
    return Examples(dealt, truth, 0, SERIAL, lambda: None, rows.row_counts().astype(np.float32))


def objectives(matrix, signs, weights, biases, cost):
    losses = np.maximum(1 - signs * (matrix @ weights + biases), 0) ** 2
    return 0.5 * ((weights**2).sum(axis=0) + biases**2) + cost * losses.sum(axis=0)


@pytest.mark.parametrize("cost", [0.1, 1, 10])
@pytest.mark.parametrize("classes", [2, 3, 5])
@pytest.mark.parametrize("pile_entries", [10**9, 12_000])
def test_the_svm_is_within_one_percent_of_liblinear(documents, tmp_path, monkeypatch, cost, classes, pile_entries):
    monkeypatch.setattr(piles, "PILE_ENTRIES", pile_entries)
    texts, labels = zip(*sorted(documents(800, classes), key=lambda row: row[1]), strict=True)
    matrix = TfidfVectorizer(ngram_range=(1, 2)).fit_transform(texts)
    names, ids = np.unique(labels, return_inverse=True)
    examples = examples_of(matrix, Truth.of_classes(list(names), ids), tmp_path)
    assert (len(examples.vectors) > 1) == (pile_entries < matrix.nnz)

    ours = svm(examples, Plan("svm", {"c": cost}).completed())
    theirs = LinearSVC(C=cost, tol=1e-6, max_iter=100_000).fit(matrix, ids)
    signs = np.where(ids[:, None] == np.array(examples.outputs), 1, -1)
    reached = objectives(matrix, signs, ours.weights, ours.biases, cost)
    optimum = objectives(matrix, signs, theirs.coef_.T, theirs.intercept_, cost)
    assert reached == pytest.approx(optimum, rel=0.01)


def test_ridge_predicts_as_scikit_learn_does(documents, tmp_path):
    texts, labels = zip(*documents(600), strict=True)
    matrix, targets = TfidfVectorizer().fit_transform(texts), 100 + np.unique(labels, return_inverse=True)[1] * 3.0
    truth = Truth(Task.REGRESSION, [], np.zeros(601, int), np.empty(0, np.int32), targets, np.ones(600, bool))
    ours = ridge(examples_of(matrix, truth, tmp_path), Plan("ridge", {"c": 2, "tolerance": 1e-5}).completed())
    expected = Ridge(alpha=1 / 2, tol=1e-8).fit(matrix, targets).predict(matrix)
    assert matrix @ ours.weights[:, 0] + ours.biases == pytest.approx(expected, abs=0.05)
