"""Searches a learner's settings on held-out documents, by successive halving or over a whole grid."""

import math
import time
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from tmcli import feedback
from tmcli.errors import InputError
from tmcli.frozen import frozen
from tmcli.learners.fitting import BLOCK_WEIGHT_PREFIX, Plan
from tmcli.learners.grids import GRID, Grid, every_combination, nearby_changes
from tmcli.learners.training import parameters_of
from tmcli.learners.trials import Material, Trial, Trials
from tmcli.parallel import Workers
from tmcli.parameters import Settings

_CANDIDATES, _SURVIVING = 48, 1 / 3
# The shares of the training documents in the rounds before the last; one that would have too few is left out.
_SHARES = (0.2, 0.5)
_FEWEST_DOCUMENTS, _FEWEST_A_CLASS = 1000, 10


@frozen
class Search:
    method: str
    # In seconds.
    budget: float | None
    # The user's own; where it is empty, the learner's.
    grid: Grid
    # The settings that the user fixed.
    fixed: Settings


@dataclass
class Leaderboard:
    # Each with the share of the training documents that it was fitted on.
    entries: list[tuple[Trial, float]] = field(default_factory=list)
    # The trials that the budget left no time for.
    skipped: int = 0
    held_out: int = 0
    on_validation: bool = False

    def ranked(self) -> list[tuple[Trial, float]]:
        """Those that got furthest first; of equals, the earlier."""
        return sorted(self.entries, key=lambda entry: (-entry[1], -entry[0].merit))


def tune(material: Material, start: Plan, search: Search, workers: Workers) -> Leaderboard:
    return _Tuner(material, search, workers).run(start)


class _Tuner:
    def __init__(self, material: Material, search: Search, workers: Workers) -> None:
        self._deadline = time.monotonic() + (math.inf if search.budget is None else search.budget)
        self._material, self._search, self._workers = material, search, workers
        self._whole = Trials(material, workers)
        self._board = Leaderboard(held_out=len(self._whole), on_validation=self._whole.on_validation)
        # What the last trial took, scaled to all documents.
        self._seconds = 0.0

    def run(self, start: Plan) -> Leaderboard:
        if not len(self._whole):
            raise InputError("there are too few documents to hold some out, so nothing can be tuned")
        search, effective = self._search, self._effective(start)
        grid = search.grid or self._own_grid(start)
        if search.grid or search.method == GRID:
            changes = every_combination(grid, effective)
        else:
            changes = [{}, *nearby_changes(grid, effective, _CANDIDATES, self._material.seed)]
        first, *plans = (self._changed(start, change) for change in changes)
        # Whatever the budget, the starting point is tried in full, so the result is never a step back from it.
        self._try(self._whole, first, 1.0)
        shares = [] if search.method == GRID else self._shares()
        for number, share in enumerate(shares):
            if len(plans) > 3:
                tried = self._round(plans, share, 1 / (len(shares) + 1 - number))
                plans = [trial.plan for trial in tried[: math.ceil(len(tried) * _SURVIVING)]] or plans
        self._round(plans, 1.0, 1.0)
        return self._board

    def _round(self, plans: Sequence[Plan], share: float, of_time_left: float) -> list[Trial]:
        """The best first."""
        now, tried = time.monotonic(), []
        deadline = now + (self._deadline - now) * of_time_left
        trials = self._whole if share == 1 else Trials(self._material, self._workers, share)
        with feedback.progress(f"Tuning on {share:.0%} of the documents", len(plans)) as advance:
            for plan in plans:
                if time.monotonic() + self._seconds * share > deadline:
                    break
                tried.append(self._try(trials, plan, share))
                advance(len(tried))
        self._board.skipped += len(plans) - len(tried)
        return sorted(tried, key=lambda trial: -trial.merit)

    def _try(self, trials: Trials, plan: Plan, share: float) -> Trial:
        began = time.monotonic()
        (trial,) = trials.run([plan])
        if np.isfinite(trial.merit):
            self._seconds = (time.monotonic() - began) / share
        else:
            trial = replace(trial, merit=-math.inf)
        self._board.entries.append((trial, share))
        return trial

    def _shares(self) -> list[float]:
        material = self._material
        fewest = max(_FEWEST_DOCUMENTS, _FEWEST_A_CLASS * len(material.truth.classes))
        return [share for share in _SHARES if share * len(material.train) >= fewest]

    def _own_grid(self, start: Plan) -> Grid:
        specs, closed = self._material.layout.specs, self._search.fixed | self._material.fixed
        return {
            key: parameter.grid
            for key, parameter in parameters_of(start.learner, specs if len(specs) > 1 else []).items()
            if parameter.grid and key not in closed
        }

    def _effective(self, plan: Plan) -> Settings:
        """Every setting as it takes effect, with the learner's own weighting."""
        weighting = plan.weighting(self._material.fixed)
        blocks = {BLOCK_WEIGHT_PREFIX + s: weighting.block_weights.get(s, 1.0) for s in self._material.layout.specs}
        idf = weighting.scheme.idf_power if weighting.idf is None else weighting.idf
        terms = {"weighting": weighting.weighting, "emphasis": weighting.emphasis, "idf": idf}
        return plan.completed() | blocks | terms

    def _changed(self, start: Plan, change: Settings) -> Plan:
        """Naming a weighting drops the rest of what suits the learner, which a search of its own grid should keep."""
        if self._search.grid:
            return start.changed(change)
        effective = self._effective(start)
        change = {key: value for key, value in change.items() if value != effective[key]}
        if "weighting" in change:
            weighting = start.weighting(self._material.fixed)
            kept = {"emphasis": weighting.emphasis, "scaling": weighting.scaling or weighting.scheme.scaling}
            change = {key: value for key, value in kept.items() if value and key not in self._material.fixed} | change
        return start.changed(change)
