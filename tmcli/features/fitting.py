"""Fits a recipe to some rows. The statistics are kept, so that trying another weighting costs little."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property

import numpy as np

from tmcli.arrays import Bools, Doubles, Floats, Longs
from tmcli.errors import InputError
from tmcli.features import statistics
from tmcli.features.recipe import AS_IS, BY_TEXT_LENGTH, UNIT_LENGTH, Recipe
from tmcli.features.weighting import SATURATING, Weighting
from tmcli.frozen import frozen
from tmcli.phrasing import counted
from tmcli.piles import Piles
from tmcli.sparse import Csr
from tmcli.truth import Task, Truth

_TARGET_RANGES = 3


class NoFeatureError(InputError):
    """The selection keeps nothing."""


@frozen
class Layout:
    """The blocks of a matrix."""

    specs: list[str]
    # Each block's first column, and the total width.
    starts: Longs
    holds_counts: Bools
    # For each run of columns that are word n-grams: its start, its end and the n.
    phrases: Sequence[tuple[int, int, int]] = ()

    def per_column(self, values: Doubles | Bools) -> Doubles:
        return np.repeat(values, np.diff(self.starts))


class RecipeFitter:
    def __init__(self, counts: Piles, layout: Layout, truth: Truth | None = None) -> None:
        self._counts, self._layout = counts, layout
        self._strata = None if truth is None or truth.task is Task.UNLABELLED else truth.strata(_TARGET_RANGES)

    @cached_property
    def frequencies(self) -> Floats:
        """The number of rows that hold each column."""
        shares = self._counts.by_share(lambda share: sum(matrix.row_counts() for matrix, _ in share))
        return np.asarray(sum(shares), np.float32)

    @cached_property
    def class_frequencies(self) -> Csr:
        return statistics.class_frequencies(self._counts, self._classes)

    def fit(self, weighting: Weighting) -> Recipe:
        layout, scheme = self._layout, weighting.scheme
        weights = np.array([weighting.block_weights.get(spec, 1.0) for spec in layout.specs], np.float64)
        is_count = layout.per_column(layout.holds_counts).astype(bool)
        scales = np.ones(len(is_count), np.float32)
        if power := scheme.idf_power if weighting.idf is None else weighting.idf:
            scales *= self._idf(scheme.idf) ** np.float32(power)
        if weighting.emphasis:
            scales *= self._concentration ** np.float32(weighting.emphasis)
        for start, end, words in layout.phrases if weighting.pairs != 1 else ():
            scales[start:end] *= np.float32(weighting.pairs ** (words - 1))
        scales[~is_count] = 1
        scales[~self._selected(weighting, is_count, layout.per_column(weights) != 0)] = 0

        scaling = weighting.scaling or scheme.scaling
        row_scaling = {"l2": UNIT_LENGTH, "length": BY_TEXT_LENGTH}.get(scaling, AS_IS)
        lengths = self._mean_lengths(scales) if scheme.frequency == SATURATING else np.ones(len(weights))
        # Together, unit-length blocks make a unit-length row, so that a learner's settings suit any mix.
        weights /= np.sqrt((weights**2).sum()) if row_scaling == UNIT_LENGTH else 1
        recipe = Recipe(layout.starts, layout.holds_counts, scheme.frequency, row_scaling, scales, lengths, weights)
        if weighting.given_maximum:
            return replace(recipe, maxima=np.where(is_count, weighting.given_maximum, 0).astype(np.float32))
        if scaling in ("max", "range"):
            maxima = self._maxima(replace(recipe, block_weights=np.ones(len(weights))))
            return replace(recipe, maxima=maxima if scaling == "range" else np.where(is_count, maxima, np.float32(0)))
        return recipe

    @property
    def _classes(self) -> Truth:
        if self._strata is None:
            raise InputError("class-based weights and selection need labels, and the corpus has none")
        return self._strata

    @cached_property
    def _concentration(self) -> Floats:
        return statistics.class_concentration(self.class_frequencies, self._counts.height)

    def _idf(self, formula: str) -> Floats:
        documents, frequencies = np.float32(self._counts.height), self.frequencies
        if formula == "bm25":
            return np.asarray(np.log1p((documents - frequencies + 0.5) / (frequencies + 0.5)), np.float32)
        ratios = documents / np.maximum(frequencies, 1) if formula == "plain" else (1 + documents) / (1 + frequencies)
        return np.asarray(1 + np.log(ratios), np.float32)

    def _selected(self, weighting: Weighting, is_count: Bools, is_weighed: Bools) -> Bools:
        frequencies, most = self.frequencies, weighting.max_df or 1.0
        is_rare = is_count & (frequencies < weighting.min_df)
        is_common = is_count & (frequencies > (most * self._counts.height if most <= 1 else most))
        kept = is_weighed & ~is_rare & ~is_common
        if is_rare.all() and not frequencies.any():
            raise NoFeatureError(
                f"no feature is left: none of the {len(kept):,} occurs in the"
                f" {counted(self._counts.height, 'training document')}; add another --type in `tmcli featurize`"
            )
        if not kept.any():
            raise NoFeatureError(
                f"no feature is left of {len(kept):,}: --min-df {weighting.min_df} took {is_rare.sum():,}, --max-df"
                f" {most:g} took {is_common.sum():,} and block weights of 0 took {(~is_weighed).sum():,}, in"
                f" {counted(self._counts.height, 'training document')}; loosen one of them"
            )
        if weighting.max_features is not None and (kept & is_count).sum() > weighting.max_features:
            candidates = np.flatnonzero(kept & is_count)
            ranked = candidates[np.argsort(-self._merits(weighting.select)[candidates], kind="stable")]
            kept[ranked[weighting.max_features :]] = False
        return kept

    def _merits(self, selection: str) -> Doubles:
        frequencies = self.frequencies.astype(np.float64)
        if selection == "chi2":
            return statistics.chi_squared(self.class_frequencies, self._classes, frequencies)
        if selection == "information-gain":
            return statistics.information_gain(self.class_frequencies, self._classes)
        return frequencies

    def _mean_lengths(self, scales: Floats) -> Doubles:
        totals = sum((matrix.column_sums().astype(np.float64) for matrix, _ in self._counts), np.float64(0))
        running = np.concatenate([[0], np.cumsum(totals * (scales != 0))])
        return np.maximum(np.diff(running[self._layout.starts]) / self._counts.height, 1e-9)

    def _maxima(self, recipe: Recipe) -> Floats:
        maxima = np.zeros(recipe.width, np.float32)
        for matrix, _ in self._counts:
            np.maximum.at(maxima, matrix.indices, np.abs(recipe.transform(matrix).data))
        return np.where(maxima > 0, maxima, np.float32(1))
