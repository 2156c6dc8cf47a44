"""Cuts a tree of merges. A merge is a row of SciPy's `linkage`: two nodes, a height, and a count of leaves."""

import numpy as np

from tmcli.arrays import Array, Doubles, Ints
from tmcli.frozen import frozen


@frozen
class Branch:
    """A cluster, or two branches."""

    clusters: list[int]
    height: float = 0.0
    children: tuple["Branch", ...] = ()


def cut(tree: Doubles, k: int) -> Ints:
    """For each leaf, the node that it lies under when the last k − 1 merges are undone."""
    leaves = len(tree) + 1
    owner, pairs = list(range(2 * leaves - 1)), tree[:, :2].astype(int).tolist()
    for merge in reversed(range(max(leaves - k, 0))):
        owner[pairs[merge][0]] = owner[pairs[merge][1]] = owner[leaves + merge]
    return np.array(owner[:leaves], np.int32)


def branches(tree: Doubles, groups: Array) -> list[Branch]:
    """The tree above a cut, given each leaf's cluster or -1: children before their parent, and the root last."""
    found = [Branch([cluster]) for cluster in range(int(groups.max()) + 1)]
    at: list[Branch | None] = [found[cluster] if cluster >= 0 else None for cluster in groups.tolist()]
    for first, second, height, _ in tree.tolist():
        left, right = at[int(first)], at[int(second)]
        if left and right and left is not right:
            left, right = sorted([left, right], key=lambda branch: min(branch.clusters))
            found.append(Branch(left.clusters + right.clusters, height, (left, right)))
            at.append(found[-1])
        else:
            at.append(left or right)
    return found
