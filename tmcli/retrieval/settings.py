"""How documents are ranked. A field is the flag of the same name; docs/search.md gives the formulas."""

import math
from dataclasses import fields

from tmcli.errors import InputError, unknown
from tmcli.features.weighting import SCHEMES
from tmcli.frozen import frozen

RANKS = ("bm25", "tfidf", "likelihood", "lsi", "dense", "hybrid")
BY_MEANING = ("dense", "hybrid")
SIMILARITIES = ("cosine", "dot", "euclidean")
_WITH_BM25 = ("bm25", "hybrid")
# The ranks that heed each setting; one that is not listed applies to all.
_APPLIES_TO = {
    "k1": _WITH_BM25,
    "b": _WITH_BM25,
    "burstiness": _WITH_BM25,
    "proximity": _WITH_BM25,
    "title_weight": (*_WITH_BM25, "tfidf", "likelihood"),
    "weighting": ("tfidf",),
    "similarity": ("tfidf",),
    "mu": ("likelihood",),
    "dimensions": ("lsi",),
}


@frozen
class Settings:
    rank: str = "bm25"
    boolean: bool = False
    k1: float = 1.2
    b: float = 0.6
    burstiness: float = 0.75
    title_weight: float = 2.0
    proximity: bool = False
    weighting: str = "log"
    similarity: str = "cosine"
    mu: float | None = None
    dimensions: int = 200
    feedback: bool = False
    feedback_documents: int = 10
    feedback_terms: int = 30

    def __post_init__(self) -> None:
        for what, choices in ("rank", RANKS), ("weighting", SCHEMES), ("similarity", SIMILARITIES):
            if getattr(self, what) not in choices:
                raise unknown(what, getattr(self, what), choices)
        for field in fields(Settings):
            value, flag, ranks = getattr(self, field.name), field.name.replace("_", "-"), _APPLIES_TO.get(field.name)
            if isinstance(value, float) and not math.isfinite(value):
                raise InputError(f"--{flag} takes a number, not {value}")
            if ranks and value != field.default and self.rank not in ranks:
                raise InputError(
                    f"--{flag} does nothing with --rank {self.rank}; it is for --rank {' or '.join(ranks)}"
                )
