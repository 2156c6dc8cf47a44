"""The kernels of a linear-chain conditional random field (Lafferty, McCallum and Pereira 2001).

Every table has rows of `width` numbers, one for each of the `states` and then padding to a multiple of 16. The
transitions have a row for each state left, then one for a sentence's start, and one for the state that ends it.
`factors` are their exponentials, and 0 where a step is forbidden. A token has `slots` features; feature 0 is none.
"""

import math

import numpy as np

from tmcli.arrays import Doubles, Floats, Ints, Longs
from tmcli.kernels import kernel
from tmcli.lanes import LANES, add_products, new_lanes

# A state counts as no further than this below a token's best, so that every product fits single precision.
_LOWEST = -30.0
_LEAST_FACTOR = math.exp(_LOWEST)


def _add_up(rows: Ints, at: int, count: int, weights: Floats, width: int, scale: float, into: Floats, to: int) -> None:
    total, ones = new_lanes(), new_lanes()
    for block in range(0, width, LANES):
        for lane in range(LANES):
            total[lane], ones[lane] = 0.0, 1.0
        for slot in range(at, at + count):
            add_products(total, 0, weights, rows[slot] * width + block, ones, scale)
        for lane in range(LANES):
            into[to + block + lane] = total[lane]


def _forward(
    local: Floats, size: int, states: int, width: int, factors: Floats, beam: float, alpha: Floats, sums: Floats
) -> float:
    """Returns the logarithm of the sum over all paths, and turns the scores in `local` into factors.

    Each row of `alpha` is scaled to add up to 1, and a state whose share is below `beam` is dropped.
    """
    logarithm = 0.0
    for token in range(size):
        row = token * width
        best = local[row]
        for state in range(states):
            best = max(best, local[row + state])
        for state in range(width):
            gap = local[row + state] - best
            local[row + state] = math.exp(gap) if state < states and gap > _LOWEST else _LEAST_FACTOR
            alpha[row + state] = 0.0
        if token == size - 1:
            for state in range(width):
                local[row + state] *= factors[(states + 1) * width + state]
        own = new_lanes()
        for block in range(0, width, LANES):
            for lane in range(LANES):
                own[lane] = local[row + block + lane]
            if token == 0:
                add_products(alpha, row + block, factors, states * width + block, own, 1.0)
            else:
                for left in range(states):
                    if alpha[row - width + left] > 0:
                        add_products(alpha, row + block, factors, left * width + block, own, alpha[row - width + left])
        total = np.float32(0.0)
        for state in range(width):
            total += alpha[row + state]
        for state in range(width):
            share = alpha[row + state] / total
            alpha[row + state] = share if share >= beam else 0.0
        sums[token] = total
        logarithm += best + math.log(total)
    return logarithm


def _backward(
    local: Floats, size: int, states: int, width: int, factors: Floats, alpha: Floats, sums: Floats, beta: Floats
) -> None:
    """Afterwards alpha × beta is a state's probability, and alpha × factor × the next `local` that of a step."""
    for token in range(size - 1, -1, -1):
        row = token * width
        for left in range(width):
            total = np.float32(0.0)
            if alpha[row + left] > 0 and token == size - 1:
                total = np.float32(1.0)
            elif alpha[row + left] > 0:
                for state in range(width):
                    total += factors[left * width + state] * local[row + width + state]
            beta[row + left] = total
            local[row + left] *= total / sums[token]


@kernel
def score_tokens(features: Ints, size: int, slots: int, weights: Floats, width: int, scores: Floats) -> None:
    for token in range(size):
        _add_up(features, token * slots, slots, weights, width, 1.0, scores, token * width)


