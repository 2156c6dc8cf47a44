"""Logistic regression, of each class against the rest."""

from tmcli.arrays import Array, Floats
from tmcli.learners.examples import Examples
from tmcli.learners.shapes.linear import Linear
from tmcli.learners.solvers.sweeps import LOGISTIC_DUAL, Sweeper, lane_groups
from tmcli.learners.tables import Table, signs_and_weights
from tmcli.parameters import Settings

_TOLERANCE = 0.005


def logistic(examples: Examples, settings: Settings) -> Linear:
    table = Table.of(examples, settings["features"])

    def fit(outputs: Array) -> tuple[Floats, Floats]:
        signs, weights = signs_and_weights(examples, outputs, settings["class_weight"])
        sweeper = Sweeper(LOGISTIC_DUAL, len(table.columns), signs, settings["c"] * weights, examples.seed)
        return sweeper.solve(table.vectors, _TOLERANCE)

    fitted = examples.workers.map(fit, lane_groups(examples.outputs), "Training")
    return table.linear(fitted, len(examples.outputs), Linear)
