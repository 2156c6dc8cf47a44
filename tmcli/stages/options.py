"""Each stage's options. A field is the flag of the same name, and all of them are part of the artifact's key."""

from dataclasses import field
from typing import Any

from tmcli.embeddings.names import DEFAULT_ENCODER
from tmcli.frozen import frozen
from tmcli.readers.options import ReadOptions
from tmcli.retrieval.settings import Settings


@frozen
class IngestOptions:
    reading: ReadOptions = field(default_factory=ReadOptions)
    on_duplicate: str | None = None
    append: bool = False
    discard_labels: bool = False


@frozen
class SplitOptions:
    test_size: float | None = None
    validation_size: float | None = None
    folds: int | None = None
    group: str | None = None
    by_date: bool = False
    resplit: bool = False
    seed: int = 0


@frozen
class PreprocessOptions:
    language: str | None = None
    stem: bool | None = None
    lemmas: bool = False
    # "none", a language, or a file.
    stop_words: str | None = None
    strip: tuple[str, ...] = ()
    token_pattern: str | None = None


@frozen
class EmbedOptions:
    # A hub name, or a folder's absolute path.
    encoder: str = DEFAULT_ENCODER
    strip: tuple[str, ...] = ()


@frozen
class FeaturizeOptions:
    type: tuple[str, ...] = ()
    min_df: int | None = None
    max_df: float | None = None
    max_features: int | None = None
    select: str | None = None
    weighting: str | None = None
    scaling: str | None = None
    seed: int = 0


@frozen
class TrainOptions:
    learner: str = "auto"
    # KEY=VALUE
    set: tuple[str, ...] = ()
    seed: int = 0
    tune: bool = False
    search: str | None = None
    budget: float | None = None
    rules: str | None = None
    self_train: bool = False


@frozen
class EvaluateOptions:
    on: str = "test"
    cv: bool = False
    by: tuple[str, ...] = ()
    curve: bool = False
    # For labelled files from outside the corpus: their `paths`, `hashes`, and the `reading` options.
    files: dict[str, Any] | None = None


@frozen
class ClusterOptions:
    k: int | None = None
    method: str = "auto"
    seed: int = 0
    where: tuple[str, ...] = ()
    reduce: str | None = None
    dimensions: int | None = None
    min_df: int | None = None
    metric: str | None = None
    linkage: str | None = None
    eps: float | None = None
    min_size: int | None = None
    grid: str | None = None
    phrases: bool = False


@frozen
class TopicsOptions:
    k: int | None = None
    method: str = "nmf"
    seed: int = 0
    where: tuple[str, ...] = ()
    min_df: int | None = None


@frozen
class IndexOptions:
    dimensions: int | None = None
    anchors: bool = False


@frozen
class SearchOptions(Settings):
    # One of these two files is given.
    queries: str | None = None
    score: str | None = None
    qrels: str = ""
    topic_field: tuple[str, ...] = ()
    where: tuple[str, ...] = ()
    top: int | None = None
    cutoff: tuple[int, ...] = ()
    relevance_level: int = 1
