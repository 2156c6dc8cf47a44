"""A linear chain's weights: fitting them, and finding the best states with their probabilities."""

from functools import cached_property
from typing import Any

import numpy as np

from tmcli import feedback
from tmcli.arrays import Bools, Doubles, Floats, Ints, Longs, aligned_zeros, narrowed
from tmcli.frozen import frozen
from tmcli.lanes import LANES
from tmcli.parallel import SERIAL, Workers
from tmcli.parameters import Settings
from tmcli.tagging import lattice

_BEAM, _LEAST_SLOPE = 1e-7, 2e-3
# AdaGrad's sums start here, so that a feature's first small slope is not a full step.
_FIRST_SQUARE = 0.05
_LEAST_WEIGHT = 0.004
_EPOCHS_AVERAGED = 3


def padded(states: int) -> int:
    return -(-states // LANES) * LANES


@frozen
class Chain:
    """The tables are laid out as `lattice` describes."""

    weights: Floats
    # Minus infinity where a step is forbidden.
    transitions: Floats

    @property
    def states(self) -> int:
        return len(self.transitions) - 2

    @cached_property
    def _factors(self) -> Floats:
        return np.exp(self.transitions)

    def scores(self, features: Ints) -> Floats:
        """`features` has a row for each token."""
        scores = np.empty((len(features), self.weights.shape[1]), np.float32)
        lattice.score_tokens(features, len(features), features.shape[1], self.weights, scores.shape[1], scores)
        return scores

    def best(self, scores: Floats, sentences: Longs, penalty: float = 0.0) -> Ints:
        """Each token's state on the best path, with `penalty` taken off state 0."""
        width, path = scores.shape[1], np.empty(len(scores), np.int32)
        bias, (room,) = np.zeros(width, np.float32), _room(sentences, width, 1)
        bias[0] = -penalty
        lattice.best_paths(
            scores, sentences, len(sentences) - 1, self.states, width, self.transitions, bias, room, path
        )
        return path

    def probabilities(self, scores: Floats, sentences: Longs, path: Ints) -> tuple[Doubles, Doubles]:
        """Of each token's state: alone, and given the state before it."""
        width, found = scores.shape[1], np.empty((2, len(scores)))
        local, alpha, beta, sums = _room(sentences, width, 4)
        lattice.weigh_paths(
            scores,
            sentences,
            len(sentences) - 1,
            self.states,
            width,
            self._factors,
            path,
            local,
            alpha,
            beta,
            sums,
            *found,
        )
        return found[0].clip(0, 1), found[1].clip(0, 1)

    def state(self) -> dict[str, Any]:
        places = np.flatnonzero(self.weights)
        return {
            "features": len(self.weights),
            "gaps": narrowed(np.diff(places, prepend=0)),
            "values": self.weights.ravel()[places].astype(np.float16),
            "transitions": self.transitions,
        }

    @classmethod
    def from_state(cls, state: dict[str, Any], features: int, states: int) -> "Chain":
        transitions = np.array(state["transitions"], np.float32)
        if state["features"] != features or transitions.shape != (states + 2, padded(states)) or not states:
            raise ValueError("its weights do not fit its features and tags")
        transitions[:, states:] = -np.inf
        weights = aligned_zeros(features, padded(states))
        weights.ravel()[np.cumsum(state["gaps"], dtype=np.int64)] = state["values"]
        return cls(weights, transitions)


@frozen
class Examples:
    # A row for each token; there are `count` features in all.
    features: Ints
    count: int
    gold: Ints
    sentences: Longs
    # With the rows of the transitions.
    allowed: Bools


class _Run:
    """One pass after another over the examples, in an order of its own."""

    def __init__(self, examples: Examples, settings: Settings, random: np.random.Generator) -> None:
        self._examples, self._settings, self._random = examples, settings, random
        states = examples.allowed.shape[1]
        self.weights, self.squares = (aligned_zeros(examples.count, padded(states)) for _ in range(2))
        self.transitions, self._transition_squares, self.factors = np.zeros((3, states + 2, padded(states)), np.float32)
        self.squares[:] = self._transition_squares[:] = _FIRST_SQUARE
        self.factors[:, :states] = examples.allowed

    def epoch(self) -> float:
        """Returns the loss per token."""
        own, settings, width = self._examples, self._settings, self.weights.shape[1]
        order, slots = self._random.permutation(len(own.sentences) - 1), own.features.shape[1]
        local, alpha, beta, sums = _room(own.sentences, width, 4)
        return lattice.learn(
            own.features, slots, own.gold, own.sentences, order, len(order), own.allowed.shape[1], width,
            self.weights, self.squares, self.transitions, self._transition_squares, self.factors,
            settings["learning_rate"], settings["dropout"], settings["margin"], _BEAM, _LEAST_SLOPE,
            int(self._random.integers(2**62)), np.empty(len(local) * slots, np.int32), local, alpha, beta, sums,
            np.zeros_like(self.factors),
        ) / len(own.gold)  # fmt: skip


def fit_chain(
    examples: Examples, settings: Settings, seed: int, workers: Workers = SERIAL
) -> tuple[Chain, list[float]]:
    """The mean weights of some runs over their later epochs, which evens out chance; and each epoch's loss."""
    epochs, losses = settings["epochs"], []
    runs = [_Run(examples, settings, own) for own in np.random.default_rng(seed).spawn(settings["runs"])]
    weights, squares, factors = runs[0].weights, runs[0].squares, runs[0].factors
    mean, mean_transitions, averaged = np.zeros_like(weights), np.zeros_like(factors), 0
    with feedback.progress("Training", epochs) as advance:
        for epoch in range(epochs):
            losses.append(float(np.mean(workers.each(_Run.epoch, runs))))
            for run in runs if epochs - epoch <= min(-(-epochs // 2), _EPOCHS_AVERAGED) else ():
                mean += run.weights
                mean_transitions += run.transitions
                averaged += 1
            advance(epoch + 1)
    # As the model's file holds them, so that a stored model says just what this one does.
    places = np.flatnonzero(np.abs(mean, out=squares) >= _LEAST_WEIGHT * averaged)
    weights[:] = 0
    weights.ravel()[places] = (mean.ravel()[places] / averaged).astype(np.float16)
    return Chain(weights, np.where(factors > 0, mean_transitions / averaged, -np.inf).astype(np.float32)), losses


def _room(sentences: Longs, width: int, tables: int) -> list[Floats]:
    return [aligned_zeros(int(np.diff(sentences).max(initial=1)), width) for _ in range(tables)]
