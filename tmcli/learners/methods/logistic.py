"""Logistic regression, of each class against the rest."""

import numpy as np
from sklearn.linear_model import LogisticRegression

from tmcli.arrays import Array, Doubles, Floats
from tmcli.learners.examples import Examples
from tmcli.learners.shapes.linear import Linear
from tmcli.learners.shapes.shape import CERTAIN
from tmcli.learners.tables import Table, for_each_output
from tmcli.parameters import Settings


def logistic(examples: Examples, settings: Settings) -> Linear:
    table = Table.of(examples, settings["features"])
    matrix = table.matrix

    def fit(members: Array, row_weights: Floats) -> tuple[Doubles, float]:
        # This solver draws no random numbers. The dual one does, from a generator that all threads share.
        model = LogisticRegression(C=settings["c"], solver="liblinear", tol=1e-3, random_state=0)
        model.fit(matrix, members, row_weights)
        return model.coef_[0], model.intercept_[0]

    fitted = for_each_output(examples, fit, (np.zeros(len(table.columns)), CERTAIN), settings["class_weight"])
    return table.linear(fitted, len(examples.outputs), Linear)
