"""A linear SVM on features scaled by naive Bayes' log-count ratios (Wang and Manning 2012)."""

import numpy as np

from tmcli.arrays import Floats
from tmcli.learners.examples import Examples
from tmcli.learners.methods.margins import one_against_rest
from tmcli.learners.shapes.linear import Linear
from tmcli.parameters import Settings


def nbsvm(examples: Examples, settings: Settings) -> Linear:
    table, holders = examples.class_frequencies(), examples.frequencies

    def squared_ratios(output: int) -> Floats:
        inside = table.take(np.array([output])).column_sums()
        own, others = inside + settings["alpha"], holders - inside + settings["alpha"]
        squares: Floats = np.square(np.log(own / own.sum()) - np.log(others / others.sum()))
        # A mean of 1 over the entries, so that the cost means the same for every class.
        squares /= max(float(squares @ holders) / max(float(holders.sum()), 1), 1e-9)
        return np.where(examples.is_dense, np.float32(1), squares)

    return one_against_rest(examples, settings, squared_ratios)
