"""A neural network with hidden layers of rectifiers."""

import math
from functools import cache
from itertools import pairwise

import numpy as np

from tmcli import feedback
from tmcli.arrays import Floats
from tmcli.clustering.matrices import dense, softmax
from tmcli.errors import InputError
from tmcli.learners import memory
from tmcli.learners.decision import sigmoid
from tmcli.learners.examples import Examples
from tmcli.learners.shapes.network import Network
from tmcli.learners.solvers.adam import Adam
from tmcli.learners.tables import UNLIKELY, Table, answers, exclusive_weights, output_count, standardised
from tmcli.parameters import Settings
from tmcli.sparse import Csr
from tmcli.truth import Task

# By default, enough epochs for about this many steps; several labels a document take longer to learn.
_STEPS = {Task.REGRESSION: 60, Task.MULTI_LABEL: 700}
_USUAL_STEPS, _FEWEST_EPOCHS = 300, 2
# A small corpus is learned by heart well before that: an epoch for every so many steps is enough.
_STEPS_AN_EPOCH = 6
_FEATURES_A_DOCUMENT, _FEATURES = 15, (1000, 30_000)
# The weights, Adam's two averages, and the stored copy.
_BYTES_PER_WEIGHT = 16


def mlp(examples: Examples, settings: Settings) -> Network:
    truth, documents = examples.truth, len(examples.truth)
    table = Table.of(examples, settings["features"] or int(np.clip(_FEATURES_A_DOCUMENT * documents, *_FEATURES)))
    sizes = [len(table.columns), *[settings["hidden"]] * settings["layers"], output_count(examples)]
    weights = sum(map(math.prod, pairwise(sizes)))
    memory.require(
        _BYTES_PER_WEIGHT * weights, f"a network of {weights:,} weights", "lower --set features or --set hidden"
    )
    starts = range(0, documents, settings["batch"])
    steps = _STEPS.get(truth.task, _USUAL_STEPS)
    epochs = settings["epochs"] or max(round(steps / max(len(starts), _STEPS_AN_EPOCH)), _FEWEST_EPOCHS)
    wanted, mean, spread = answers(examples), 0.0, 1.0
    if truth.task is Task.REGRESSION:
        targets, mean, spread = standardised(truth.targets)
        wanted = Csr.from_dense(targets[:, None])
    row_weights, generator = exclusive_weights(examples, settings["class_weight"]), np.random.default_rng(examples.seed)
    layers, losses = _Layers(sizes, truth.task, settings, epochs * len(starts), generator), []
    with feedback.progress("Training", epochs) as advance, np.errstate(all="ignore"):
        for epoch in range(1, epochs + 1):
            batches = np.split(generator.permutation(documents), starts[1:])
            loss = sum(layers.learn(table.vectors.take(b), dense(wanted.take(b)), row_weights[b]) for b in batches)
            if not math.isfinite(loss):
                raise InputError(f"the network diverged in epoch {epoch}; lower --set learning_rate")
            losses.append(loss / documents)
            advance(epoch)
    (*hidden, last), (*biases, last_bias) = layers.finished()
    return Network(
        table.columns, table.width, [*hidden, last * spread], [*biases, last_bias * spread + mean], tuple(losses)
    )


@cache
def _identity(size: int) -> Csr:
    return Csr.of(np.arange(size + 1), np.arange(size), np.ones(size), size)


class _Layers:
    def __init__(self, sizes: list[int], task: Task, settings: Settings, steps: int, draws: np.random.Generator):
        def drawn(rows: int, inputs: int, outputs: int) -> Floats:
            """Glorot and Bengio's range."""
            return (2 * draws.random((rows, outputs), np.float32) - 1) * np.float32(math.sqrt(6 / (inputs + outputs)))

        self._task, self._alpha = task, settings["alpha"]
        self._weights = [drawn(inputs, inputs, outputs) for inputs, outputs in pairwise(sizes)]
        self._biases = [drawn(1, inputs, outputs) for inputs, outputs in pairwise(sizes)]
        if task is Task.MULTI_LABEL:
            # No further down than a short training can undo, with the weights moving too.
            self._biases[-1] += max(UNLIKELY, -6 * steps * settings["learning_rate"])
        self._adams, self._bias_adams = (
            [Adam(table, settings["learning_rate"], steps) for table in tables]
            for tables in (self._weights, self._biases)
        )

    def learn(self, vectors: Csr, wanted: Floats, row_weights: Floats) -> float:
        """One step. Returns the summed loss before it."""
        holders = vectors.transposed()
        sums, inputs = self._adams[0].product(holders) + self._biases[0], []
        for weights, biases in zip(self._weights[1:], self._biases[1:], strict=True):
            inputs.append(np.maximum(sums, 0))
            sums = inputs[-1] @ weights + biases
        said, losses = self._judged(sums, wanted)
        total = row_weights.sum()
        slopes, penalty = (said - wanted) * (row_weights / total)[:, None], float(self._alpha / total)
        for layer, given in reversed([*enumerate(inputs, 1)]):
            self._bias_adams[layer].step(_identity(1), slopes.sum(axis=0), 0)
            gradients, slopes = given.T @ slopes, (slopes @ self._weights[layer].T) * (given > 0)
            self._adams[layer].step(_identity(len(gradients)), gradients, penalty)
        self._bias_adams[0].step(_identity(1), slopes.sum(axis=0), 0)
        self._adams[0].step(holders, slopes, penalty)
        return float(losses @ row_weights)

    def finished(self) -> tuple[list[Floats], list[Floats]]:
        width = len(self._weights[0])
        # Reading a row brings it up to date.
        self._adams[0].product(Csr.of(np.arange(width + 1), np.zeros(width), np.zeros(width), 1))
        return self._weights, [biases[0] for biases in self._biases]

    def _judged(self, sums: Floats, wanted: Floats) -> tuple[Floats, Floats]:
        """What the last layer's sums stand for, and each document's loss."""
        if self._task is Task.REGRESSION:
            return sums, np.square(sums - wanted)[:, 0] / 2
        if self._task is Task.MULTI_CLASS:
            shares, log_totals = softmax(sums)
            return shares, log_totals - (sums * wanted).sum(axis=1)
        # Shares too small for a normal float would slow down all that is computed from them.
        return sigmoid(np.maximum(sums, -30)), (np.logaddexp(0, sums) - sums * wanted).sum(axis=1)
