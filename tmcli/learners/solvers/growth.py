"""Grows a tree on sparse rows by CART (Breiman et al. 1984).

Each row has a weight, and adds an amount to one channel: its weight to its class, or its weighted target to the only
channel. The best split has the highest Σ amount² / weight over channels and both sides, which is the least Gini
impurity or squared error. Only the rows that hold a feature are visited; the other side is what they leave.
"""

import numpy as np

from tmcli.arrays import Bytes, Doubles, Floats, Ints, Longs, owners
from tmcli.frozen import frozen
from tmcli.kernels import kernel
from tmcli.learners.shapes.trees import LEAF
from tmcli.sparse import Csr

# Beside passing over one entry: chaining one that belongs to a candidate, and fetching a column from memory.
_COST_OF_LINKING, _COST_OF_A_COLUMN = 4, 80
_COMMON_SHARE = 0.01
_MODULUS = 2**31 - 1


@frozen
class Limits:
    depth: int
    min_leaf: int
    # The number of features that a split tries. Where none of them can split, it tries twice as many.
    tried: int
    # Whether a feature offers one threshold at random, in place of its best.
    at_random: bool = False


@frozen
class Grown:
    """Nodes, each before its children. A node's lower child comes right after it."""

    features: Ints
    thresholds: Doubles
    upper: Ints
    # Node `i`, if it is a leaf, holds `rows[offsets[i]:offsets[i + 1]]`.
    rows: Ints
    offsets: Longs

    def sums(self, of_rows: Doubles) -> Doubles:
        """For each node; 0 unless it is a leaf."""
        sums, leaves = np.zeros(len(self.features)), self.features == LEAF
        sums[leaves] = np.add.reduceat(of_rows[self.rows], self.offsets[:-1][leaves])
        return sums


