"""What every feature type provides, and what it is given."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import field
from functools import cached_property, partial
from pathlib import Path
from typing import Any, ClassVar, Self, TypeVar

from tmcli.arrays import Array, Floats
from tmcli.frozen import frozen
from tmcli.parallel import Workers
from tmcli.sparse import Csr
from tmcli.text.analyzer import Analyzer
from tmcli.text.tokens import Lexicon, Terms, Tokens

R = TypeVar("R")


@frozen
class Shard:
    """Consecutive documents. Their texts and metadata are fetched only for a feature type that asks."""

    tokens: Tokens
    texts: Callable[[], list[str]]
    column: Callable[[str], list[Any]]
    # Their embeddings, where a project has stored them, by the encoder's fingerprint.
    vectors: Mapping[str, Callable[[], Floats]] = field(default_factory=dict)

    def take(self, rows: Array) -> "Shard":
        def taken(values: list[Any]) -> list[Any]:
            return [values[row] for row in rows.tolist()]

        def vectors(encoder: str) -> Floats:
            return self.vectors[encoder]()[rows]

        stored = {encoder: partial(vectors, encoder) for encoder in self.vectors}
        return Shard(self.tokens.take(rows), lambda: taken(self.texts()), lambda name: taken(self.column(name)), stored)


@frozen
class Wording:
    """The lexicon that some shards' tokens point into, and the analyzer that makes terms of it."""

    analyzer: Analyzer
    lexicon: Lexicon

    @cached_property
    def terms(self) -> Terms:
        return self.analyzer.terms(self.lexicon, punctuation=True)


@frozen
class TrainingText:
    """The training documents, and nothing else: all that a feature type may learn from."""

    wording: Wording
    shards: Sequence[Callable[[], Shard]]
    min_df: int
    workers: Workers
    seed: int = 0
    # The text of each file that a type names.
    files: Mapping[str, str] = field(default_factory=dict)
    # Gives a folder for counts that outgrow the memory.
    scratch: Callable[[], Path] | None = None

    def map(self, function: Callable[[Shard], R], task: str) -> Iterator[R]:
        shards = self.shards
        return self.workers.spread(lambda number: function(shards[number]()), range(len(shards)), task)


class Block(ABC):
    """The columns of one `--type`, fitted to the training documents."""

    # False where any text at all has such features, so that they do not show that the model knows a document.
    is_evidence: ClassVar[bool] = True

    @property
    def holds_counts(self) -> bool:
        """Counts get term weighting and scaling. Measurements are used as the block gives them."""
        return True

    @classmethod
    @abstractmethod
    def fit(cls, argument: str | None, training: TrainingText) -> Self:
        """`argument` is what follows the colon in the type."""

    @property
    @abstractmethod
    def width(self) -> int: ...

    @abstractmethod
    def names(self) -> list[str]:
        """A readable name for each column."""

    def phrases(self) -> list[tuple[int, int, int]]:
        """For each run of columns that are word n-grams: its start, its end and the n."""
        return []

    @abstractmethod
    def extractor(self, wording: Wording) -> Callable[[Shard], Csr]:
        """A thread-safe function from documents in this wording to rows of `width` columns."""

    @abstractmethod
    def keeping(self, columns: Array) -> Self:
        """The block with only these columns, which ascend; it forgets the others."""

    @abstractmethod
    def state(self) -> dict[str, Any]:
        """Built-in types and arrays only."""

    @classmethod
    @abstractmethod
    def from_state(cls, state: dict[str, Any]) -> Self:
        """Raises ValueError where the parts do not fit together."""
