"""Linear models by gradient descent: a step for each document, or one for each pass over all of them."""

from collections.abc import Iterator, Sequence
from functools import partial
from itertools import count
from operator import methodcaller

import numpy as np

from tmcli import feedback
from tmcli.arrays import Floats
from tmcli.clustering.matrices import squared_lengths, transposed_product
from tmcli.errors import InputError
from tmcli.frozen import frozen
from tmcli.learners import memory
from tmcli.learners.examples import Examples
from tmcli.learners.shapes.linear import Linear
from tmcli.learners.solvers.sweeps import HINGE, LOG, SQUARED, Leaper, Sweeper, lane_groups
from tmcli.learners.tables import UNLIKELY, exclusive_weights, output_count, signs_and_weights, standardised
from tmcli.parameters import Settings
from tmcli.truth import Task

# After an epoch: the mean loss, and the weights and biases of each group of outputs, with a row for each feature.
Epoch = tuple[float, list[tuple[Floats, Floats]]]

_EPOCHS = {"stochastic": 10, "batch": 100}
_FEWEST_STOCHASTIC_STEPS = 20_000
_RULES = {"hinge": HINGE, "log": LOG, "squared": SQUARED}
# For each loss: the stochastic step at a learning rate of 1, and the most that its slope changes.
_STRIDES = {"hinge": 0.3, "log": 2.0, "squared": 0.1}
_CURVATURES = {"hinge": 0.5, "log": 0.25, "squared": 1.0}
# Where a loss has grown this many times over, the steps overshoot.
_DIVERGED = 1000


@frozen
class Descended(Linear):
    losses: tuple[float, ...] = ()


@frozen
class _Objective:
    examples: Examples
    loss: str
    alpha: float
    # A column for each output: signs or targets, and the weight of each document.
    wanted: Floats
    costs: Floats

    def lanes(self) -> Iterator[tuple[int, int, Floats, Floats]]:
        """For each group of outputs that share a pass: the rule, the number of features, the targets and the costs."""
        for own in lane_groups(range(self.wanted.shape[1])):
            yield _RULES[self.loss], self.examples.vectors.width, self.wanted[:, own], self.costs[:, own]

    def sweep(self, sweepers: Sequence[Sweeper], stride: float, penalty: float) -> float:
        """Once over the documents. Returns their mean loss."""
        loss = 0.0
        for matrix, rows in self.examples.vectors:
            loss += sum(self.examples.workers.map(methodcaller("descend", matrix, rows, stride, penalty), sweepers))
        return loss / self.wanted.size


def sgd(examples: Examples, settings: Settings) -> Linear:
    truth, mode, width, outputs = examples.truth, settings["mode"], examples.vectors.width, output_count(examples)
    memory.require(24 * outputs * (width + len(truth)), f"descending on {outputs:,} outputs", "use --learner svm")
    loss = settings["loss"] or ("squared" if truth.task is Task.REGRESSION else "log")
    mean, spread = 0.0, 1.0
    if truth.task is Task.REGRESSION:
        if loss != "squared":
            raise InputError(f"--set loss={loss} is for classes; a regression takes loss=squared")
        exclusive_weights(examples, settings["class_weight"])
        targets, mean, spread = standardised(truth.targets)
        wanted, costs = targets[:, None].astype(np.float32), np.ones((len(truth), 1), np.float32)
    else:
        wanted, costs = signs_and_weights(examples, examples.outputs, settings["class_weight"])
    alpha = settings["alpha"] if settings["alpha"] is not None else (1 if loss == "squared" else 0.02) / len(truth)
    objective = _Objective(examples, loss, alpha, wanted, costs)
    fewest = min(_FEWEST_STOCHASTIC_STEPS // len(truth), 50)
    epochs, losses = settings["epochs"] or max(_EPOCHS[mode], fewest), []
    steps = (_stochastic if mode == "stochastic" else _batch)(objective, settings["learning_rate"])
    with feedback.progress("Descending", epochs) as advance, np.errstate(all="ignore"):
        for epoch in range(1, epochs + 1):
            mean_loss, groups = next(steps)
            losses.append(mean_loss)
            # A loss is taken before its step, so the last step shows only in the weights.
            if not mean_loss < _DIVERGED or (epoch == epochs and not all(np.isfinite(w).all() for w, _ in groups)):
                raise InputError(f"the loss grew without bound in epoch {epoch}; lower --set learning_rate")
            advance(epoch)
    linear = Linear.of(((weights * spread, biases * spread + mean) for weights, biases in groups), width, outputs)
    return Descended(linear.weights, linear.biases, tuple(losses))


def _stochastic(objective: _Objective, rate: float) -> Iterator[Epoch]:
    examples = objective.examples
    length = sum(float(squared_lengths(matrix).sum()) for matrix, _ in examples.vectors) / len(examples.truth) or 1.0
    # Biases move slowly. Left at zero, they would give a text with few known terms every label.
    start = (UNLIKELY if objective.loss == "log" else -1.0) if examples.truth.task is Task.MULTI_LABEL else 0.0
    sweepers = [Sweeper(*group, examples.seed, start) for group in objective.lanes()]
    for epoch in count(1):
        loss = objective.sweep(sweepers, rate * _STRIDES[objective.loss] / length / epoch**0.5, objective.alpha)
        yield loss, [sweeper.solution for sweeper in sweepers]


def _batch(objective: _Objective, rate: float) -> Iterator[Epoch]:
    """A rate of 1 is the longest step that is sure to be stable on a smooth loss."""
    # The biases are far more curved than the weights, so each gets its own step, and half of what it could bear alone.
    curvature = 2 * _CURVATURES[objective.loss]
    stride = rate / (curvature * _top_eigenvalue(objective) + objective.alpha)
    leapers, decay = [Leaper(*group) for group in objective.lanes()], 1 - stride * objective.alpha

    def leap(epoch: int, leaper: Leaper) -> None:
        with np.errstate(all="ignore"):  # It holds for one thread only.
            leaper.leap(decay, rate / curvature / stride, (epoch - 1) / (epoch + 2))

    for epoch in count(1):
        loss = objective.sweep(leapers, stride / len(objective.wanted), 0)
        objective.examples.workers.each(partial(leap, epoch), leapers)
        yield loss, [leaper.solution for leaper in leapers]


def _top_eigenvalue(objective: _Objective) -> float:
    """Of the weighted mean of x·xᵀ over the documents, by the power method."""
    vectors, costs = objective.examples.vectors, objective.costs.max(axis=1, keepdims=True)
    direction, size = np.random.default_rng(0).random((vectors.width, 1), np.float32), 1.0
    for _ in range(12):
        images = (transposed_product(matrix, matrix.dot(direction) * costs[rows]) for matrix, rows in vectors)
        image = sum(images, np.zeros_like(direction)) / vectors.height
        size = float(np.linalg.norm(image)) or 1.0
        direction = (image / size).astype(np.float32)
    return size
