"""The values that `--tune` tries for each setting. Imports no array library."""

import math
import random
from collections.abc import Mapping, Sequence
from itertools import product
from typing import Any

from tmcli.errors import InputError
from tmcli.parameters import Parameter, Settings, parse_settings

Grid = dict[str, tuple[Any, ...]]

HALVING, GRID = SEARCHES = ("halving", "grid")
MOST_PLANS = 20_000


def lists_values(assignment: str) -> bool:
    """Whether it is `KEY=A,B,C`. The name of a class may hold a comma."""
    key, _, text = assignment.partition("=")
    return "," in text and key.strip().lower() != "class"


def given_grid(assignments: Sequence[str], parameters: Mapping[str, Parameter], owner: str) -> Grid:
    grid: Grid = {}
    for written, _, text in (assignment.partition("=") for assignment in assignments if lists_values(assignment)):
        parsed = [parse_settings([f"{written}={value}"], parameters, owner).popitem() for value in text.split(",")]
        grid[parsed[0][0]] = tuple(dict.fromkeys(value for _, value in parsed))
    return grid


def every_combination(grid: Grid, start: Settings) -> list[Settings]:
    """Those nearest to `start` first, so that a budget cuts off the least promising."""
    if (size := math.prod(map(len, grid.values()))) > MOST_PLANS:
        raise InputError(f"the grid has {size:,} combinations, and the limit is {MOST_PLANS:,}; fix some with --set")
    combinations = (dict(zip(grid, values, strict=True)) for values in product(*grid.values()))
    return sorted(combinations, key=lambda settings: sum(start.get(key) != value for key, value in settings.items()))


def nearby_changes(grid: Grid, start: Settings, count: int, seed: int) -> list[Settings]:
    """Every change of one setting, and then random changes of several, up to `count`."""
    others = {key: left for key, values in grid.items() if (left := [v for v in values if v != start.get(key)])}
    changes = [{key: value} for key, values in others.items() for value in values]
    generator = random.Random(seed)
    for _ in range(20 * count):
        drawn = {key: generator.choice(values) for key, values in others.items() if generator.random() < 0.4}
        if drawn and drawn not in changes and len(changes) < count:
            changes.append(drawn)
    return changes
