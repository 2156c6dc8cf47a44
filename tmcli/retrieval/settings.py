"""How documents are ranked. A field is the flag of the same name; docs/search.md says what the defaults rest on."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Settings:
    rank: str = "bm25"
    k1: float = 1.5
    b: float = 0.75
    title_weight: float = 2.0
