"""Whether a model's probabilities can be believed."""

import math
from dataclasses import KW_ONLY

import numpy as np

from tmcli.arrays import Bools, Doubles, Longs
from tmcli.evaluation.names import Scale
from tmcli.evaluation.scored import Scored
from tmcli.evaluation.statistic import Groups, Statistic
from tmcli.frozen import frozen

_BINS = 15
_CANDIDATES = 150
_TAIL = 0.025
# A bin that should have this many mistakes is half trusted to show its own variance.
_TELLING = 10
_normal_share = np.vectorize(lambda z: math.erfc(-z / math.sqrt(2)) / 2, otypes=[float])


@frozen
class _CalibrationError(Statistic):
    """Noise alone raises a sum of absolute gaps, so no interval around the score would be right."""

    _: KW_ONLY
    # For each bin, the variance that its sum of gaps would have if the probabilities were true.
    promised: Doubles

    def interval(self, scale: Scale) -> tuple[Doubles, Doubles]:
        """The true errors under which the one that was seen is no surprise (Neyman's construction)."""
        is_filled, size, value = self.promised > 0, self.sums[:, -1].sum(), self.value
        gaps = self.sums[:, :-1][:, is_filled]
        seen = gaps.sum(axis=0) / size
        residuals = (gaps - seen * self.sums[:, -1:]) / size
        own, promised = (residuals**2).sum(axis=0), self.promised[is_filled]
        # A bin of sure answers often has no mistake at all, and so shows none of its variance.
        variances = own + np.maximum(promised / size**2 - own, 0) / (1 + promised / _TELLING)
        noise = np.sqrt(variances)
        # The bins share the documents, which makes their sum steadier than they would be apart.
        steadiness = ((residuals @ np.sign(seen)) ** 2).sum() / own.sum() if own.sum() > 1e-24 else 1.0
        reach = 4 * math.sqrt(variances.sum() * max(steadiness, 1))
        candidates = np.linspace(max(value - noise.sum() - reach, 0), value + reach, _CANDIDATES)
        # A candidate is spread over the bins roughly as the gaps that were seen.
        portions = np.abs(seen) + noise / 2
        true = np.outer(candidates, portions / portions.sum())
        z = true / noise
        folded = noise * (math.sqrt(2 / math.pi) * np.exp(-(z**2) / 2) + z * (2 * _normal_share(z) - 1))
        means = folded.sum(axis=1)
        deviations = np.sqrt((true**2 + variances - folded**2).sum(axis=1).clip(0) * steadiness).clip(1e-12)
        # The interval holds the score itself. What its upper end thus cannot miss is left to the lower one.
        spent = np.minimum(_normal_share((candidates - means) / deviations), _TAIL)
        ranks = _normal_share((value - means) / deviations)
        low, high = (candidates[is_kept] for is_kept in (ranks <= 1 - 2 * _TAIL + spent, ranks >= spent))
        return np.minimum(low.min(initial=1), value), np.clip(high.max(initial=0), value, scale.high)


def confidence_bins(scored: Scored) -> tuple[Longs, Bools]:
    """For each document, the bin of its highest probability, and whether that class is true."""
    bins = np.minimum(scored.confidence * _BINS, _BINS - 1).astype(np.int64)
    return bins, scored.is_true(np.arange(len(scored)), scored.likeliest)


def calibration_error(scored: Scored, groups: Groups) -> Statistic:
    (bins, right), confidence = confidence_bins(scored), scored.confidence.astype(float)
    sums = np.column_stack([groups.table(np.arange(len(bins)), bins, _BINS, confidence - right), groups.sums(None)])
    # Even a model that is always sure and right has shown that only on so many documents.
    promised = np.bincount(bins, np.maximum(confidence * (1 - confidence), 1 / len(bins)), _BINS).astype(float)
    return _CalibrationError(sums, lambda t: np.abs(t[..., :-1]).sum(axis=-1) / t[..., -1], promised=promised)
