"""The feature types that `--type` can name."""

from typing import TYPE_CHECKING

from tmcli import lazy
from tmcli.errors import unknown
from tmcli.frozen import frozen

if TYPE_CHECKING:
    from tmcli.features.blocks import Block


@frozen
class FeatureType:
    # Below tmcli.features.types, as `module:Class`.
    location: str
    example: str
    summary: str
    # The argument is a file, whose content then counts as an input of the stage.
    reads_file: bool = False
    # That file is a tagger, for which the name of one of the project's models may stand.
    reads_tagger: bool = False


AUTO = "auto"
TYPES = {
    AUTO: FeatureType("", AUTO, "Those that suit the training texts; the default"),
    "words": FeatureType("words:Words", "words:1-2", "Word n-grams"),
    "chars": FeatureType("chars:Chars", "chars:2-5", "Character n-grams"),
    "lead": FeatureType("words:Lead", "lead:30", "The first words of a document, as features of their own"),
    "tail": FeatureType("words:Tail", "tail:30", "The last words of a document, as features of their own"),
    "phrases": FeatureType("phrases:Phrases", "phrases[:4]", "Collocations as single terms, of up to so many words"),
    "shapes": FeatureType("shapes:Shapes", "shapes:1-3", "N-grams of word shapes, such as Aa or 0.0"),
    "function-words": FeatureType("function_words:FunctionWords", "function-words[:N]", "Function words"),
    "length": FeatureType("style:Length", "length", "The numbers of words, characters and sentences"),
    "style": FeatureType("style:Style", "style", "Length, and measures of vocabulary, case and punctuation"),
    "lexicon": FeatureType("lexicon:Lexicon", "lexicon:FILE", "Listed terms, by category or score", reads_file=True),
    "patterns": FeatureType("patterns:Patterns", "patterns:FILE", "Matches of regular expressions", reads_file=True),
    "rules": FeatureType("rule_terms:RuleTerms", "rules:FILE", "The terms in a file of rules", reads_file=True),
    "column": FeatureType("columns:Column", "column:NAME", "A metadata column of names or numbers"),
    "category": FeatureType("columns:Category", "category:NAME", "A metadata column, as names even if in digits"),
    "lsa": FeatureType("lsa:Lsa", "lsa:100", "Latent semantic dimensions"),
    "hashing": FeatureType("hashing:Hashing", "hashing:262144", "Words and word pairs, hashed into buckets"),
    "pos": FeatureType("annotations:PartsOfSpeech", "pos:TAGGER", "N-grams of a tagger's tags", True, True),
    "entities": FeatureType("annotations:Entities", "entities:TAGGER", "A tagger's spans, by type", True, True),
    "embeddings": FeatureType("embeddings:Embeddings", "embeddings[:NAME|FOLDER]", "A sentence encoder's vectors"),
}


def parse_type(spec: str) -> tuple[str, str | None]:
    """A type's name, and what follows its colon."""
    name, colon, argument = spec.partition(":")
    if name not in TYPES or (name == AUTO and colon):
        raise unknown("feature type", name, (entry.example for entry in TYPES.values()))
    return name, argument if colon else None


def block_class(spec: str) -> "type[Block]":
    found: type[Block] = lazy.load(f"tmcli.features.types.{TYPES[parse_type(spec)[0]].location}")
    return found
