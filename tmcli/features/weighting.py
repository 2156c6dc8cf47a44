"""The ways to weigh terms, by name. docs/features.md gives the formulas."""

import math
from dataclasses import field
from typing import NamedTuple

from tmcli.errors import InputError, unknown
from tmcli.frozen import frozen

BINARY, COUNT, RELATIVE, LOGARITHMIC, SATURATING, AUGMENTED = range(6)


class Scheme(NamedTuple):
    frequency: int
    # The formula, and the power that it is raised to unless the user says otherwise.
    idf: str
    idf_power: float
    scaling: str


SCHEMES = {
    "log": Scheme(LOGARITHMIC, "smooth", 1, "l2"),
    "tfidf": Scheme(COUNT, "smooth", 1, "l2"),
    "bm25": Scheme(SATURATING, "bm25", 1, "l2"),
    "augmented": Scheme(AUGMENTED, "plain", 1, "l2"),
    "binary": Scheme(BINARY, "smooth", 0, "none"),
    "count": Scheme(COUNT, "smooth", 0, "none"),
    "relative": Scheme(RELATIVE, "smooth", 0, "none"),
}
SCALINGS = ("l2", "length", "max", "max:N", "range", "none")
SELECTIONS = ("frequency", "chi2", "information-gain")


@frozen
class Weighting:
    """All that turns raw feature values into the vectors that a learner sees."""

    weighting: str = "log"
    idf: float | None = None
    # The power of (1 − a term's class entropy) that scales it.
    emphasis: float = 0.0
    # What each word of an n-gram after the first multiplies its weight by.
    pairs: float = 1.0
    scaling: str | None = None
    # By type; a block that is left out weighs 1.
    block_weights: dict[str, float] = field(default_factory=dict)
    min_df: int = 1
    max_df: float | None = None
    max_features: int | None = None
    select: str = "frequency"

    def __post_init__(self) -> None:
        if self.weighting not in SCHEMES:
            raise unknown("weighting", self.weighting, SCHEMES)
        if self.select not in SELECTIONS:
            raise unknown("selection", self.select, SELECTIONS)
        if self.select != "frequency" and self.max_features is None:
            raise InputError(f"--select {self.select} ranks the features; say how many to keep with --max-features")
        if self.max_df is not None and not self.max_df > 0:
            raise InputError("--max-df takes a share such as 0.5, or a number of documents above 1")
        if self.scaling not in (None, "l2", "length", "max", "range", "none") and self.given_maximum is None:
            raise unknown("scaling", str(self.scaling), SCALINGS)

    @property
    def scheme(self) -> Scheme:
        return SCHEMES[self.weighting]

    @property
    def given_maximum(self) -> float | None:
        name, _, number = (self.scaling or "").partition(":")
        try:
            return float(number) if name == "max" and 0 < float(number) < math.inf else None
        except ValueError:
            return None
