"""How far documents stand from the rest: in what they are about, and in how they are written."""

import numpy as np

from tmcli.arrays import Array, Doubles, Floats
from tmcli.clustering.matrices import unit_sparse_rows
from tmcli.sparse import Csr

NEIGHBOURS = 20
# Keeps the logarithm of a similarity of zero near that of a very small one.
_FLOOR = 0.01
# A token is expected if this share of the documents has it.
_EXPECTED, _LACK_SCALE = 0.9, 5
# Deviations of ln length. Shortness is not counted, since it shows in all else.
_LONG = 1.5


def manner(words: Csr) -> Csr:
    """The roots of the shares of all tokens, in which function words and punctuation weigh much."""
    return unit_sparse_rows(words.with_data(np.sqrt(words.data)))


def expectations(frequencies: Array, documents: int) -> Floats:
    """For each token that nearly every document has, such as a header's, the surprise of its absence."""
    shares = (frequencies + 0.5) / (documents + 1)
    return np.where(shares > _EXPECTED, -np.log1p(-shares), 0).astype(np.float32)


def closeness(similarities: Floats, is_itself: Array) -> Doubles:
    """The mean of each row of neighbours, which has one too many: the document itself, or else the last."""
    is_left_out = is_itself.copy()
    is_left_out[:, -1] |= ~is_itself.any(axis=1)
    return np.asarray(np.where(is_left_out, 0, similarities).sum(axis=1) / (similarities.shape[1] - 1), np.float64)


def oddness(to_neighbours: Array, to_centre: Array, lacks: Array, lengths: Array) -> tuple[Doubles, Doubles]:
    """Of subject and of manner. A short text is far from the centre whatever its manner, which is allowed for."""
    distances = -np.log(to_centre.astype(np.float64) + _FLOOR)
    design = np.column_stack([np.ones(len(lengths)), np.log1p(lengths)])
    residuals = distances - design @ np.linalg.lstsq(design, distances)[0]
    sizes = _standardized(design[:, 1]) - _LONG
    parts = np.array([_standardized(residuals), lacks / _LACK_SCALE, sizes])
    # A usual manner excuses no odd subject, and a corpus's own tables and lists must not outrank all else.
    return _standardized(-np.log(to_neighbours + _FLOOR)), np.arcsinh(parts.clip(0)).sum(axis=0)


def _standardized(values: Doubles) -> Doubles:
    """By the median and its absolute deviation, which outliers do not move."""
    deviations = values - np.median(values)
    spread = max(1.4826 * float(np.median(np.abs(deviations))), 0.5 * float(np.abs(deviations).mean()), 1e-3)
    return deviations / spread
