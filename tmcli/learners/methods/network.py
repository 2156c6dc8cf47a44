"""A neural network with hidden layers of rectifiers."""

import math
from typing import Any

import numpy as np
from sklearn.neural_network import MLPClassifier, MLPRegressor

from tmcli import feedback
from tmcli.arrays import Array
from tmcli.errors import InputError
from tmcli.learners import memory
from tmcli.learners.examples import Examples
from tmcli.learners.shapes.network import Network
from tmcli.learners.tables import Table, exclusive_weights, output_count, random_state, standardised
from tmcli.parameters import Settings
from tmcli.truth import Task

# By default, enough epochs for about this many steps; several labels a document take longer to learn.
_STEPS = {Task.REGRESSION: 60, Task.MULTI_LABEL: 700}
_USUAL_STEPS, _FEWEST_EPOCHS = 300, 2
# A small corpus is learned by heart well before that: an epoch for every so many steps is enough.
_STEPS_AN_EPOCH = 6
# Each step costs as much as there are weights, however few the documents.
_FEATURES_A_DOCUMENT, _FEATURES = 15, (1000, 30_000)
# The weights, their gradient, Adam's two averages, and what is computed from them.
_BYTES_PER_WEIGHT = 32


def mlp(examples: Examples, settings: Settings) -> Network:
    truth, hidden, outputs = examples.truth, settings["hidden"], output_count(examples)
    table = Table.of(examples, settings["features"] or int(np.clip(_FEATURES_A_DOCUMENT * len(truth), *_FEATURES)))
    weights = hidden * (len(table.columns) + hidden * (settings["layers"] - 1) + outputs)
    memory.require(
        _BYTES_PER_WEIGHT * weights + 4 * len(truth) * outputs,
        f"a network of {weights:,} weights",
        "lower --set features or --set hidden",
    )
    batch = min(settings["batch"], len(truth))
    steps = _STEPS.get(truth.task, _USUAL_STEPS)
    steps_an_epoch = max(math.ceil(len(truth) / batch), _STEPS_AN_EPOCH)
    epochs = settings["epochs"] or max(round(steps / steps_an_epoch), _FEWEST_EPOCHS)
    mean, spread, known = 0.0, 1.0, {}
    wanted: Array
    if truth.task is Task.REGRESSION:
        targets, mean, spread = standardised(truth.targets)
        wanted = targets.astype(np.float32)
    else:
        wanted = truth.ids if truth.task.is_single_label else truth.indicator()
        known = {"classes": np.arange(len(truth.classes))}
    model: Any = (MLPRegressor if truth.task is Task.REGRESSION else MLPClassifier)(
        hidden_layer_sizes=[hidden] * settings["layers"],
        alpha=settings["alpha"],
        batch_size=batch,
        learning_rate_init=settings["learning_rate"],
        random_state=np.random.RandomState(random_state(examples)),
    )
    row_weights = exclusive_weights(examples, settings["class_weight"])
    with feedback.progress("Training", epochs) as advance, np.errstate(all="ignore"):
        for epoch in range(epochs):
            try:
                model.partial_fit(table.matrix, wanted, sample_weight=row_weights, **known)
            except ValueError as error:
                if "non-finite" not in str(error):
                    raise
                raise InputError(f"the network diverged in epoch {epoch + 1}; lower --set learning_rate") from None
            # The trainer catches an interrupt, and returns as if the epoch were done.
            if len(model.loss_curve_) <= epoch:
                raise KeyboardInterrupt
            advance(epoch + 1)
    *layers, last = (np.ascontiguousarray(layer, np.float32) for layer in model.coefs_)
    *biases, last_bias = (np.asarray(layer, np.float32) for layer in model.intercepts_)
    losses = tuple(map(float, model.loss_curve_))
    return Network(table.columns, table.width, [*layers, last * spread], [*biases, last_bias * spread + mean], losses)
