"""The kinds of artifact and the stages that make them. Imports no stage's code, so skipping one is cheap."""

from collections.abc import Callable, Container
from typing import Any

from tmcli.errors import InputError, unknown
from tmcli.frozen import frozen
from tmcli.learners.registry import AUTO, check_task
from tmcli.project.manifest import Json
from tmcli.stages import options, sources
from tmcli.tagging.settings import CRF, TAGGING_TASKS


def needs_labels(corpus: Json) -> None:
    """Refuse a corpus, given its summary, that nothing can be learned from."""
    if corpus["task"] == "unlabelled":
        candidates = "".join(f". Note: {note}" for note in corpus.get("warnings", ()) if "--label names" in note)
        raise InputError(
            "the corpus has no labels to learn from; ingest it with --label COLUMN or --target COLUMN, or add some"
            f" with `tmcli label FILE`{candidates}"
        )


def needs_classes(corpus: Json) -> None:
    """What every learner but one-class needs."""
    needs_labels(corpus)
    if corpus["task"] not in ("regression", "span-tagging") and len(corpus["labels"]) < 2:
        raise InputError(
            f"the corpus has only one class, {next(iter(corpus['labels']))!r}, and a classifier needs at least two;"
            " check that --label names the right column, or flag outliers with --learner one-class"
        )


def check_learner(asked: options.TrainOptions, task: str) -> None:
    if task in TAGGING_TASKS:
        if asked.learner not in (AUTO, CRF) or asked.rules or asked.self_train:
            raise InputError(
                f"the corpus has its labels on tokens or spans, which only --learner {CRF} learns, and without --rules"
                " or --self-train"
            )
    elif asked.learner != AUTO:
        check_task(asked.learner, task)


@frozen
class Stage:
    kind: str
    # Also the name of the module in tmcli.stages whose `build(job, options)` returns the summary.
    command: str
    inputs: tuple[str, ...]
    options: type
    # Raise it when the same inputs and options should give other content; older artifacts then become stale.
    revision: int = 1
    check_corpus: Callable[[Json], None] | None = None
    # Passes each file that the options name through a function of its path.
    map_files: Callable[[Any, sources.PathMap], Any] = lambda options, _: options
    # Inputs that it rests on only when the user names them.
    optional: tuple[str, ...] = ()
    # What the corpus must be like if it is built unasked, with default options.
    check_for_defaults: Callable[[Json], None] | None = None

    def inputs_among(self, kinds: Container[str]) -> tuple[str, ...]:
        """Its inputs, with those optional ones that a lineage or an origin has."""
        return (*self.inputs, *(kind for kind in self.optional if kind in kinds))

    def options_from(self, recorded: Json) -> Any:
        return self.options(**{key: tuple(v) if isinstance(v, list) else v for key, v in recorded.items()})


# The kinds that a missed gate keeps from becoming current.
GATED = ("evaluation", "run")
# Upstream kinds come first.
STAGES = {
    stage.kind: stage
    for stage in (
        Stage("corpus", "ingest", (), options.IngestOptions),
        Stage("split", "split", ("corpus",), options.SplitOptions, 2),
        Stage("tokens", "preprocess", ("corpus",), options.PreprocessOptions, map_files=sources.map_stop_list),
        Stage("embeddings", "embed", ("corpus",), options.EmbedOptions),
        Stage("features", "featurize", ("split", "tokens"), options.FeaturizeOptions, 4, map_files=sources.map_types),
        Stage(
            "model",
            "train",
            ("features",),
            options.TrainOptions,
            5,
            map_files=sources.map_rules,
            check_for_defaults=needs_classes,
        ),
        Stage("evaluation", "evaluate", ("model",), options.EvaluateOptions, 3, check_corpus=needs_labels),
        Stage("clusters", "cluster", ("tokens",), options.ClusterOptions, 4, optional=("features", "embeddings")),
        Stage("topics", "topics", ("tokens",), options.TopicsOptions, 2),
        Stage("index", "index", ("tokens",), options.IndexOptions, 2),
        Stage(
            "run", "search", ("index",), options.SearchOptions, 2, None, sources.map_run_files, optional=("embeddings",)
        ),
    )
}


def ancestors(kind: str, known: Container[str] = ()) -> list[str]:
    """Every kind that `kind` rests on, upstream first. An optional input counts if it is `known`."""
    inputs = STAGES[kind].inputs_among(known)
    found = {ancestor for direct in inputs for ancestor in (direct, *ancestors(direct, known))}
    return [other for other in STAGES if other in found]


def kind_named(word: str) -> str:
    """The kind that a user means by its name, singular or plural, or by its command."""
    for stage in STAGES.values():
        if word.lower().removesuffix("s") in (stage.kind.removesuffix("s"), stage.command.removesuffix("s")):
            return stage.kind
    raise unknown("kind of artifact", word, STAGES)
