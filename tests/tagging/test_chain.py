"""The kernels, against a sum over every path."""

from itertools import pairwise, product

import numpy as np
import pytest

from tmcli.tagging import lattice
from tmcli.tagging.chain import Chain, Examples, fit_chain, padded
from tmcli.tagging.schemes import spans_of, tags_of
from tmcli.tagging.tagger import span_steps, state_names

FEATURES, SLOTS = 12, 3


def random_chain(random, allowed):
    states = allowed.shape[1]
    weights, transitions = (
        np.zeros((FEATURES, padded(states)), "f4"),
        np.full((states + 2, padded(states)), -np.inf, "f4"),
    )
    weights[1:, :states] = random.normal(size=(FEATURES - 1, states))
    transitions[:, :states] = np.where(allowed, random.normal(size=allowed.shape), -np.inf)
    return Chain(weights, transitions)


def every_path(chain, features, bias=0.0):
    local, steps, states = chain.weights.astype(float)[features].sum(axis=1) + bias, chain.transitions, chain.states
    paths = np.array(list(product(range(states), repeat=len(features))))
    scores = local[np.arange(len(features)), paths].sum(axis=1) + steps[paths[:, :-1], paths[:, 1:]].sum(axis=1)
    return paths, scores + steps[states, paths[:, 0]] + steps[states + 1, paths[:, -1]]


LATTICES = [np.ones((5, 3), bool), span_steps(1), span_steps(2), span_steps(4)]


@pytest.mark.parametrize("seed", range(12))
def test_decoding_and_probabilities(seed):
    random = np.random.default_rng(seed)
    chain, sentences = random_chain(random, LATTICES[seed % 4]), np.array([0, 1, 5, 7, 10])
    features, penalty = random.integers(FEATURES, size=(10, SLOTS), dtype=np.int32), seed % 3
    path = chain.best(scores := chain.scores(features), sentences, penalty)
    alone, following = chain.probabilities(scores, sentences, path)
    for start, end in pairwise(sentences):
        paths, biased = every_path(chain, features[start:end], -penalty * (np.arange(scores.shape[1]) == 0))
        assert path[start:end].tolist() == paths[biased.argmax()].tolist()
        shares = np.exp(every_path(chain, features[start:end])[1])
        for first in range(end - start):
            for last in range(first + 1, end - start + 1):
                agrees = (paths[:, first:last] == path[start + first : start + last]).all(axis=1)
                found = alone[start + first] * following[start + first + 1 : start + last].prod()
                assert found == pytest.approx(shares[agrees].sum() / shares.sum(), abs=1e-5)


@pytest.mark.parametrize("seed", range(8))
def test_likelihood_and_its_gradient(seed):
    random, size, margin = np.random.default_rng(seed), 1 + seed % 4, float(seed // 4)
    chain = random_chain(random, LATTICES[seed % 3])
    features, width = random.integers(FEATURES, size=(size, SLOTS), dtype=np.int32), chain.weights.shape[1]
    paths, scores = every_path(chain, features)
    gold = paths[chosen := random.choice(np.flatnonzero(np.isfinite(scores)))].astype(np.int32)
    scores = scores + margin * (paths != gold).sum(axis=1)
    shares = np.exp(scores) / np.exp(scores).sum() - (np.arange(len(paths)) == chosen)
    of_weights, of_steps = np.zeros(chain.weights.shape), np.zeros(chain.transitions.shape)
    for path, share in zip(paths, shares, strict=True):
        np.add.at(of_weights, (features, path[:, None]), share)
        np.add.at(of_steps, ([chain.states, *path[:-1], chain.states + 1], [*path, path[-1]]), share)

    weights, start = chain.weights.copy(), np.nan_to_num(chain.transitions, neginf=0)
    steps, room = start.copy(), np.zeros((4, size, width), "f4")
    # With such large sums of squares, AdaGrad takes a plain step of the gradient.
    loss = lattice.learn(
        features, SLOTS, gold, np.array([0, size]), np.array([0]), 1, chain.states, width,
        weights, np.full_like(weights, 1e8), steps, np.full_like(steps, 1e8), np.exp(chain.transitions),
        1e4, 0.0, margin, 1e-30, 0.0, 0, np.zeros(size * SLOTS, np.int32), *room, np.zeros_like(steps),
    )  # fmt: skip
    assert loss == pytest.approx(np.log(np.exp(scores).sum()) - scores[chosen], abs=1e-4)
    np.testing.assert_allclose((chain.weights - weights)[1:], of_weights[1:], atol=1e-4)
    np.testing.assert_allclose(start - steps, of_steps, atol=1e-4)
    assert not weights[0].any()


def test_the_allowed_paths_are_just_those_of_whole_spans():
    chain, names = random_chain(np.random.default_rng(0), span_steps(2)), state_names(["a", "b"])
    for path, score in zip(*every_path(chain, np.zeros((3, 1), int)), strict=True):
        tags = [names[state] for state in path]
        assert np.isfinite(score) == (tags_of(spans_of(tags, [0, 3]), 3, "bioes") == tags)


def test_a_long_sentence_with_extreme_scores_keeps_its_probabilities():
    random = np.random.default_rng(0)
    chain, sentences = random_chain(random, span_steps(3)), np.array([0, 1000])
    scores = chain.scores(random.integers(FEATURES, size=(1000, SLOTS), dtype=np.int32)) * 40
    assert np.isfinite(chain.probabilities(scores, sentences, chain.best(scores, sentences))).all()


def test_it_learns_what_only_transitions_tell_and_is_stored_exactly():
    gold, sentences = np.tile(np.arange(3, dtype=np.int32), 40), np.arange(0, 121, 6)
    settings = {"epochs": 6, "learning_rate": 0.2, "dropout": 0.1, "margin": 1.0, "runs": 2}
    features = np.ones((120, 1), np.int32)
    chain, losses = fit_chain(Examples(features, 2, gold, sentences, LATTICES[0]), settings, 0)
    assert (chain.best(chain.scores(features), sentences) == gold).all() and losses[-1] < losses[0]
    assert (Chain.from_state(chain.state(), 2, 3).weights == chain.weights).all()


@pytest.mark.parametrize("seed", [0, 2**62 - 1])
def test_dropout_draws_wrap_around_at_64_bits(seed):
    chain, size = random_chain(np.random.default_rng(0), span_steps(1)), 200
    width, kept, expected, state = chain.weights.shape[1], np.empty(size, np.int32), [], seed
    steps = np.nan_to_num(chain.transitions, neginf=0)
    lattice.learn(
        np.ones(size, np.int32), 1, np.zeros(size, np.int32), np.array([0, size]), np.array([0]), 1, chain.states,
        width, chain.weights, np.ones_like(chain.weights), steps, np.ones_like(steps), np.exp(chain.transitions),
        0.1, 0.25, 0.0, 1e-30, 0.0, seed, kept, *np.zeros((4, size, width), "f4"), np.zeros_like(steps),
    )  # fmt: skip
    for _ in range(size):
        state = (state * 6364136223846793005 + 1442695040888963407) % 2**64
        expected.append((state >> 40) % 65536 >= 65536 / 4)
    assert kept.tolist() == expected
