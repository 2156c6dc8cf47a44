"""Groups of documents that must stay in one part, because one would give the others away."""

from collections.abc import Sequence

import numpy as np

from tmcli.arrays import Array, Longs
from tmcli.mining.graphs import components


def leakage_groups(fingerprints: Array, ties: Sequence[tuple[Array, Array]] = ()) -> tuple[Longs, Array]:
    """Each document's group, and each group's lowest fingerprint.

    Copies of a text share a group. A tie is (documents, keys): documents that share a key do so too.
    """
    distinct, groups = np.unique(fingerprints, return_inverse=True)
    if not ties:
        return groups, distinct
    sources, targets = [], []
    for documents, keys in ties:
        _, firsts, key_numbers = np.unique(keys, return_index=True, return_inverse=True)
        sources.append(groups[documents])
        targets.append(groups[documents[firsts[key_numbers]]])
    roots = components(len(distinct), np.concatenate(sources), np.concatenate(targets))
    lowest, numbers = np.unique(roots, return_inverse=True)
    return numbers[groups], distinct[lowest]


def shuffled_ranks(fingerprints: Array, seed: int) -> Longs:
    """An order that depends on content and seed alone, so that it holds as a corpus grows. The mixer is SplitMix64."""
    mixed = fingerprints + np.uint64((seed + 1) * 0x9E3779B97F4A7C15 % 2**64)
    for shift, factor in (30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB):
        mixed = (mixed ^ mixed >> np.uint64(shift)) * np.uint64(factor)
    ranks = np.empty(len(mixed), np.int64)
    ranks[np.argsort(mixed ^ mixed >> np.uint64(31))] = np.arange(len(mixed))
    return ranks
