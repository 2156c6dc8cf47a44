"""The feature types that `--type` can name."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

from tmcli import lazy
from tmcli.errors import unknown

if TYPE_CHECKING:
    from tmcli.features.blocks import Block


@dataclass(frozen=True)
class FeatureType:
    # Below tmcli.features.types, as `module:Class`.
    location: str
    example: str
    summary: str
    # The argument is a file, whose content then counts as an input of the stage.
    reads_file: bool = False


TYPES = {
    "words": FeatureType("words:Words", "words:1-2", "Word n-grams"),
    "chars": FeatureType("chars:Chars", "chars:2-5", "Character n-grams"),
    "lead": FeatureType("words:Lead", "lead:20", "The first words of a document, as features of their own"),
    "embeddings": FeatureType("embeddings:Embeddings", "embeddings[:NAME|FOLDER]", "A sentence encoder's vectors"),
}


def parse_type(spec: str) -> tuple[str, str | None]:
    """A type's name, and what follows its colon."""
    name, colon, argument = spec.partition(":")
    if name not in TYPES:
        raise unknown("feature type", name, (entry.example for entry in TYPES.values()))
    return name, argument if colon else None


def block_class(spec: str) -> "type[Block]":
    found: type[Block] = lazy.load(f"tmcli.features.types.{TYPES[parse_type(spec)[0]].location}")
    return found
