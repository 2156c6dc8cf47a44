"""Naive Bayes, which is linear in the counts or in their presence."""

from typing import Any

import numpy as np
from sklearn.naive_bayes import BernoulliNB, ComplementNB, MultinomialNB

from tmcli.arrays import Array, Doubles, Floats
from tmcli.errors import InputError
from tmcli.learners.examples import Examples
from tmcli.learners.shapes.linear import MOST_DENSE_WEIGHTS, Linear
from tmcli.learners.shapes.presence import Presence
from tmcli.learners.shapes.shape import CERTAIN
from tmcli.learners.tables import Table, for_each_output
from tmcli.parameters import Settings
from tmcli.truth import Task

_VARIANTS = {"multinomial": MultinomialNB, "complement": ComplementNB, "bernoulli": BernoulliNB}


def naive_bayes(examples: Examples, settings: Settings) -> Linear:
    task, variant, outputs = examples.truth.task, settings["variant"], len(examples.outputs)
    # With exclusive classes, the trainer holds several tables of a number for each class and feature.
    most = MOST_DENSE_WEIGHTS // outputs if task is Task.MULTI_CLASS else examples.vectors.width
    table = Table.of(examples, min(settings["features"] or most, most))
    if table.vectors.data.min(initial=0) < 0:
        raise InputError(
            "naive Bayes needs values of 0 or more, and these features have negative ones, as lsa, embeddings, measures"
            " and numeric columns can; featurize without them, or use --learner logistic"
        )
    matrix = table.matrix.astype(np.float64)

    def fit(classes: Array, row_weights: Floats) -> tuple[Doubles, Doubles]:
        return _as_linear(_VARIANTS[variant](alpha=settings["alpha"]).fit(matrix, classes, row_weights))

    def fit_two(members: Array, row_weights: Floats) -> tuple[Doubles, float]:
        weights, biases = fit(members, row_weights)
        return weights[1] - weights[0], biases[1] - biases[0]

    kind = Presence if variant == "bernoulli" else Linear
    if task is not Task.MULTI_CLASS:
        always = np.zeros(len(table.columns)), CERTAIN
        return table.linear(for_each_output(examples, fit_two, always, settings["class_weight"]), outputs, kind)
    weights, biases = fit(examples.truth.ids, examples.row_weights(settings["class_weight"]))
    # What all classes share changes no probability, and would hide which features matter.
    return table.linear(zip(weights - weights.mean(axis=0), biases - biases.mean(), strict=True), outputs, kind)


def _as_linear(model: Any) -> tuple[Doubles, Doubles]:
    present, priors = model.feature_log_prob_, model.class_log_prior_
    if isinstance(model, BernoulliNB):
        absent = np.log(-np.expm1(np.minimum(present, -1e-12)))
        return present - absent, priors + absent.sum(axis=1)
    if isinstance(model, ComplementNB):
        return present, np.zeros(len(priors))
    return present, priors