@kernel
def learn(
    features: Ints, slots: int, gold: Ints, offsets: Longs, order: Longs, count: int, states: int, width: int,
    weights: Floats, squares: Floats, transitions: Floats, transition_squares: Floats, factors: Floats,
    rate: float, dropout: float, margin: float, beam: float, least: float, seed: int,
    kept: Ints, local: Floats, alpha: Floats, beta: Floats, sums: Floats, slopes: Floats,
) -> float:  # fmt: skip
    """An AdaGrad step for each sentence in `order`; returns their loss. A slope below `least` is passed over.

    Every wrong state gets a head start of `margin` (Gimpel and Smith 2010).
    """
    loss, scale, bar = 0.0, 1 / (1 - dropout), int(dropout * 65536)
    part, drawn = new_lanes(), np.uint64(seed)
    for sentence in range(count):
        start = offsets[order[sentence]]
        size = offsets[order[sentence] + 1] - start
        previous = states
        for token in range(size):
            for slot in range(slots):
                drawn = drawn * np.uint64(6364136223846793005) + np.uint64(1442695040888963407)
                feature = features[(start + token) * slots + slot]
                kept[token * slots + slot] = feature if (np.int64(drawn) >> 40 & 65535) >= bar else 0
            _add_up(kept, token * slots, slots, weights, width, scale, local, token * width)
            state = gold[start + token]
            local[token * width + state] -= margin
            loss -= local[token * width + state] + transitions[previous * width + state]
            slopes[previous * width + state] -= 1
            previous = state
        loss -= transitions[(states + 1) * width + previous]
        slopes[(states + 1) * width + previous] -= 1
        loss += _forward(local, size, states, width, factors, beam, alpha, sums)
        _backward(local, size, states, width, factors, alpha, sums, beta)

        for token in range(size):
            row = token * width
            for state in range(states):
                share = alpha[row + state] * beta[row + state]
                if token == 0:
                    slopes[states * width + state] += share
                if token == size - 1:
                    slopes[(states + 1) * width + state] += share
                elif share > least * 0.01:
                    for block in range(0, width, LANES):
                        for lane in range(LANES):
                            part[lane] = local[row + width + block + lane]
                        place = state * width + block
                        add_products(slopes, place, factors, place, part, alpha[row + state])
                slope = np.float32(share - (state == gold[start + token]))
                if abs(slope) > least:
                    for slot in range(token * slots, (token + 1) * slots):
                        if kept[slot]:
                            place = kept[slot] * width + state
                            squares[place] += slope * slope
                            weights[place] -= np.float32(rate) * slope / math.sqrt(squares[place])
        for place in range((states + 2) * width):
            if abs(slopes[place]) > least:
                transition_squares[place] += slopes[place] * slopes[place]
                step = rate * slopes[place] / math.sqrt(transition_squares[place])
                transitions[place] = min(max(transitions[place] - step, _LOWEST / 3), -_LOWEST / 3)
                if factors[place] > 0:
                    factors[place] = math.exp(transitions[place])
            slopes[place] = 0.0
    return loss


@kernel
def best_paths(
    scores: Floats, offsets: Longs, count: int, states: int, width: int, transitions: Floats, bias: Floats,
    best: Floats, path: Ints,
) -> None:  # fmt: skip
    """Viterbi's algorithm, with `bias` added to every token's scores. Forbidden `transitions` are minus infinity."""
    for sentence in range(count):
        start = offsets[sentence]
        size = offsets[sentence + 1] - start
        for token in range(size):
            row, reached = token * width, new_lanes()
            for block in range(0, width, LANES):
                for lane in range(LANES):
                    reached[lane] = transitions[states * width + block + lane] if token == 0 else -np.inf
                for left in range(states if token else 0):
                    before = best[row - width + left]
                    for lane in range(LANES):
                        through = before + transitions[left * width + block + lane]
                        reached[lane] = through if through > reached[lane] else reached[lane]
                for lane in range(LANES):
                    state = block + lane
                    best[row + state] = reached[lane] + scores[start * width + row + state] + bias[state]
        for token in range(size - 1, -1, -1):
            highest, chosen = -np.inf, 0
            for left in range(states):
                step = (states + 1) * width + left if token == size - 1 else left * width + path[start + token + 1]
                if best[token * width + left] + transitions[step] > highest:
                    highest, chosen = best[token * width + left] + transitions[step], left
            path[start + token] = chosen


@kernel
def weigh_paths(
    scores: Floats, offsets: Longs, count: int, states: int, width: int, factors: Floats, path: Ints,
    local: Floats, alpha: Floats, beta: Floats, sums: Floats, alone: Doubles, following: Doubles,
) -> None:  # fmt: skip
    """For each token, the probability of its state on `path`: alone, and given the state before it."""
    for sentence in range(count):
        start = offsets[sentence]
        size = offsets[sentence + 1] - start
        for place in range(size * width):
            local[place] = scores[start * width + place]
        _forward(local, size, states, width, factors, 1e-20, alpha, sums)
        _backward(local, size, states, width, factors, alpha, sums, beta)
        for token in range(size):
            state = path[start + token]
            alone[start + token] = following[start + token] = alpha[token * width + state] * beta[token * width + state]
            if token:
                left = path[start + token - 1]
                rest = beta[(token - 1) * width + left]
                onward = factors[left * width + state] * local[token * width + state]
                following[start + token] = onward / rest if rest > 0 else 0.0
