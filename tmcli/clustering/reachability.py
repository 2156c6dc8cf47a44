"""One walk through the points, from which the dense regions at every radius can be read (Campello et al. 2013)."""

from dataclasses import dataclass, field

import numpy as np

from tmcli.arrays import Floats, Longs
from tmcli.frozen import frozen


@dataclass
class _Region:
    """A stretch of the walk that parts from the rest at the density `birth`."""

    start: int
    end: int
    birth: float
    # The sum of the densities that its points outlast its birth by.
    stability: float = 0
    children: list["_Region"] = field(default_factory=list)


@frozen
class Walk:
    """The order of Prim's algorithm, where no two points are nearer than the reach of either.

    The points that are linked within any radius stand together in it.
    """

    order: Longs
    # The length of the link by which each was entered.
    steps: Floats

    @classmethod
    def through(cls, distances: Floats, reach: Floats) -> "Walk":
        size = len(reach)
        order, steps = np.zeros(size, np.int64), np.full(size, np.inf, np.float32)
        shortest, open_reach, point = steps.copy(), reach.copy(), 0
        for place in range(1, size):
            open_reach[point] = shortest[point] = np.inf
            links = np.maximum(distances[point], open_reach)
            np.minimum(shortest, links.clip(reach[point], np.inf, out=links), out=shortest)
            order[place] = point = int(shortest.argmin())
            steps[place] = shortest[point]
        return cls(order, steps)

    def linked_within(self, radius: float) -> Longs:
        """A number for each point, which it shares with those that it is linked to."""
        groups = np.empty_like(self.order)
        groups[self.order] = np.cumsum(self.steps > radius)
        return groups

    def stable_regions(self, min_size: int) -> Longs:
        """Each point's cluster, or -1: the regions that last longer than their parts, but never the whole."""
        regions = [_Region(0, len(self.order), 0)]
        for region in regions:
            self._erode(region, min_size)
            regions += region.children
        labels = np.full(len(self.order), -1)
        for number, region in reversed(list(enumerate(regions[1:]))):
            of_parts = sum(child.stability for child in region.children)
            if region.stability >= of_parts:
                labels[self.order[region.start : region.end]] = number
            region.stability = max(region.stability, of_parts)
        return labels

    def _erode(self, region: _Region, min_size: int) -> None:
        """Cut its longest link again and again, until it falls into two clusters or none."""
        start, end = region.start, region.end
        while end - start >= min_size:
            cut = start + 1 + int(self.steps[start + 1 : end].argmax())
            density = 1 / float(self.steps[cut])
            sides = [(first, last) for first, last in ((start, cut), (cut, end)) if last - first >= min_size]
            left = sides[0] if len(sides) == 1 else (0, 0)
            region.stability += (end - start - (left[1] - left[0])) * (density - region.birth)
            if len(sides) == 2:
                region.children = [_Region(*side, density) for side in sides]
            start, end = left
