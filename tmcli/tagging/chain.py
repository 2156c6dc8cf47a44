"""A linear chain's weights: fitting them, and finding the best states with their probabilities."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from tmcli import feedback
from tmcli.arrays import Bools, Doubles, Floats, Ints, Longs, aligned_zeros, narrowed
from tmcli.lanes import LANES
from tmcli.parameters import Settings
from tmcli.tagging import lattice

_BEAM, _LEAST_SLOPE = 1e-7, 2e-3
# AdaGrad's sums start here, so that a feature's first small slope is not a full step.
_FIRST_SQUARE = 0.05
_LEAST_WEIGHT = 0.004


def padded(states: int) -> int:
    return -(-states // LANES) * LANES


@dataclass(frozen=True)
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


def fit_chain(
    features: Ints, count: int, gold: Ints, sentences: Longs, allowed: Bools, settings: Settings, seed: int
) -> tuple[Chain, list[float]]:
    """The mean of the weights after each of the later epochs, and every epoch's loss per token.

    `count` is the number of features, and `allowed` has the rows of the transitions.
    """
    states, epochs, random = allowed.shape[1], settings["epochs"], np.random.default_rng(seed)
    width, slots = padded(states), features.shape[1]
    weights, squares, mean = (aligned_zeros(count, width) for _ in range(3))
    transitions, transition_squares, factors, slopes, mean_transitions = np.zeros((5, states + 2, width), np.float32)
    squares[:], transition_squares[:], factors[:, :states] = _FIRST_SQUARE, _FIRST_SQUARE, allowed
    kept = np.empty(int(np.diff(sentences).max()) * slots, np.int32)
    local, alpha, beta, sums = _room(sentences, width, 4)
    losses, averaged = [], min(-(-epochs // 2), 4)
    with feedback.progress("Training", epochs) as advance:
        for epoch in range(epochs):
            order = random.permutation(len(sentences) - 1)
            loss = lattice.learn(
                features, slots, gold, sentences, order, len(order), states, width,
                weights, squares, transitions, transition_squares, factors,
                settings["learning_rate"], settings["dropout"], settings["margin"], _BEAM, _LEAST_SLOPE,
                int(random.integers(2**62)), kept, local, alpha, beta, sums, slopes,
            )  # fmt: skip
            losses.append(loss / len(gold))
            if epoch >= epochs - averaged:
                mean += weights
                mean_transitions += transitions
            advance(epoch + 1)
    # As the model's file holds them, so that a stored model says just what this one does.
    places = np.flatnonzero(np.abs(mean, out=squares) >= _LEAST_WEIGHT * averaged)
    weights[:] = 0
    weights.ravel()[places] = (mean.ravel()[places] / averaged).astype(np.float16)
    return Chain(weights, np.where(factors > 0, mean_transitions / averaged, -np.inf).astype(np.float32)), losses


def _room(sentences: Longs, width: int, tables: int) -> list[Floats]:
    return [aligned_zeros(int(np.diff(sentences).max(initial=1)), width) for _ in range(tables)]