class Grower:
    def __init__(self, columns: Csr) -> None:
        """`columns` has a row of documents for each feature."""
        self.width, self._rows, self._columns = len(columns), columns.transposed(), columns
        features = owners(columns.indptr)
        if ((np.diff(columns.data) < 0) & (np.diff(features) == 0)).any():
            order = np.lexsort((columns.data, features))
            self._columns = Csr(columns.indptr, columns.indices[order], columns.data[order], columns.width)
        # A common feature that has only one value also gets a bit for each row.
        common, values = np.flatnonzero(np.diff(columns.indptr) > _COMMON_SHARE * columns.width), self._columns.data
        common = common[values[columns.indptr[common]] == values[columns.indptr[common + 1] - 1]]
        self._bitmaps = np.empty((len(common), -(-columns.width // 8)), np.uint8)
        for bitmap, feature in zip(self._bitmaps, common.tolist(), strict=True):
            is_held = np.zeros(columns.width, bool)
            is_held[columns.indices[columns.indptr[feature] : columns.indptr[feature + 1]]] = True
            bitmap[:] = np.packbits(is_held, bitorder="little")
        self._bitmap_at = np.full(self.width, -1)
        self._bitmap_at[common] = np.arange(len(common)) * self._bitmaps.shape[1]

    def grow(self, channels: Ints, amounts: Doubles, weights: Doubles, limits: Limits, seed: int) -> Grown:
        """Rows of weight 0 take no part. Thread-safe."""
        rows, columns, order = self._rows, self._columns, np.flatnonzero(weights).astype(np.int32)
        most, kinds = min(2 * len(order), 2 << min(limits.depth, 40)), int(channels.max()) + 1
        features, upper, offsets = np.empty(most, np.int32), np.zeros(most, np.int32), np.zeros(most + 1, np.int64)
        thresholds, places = np.zeros(most), np.full(len(rows), -1, np.int32)
        places[order] = np.arange(len(order), dtype=np.int32)
        nodes = _grow(
            rows.indptr, rows.indices, rows.data, columns.indptr, columns.indices, columns.data, self.width,
            self._bitmaps, self._bitmap_at, channels, kinds, amounts, weights, limits.depth, limits.min_leaf,
            limits.tried, limits.at_random, 1 + seed % (_MODULUS - 1), order, len(order), places,
            np.arange(self.width, dtype=np.int32), np.zeros(self.width, np.int64),
            np.empty(2 * len(rows.data), np.int32), np.empty(len(rows.data), np.float32),
            np.empty(len(rows) + 1, np.int32), np.empty(len(rows) + 1, np.float32), np.zeros(kinds), np.zeros(kinds),
            np.empty(4 * most, np.int64), features, thresholds, upper, offsets,
        )  # fmt: skip
        return Grown(features[:nodes], thresholds[:nodes], upper[:nodes], order, offsets[: nodes + 1])


def _drawn(state: int) -> tuple[int, float]:
    """The next state of Lehmer's generator, and a number between 0 and 1."""
    state = state * 48271 % _MODULUS
    return state, state * (1 / _MODULUS)


def _sort(values: Floats, holders: Ints, count: int) -> None:
    """Shell's method."""
    gap = count
    while gap > 1:
        gap = max(gap * 5 // 11, 1)
        for at in range(gap, count):
            value, holder, to = values[at], holders[at], at
            while to >= gap and values[to - gap] > value:
                values[to], holders[to] = values[to - gap], holders[to - gap]
                to -= gap
            values[to], holders[to] = value, holder


def _best_cut(
    values: Floats, holders: Ints, count: int, size: int, channels: Ints, kinds: int, amounts: Doubles,
    weights: Doubles, totals: Doubles, weight: float, squares: float, moved: Doubles, min_leaf: int, chance: float,
) -> tuple[float, float]:  # fmt: skip
    """The merit and threshold for ascending values, which `count` of a node's `size` rows hold.

    Positive values are split off from the top, and negative ones from the bottom. A `chance` from 0 up fixes the
    threshold at that share of the range.
    """
    best, threshold, has_zeros = -1.0, 0.0, count < size
    lowest, highest = float(values[0]), float(values[count - 1])
    if has_zeros:
        lowest, highest = min(lowest, 0.0), max(highest, 0.0)
    fixed = lowest + chance * (highest - lowest)
    for sign in range(-1, 2, 2):
        first, taken, off_weight, off_squares, overlap = count - 1 if sign > 0 else 0, 0, 0.0, 0.0, 0.0
        while taken < count and sign * values[first - sign * taken] > 0:
            value = values[first - sign * taken]
            while taken < count and values[first - sign * taken] == value:
                row, taken = holders[first - sign * taken], taken + 1
                channel, amount = channels[row], amounts[row]
                off_weight += weights[row]
                off_squares += amount * (2 * moved[channel] + amount)
                overlap += amount * totals[channel]
                moved[channel] += amount
            following = sign * float(values[first - sign * taken]) if taken < count else 0.0
            following = max(following, 0.0) if has_zeros else following
            is_cut = chance < 0 or following < sign * fixed < sign * value
            if is_cut and min_leaf <= taken <= size - min_leaf:
                merit = off_squares / off_weight + (squares - 2 * overlap + off_squares) / (weight - off_weight)
                if merit > best:
                    best, threshold = merit, (value + sign * following) / 2 if chance < 0 else fixed
        for undone in range(min(taken, kinds)):
            moved[undone if kinds <= taken else channels[holders[first - sign * undone]]] = 0
    return best, threshold


def _split(
    by_rows: Ints, by_values: Floats, first: int, last: int, threshold: float, order: Ints, places: Ints, start: int,
    end: int,
) -> int:  # fmt: skip
    """Move the rows that a column's entries part from the zeros to their side. Returns where the upper side starts."""
    goes_up = threshold >= 0
    edge = end if goes_up else start
    for at in range(first, last):
        row = by_rows[at]
        if start <= places[row] < end and (by_values[at] > threshold) == goes_up:
            to = edge - 1 if goes_up else edge
            other, edge = order[to], to if goes_up else to + 1
            order[places[row]], places[other] = other, places[row]
            order[to], places[row] = row, to
    return edge


@kernel
def _grow(
    indptr: Longs, indices: Ints, data: Floats, by_indptr: Longs, by_rows: Ints, by_values: Floats, width: int,
    bitmaps: Bytes, bitmap_at: Longs, channels: Ints, kinds: int, amounts: Doubles, weights: Doubles, most_depth: int,
    min_leaf: int, tried: int, at_random: bool, state: int, order: Ints, rows: int, places: Ints, pool: Ints,
    heads: Longs, links: Ints, linked_values: Floats, holders: Ints, values: Floats, totals: Doubles, moved: Doubles,
    pending: Longs, features: Ints, thresholds: Doubles, upper: Ints, offsets: Longs,
) -> int:  # fmt: skip
    """A node's rows are a stretch of `order`, and `places` is its inverse. Returns the number of nodes.

    A large node picks its rows out of the candidates' columns or bitmaps. A small one reads its own rows, and chains
    the entries of each candidate from `heads`, where 0 marks a feature that is no candidate and 1 the end of a chain.
    """
    nodes, waiting = 0, 4
    pending[0], pending[1], pending[2], pending[3] = 0, rows, 0, -1
    while waiting:
        waiting -= 4
        start, end, depth, parent = pending[waiting], pending[waiting + 1], pending[waiting + 2], pending[waiting + 3]
        if parent >= 0:
            upper[parent] = nodes
        size, weight, squares, purest, entries = end - start, 0.0, 0.0, 0.0, 0
        may_split = depth < most_depth and size >= 2 * min_leaf
        if may_split:
            for channel in range(kinds):
                totals[channel] = 0
            for place in range(start, end):
                row = order[place]
                totals[channels[row]] += amounts[row]
                weight += weights[row]
                purest += amounts[row] * amounts[row] / weights[row]
                entries += indptr[row + 1] - indptr[row]
            for channel in range(kinds):
                squares += totals[channel] * totals[channel]
            may_split = squares / weight < purest * (1 - 1e-12)

        best, chosen, threshold, drawn = -1.0, LEAF, 0.0, 0
        while may_split and chosen == LEAF and drawn < width:
            first, drawn, in_columns = drawn, min(max(2 * drawn, tried), width), 0
            for at in range(first, drawn):
                if drawn < width:
                    state, share = _drawn(state)
                    other = at + int(share * (width - at))
                    pool[at], pool[other] = pool[other], pool[at]
                length = by_indptr[pool[at] + 1] - by_indptr[pool[at]]
                in_columns += _COST_OF_A_COLUMN + (min(length, size) if bitmap_at[pool[at]] >= 0 else length)
                heads[pool[at]] = 1
            reads_rows, linked = entries * (1 + _COST_OF_LINKING * (drawn - first) / width) < in_columns, 0
            for place in range(start, end if reads_rows else start):
                for at in range(indptr[order[place]], indptr[order[place] + 1]):
                    if heads[indices[at]]:
                        links[2 * linked], links[2 * linked + 1] = heads[indices[at]], order[place]
                        linked_values[linked], heads[indices[at]] = data[at], linked + 2
                        linked += 1
            for candidate in range(first, drawn):
                feature, count = np.int64(pool[candidate]), 0
                link, heads[feature], is_mixed = heads[feature] - 2, 0, False
                while link >= 0:
                    holders[count], values[count] = links[2 * link + 1], linked_values[link]
                    is_mixed |= values[count] != values[0]
                    count, link = count + 1, np.int64(links[2 * link]) - 2
                if is_mixed:
                    _sort(values, holders, count)
                if not reads_rows and bitmap_at[feature] >= 0 and size < by_indptr[feature + 1] - by_indptr[feature]:
                    bitmap, value = bitmap_at[feature], by_values[by_indptr[feature]]
                    for place in range(start, end):
                        holders[count], values[count] = order[place], value
                        count += bitmaps[bitmap + (order[place] >> 3)] >> (order[place] & 7) & 1
                elif not reads_rows:
                    for at in range(by_indptr[feature], by_indptr[feature + 1]):
                        holders[count], values[count] = by_rows[at], by_values[at]
                        count += (places[by_rows[at]] >= start) & (places[by_rows[at]] < end)
                if count >= min_leaf:
                    state, share = _drawn(state) if at_random else (state, -1.0)
                    merit, cut = _best_cut(
                        values, holders, count, size, channels, kinds, amounts, weights, totals, weight, squares,
                        moved, min_leaf, share,
                    )  # fmt: skip
                    if merit > best:
                        best, chosen, threshold = merit, feature, cut  # type: ignore[assignment]

        features[nodes], thresholds[nodes], offsets[nodes + 1] = chosen, threshold, end if chosen == LEAF else start
        if chosen != LEAF:
            column = by_indptr[chosen], by_indptr[chosen + 1]
            edge = _split(by_rows, by_values, column[0], column[1], threshold, order, places, start, end)
            for low, high, above in ((edge, end, nodes), (start, edge, -1)):
                pending[waiting], pending[waiting + 1] = low, high
                pending[waiting + 2], pending[waiting + 3] = depth + 1, above
                waiting += 4
        nodes += 1
    return nodes
