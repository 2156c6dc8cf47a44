"""Scores several models on the same documents, and tests each against the first. Nothing is stored."""

from collections.abc import Callable, Mapping, Sequence

import numpy as np

from tmcli import feedback
from tmcli.arrays import Array
from tmcli.errors import InputError
from tmcli.evaluation.metrics import positive_class, statistic_for, values
from tmcli.evaluation.names import headline, resolve, scale_of
from tmcli.evaluation.paired import leaderboard
from tmcli.evaluation.scored import Scored, is_among, with_classes
from tmcli.evaluation.statistic import Groups
from tmcli.frozen import frozen
from tmcli.phrasing import counted
from tmcli.project.artifact import Artifact
from tmcli.project.manifest import Json
from tmcli.project.refs import Ref
from tmcli.readers.options import ReadOptions
from tmcli.stages.judging.contenders import Contender
from tmcli.stages.judging.looks import record_looks
from tmcli.stages.judging.mistakes import Lookup, changed, flips
from tmcli.stages.judging.naming import names_file
from tmcli.stages.pipeline import Pipeline
from tmcli.stages.scoring import (
    flags_outliers,
    fresh_counts,
    labelled_rows,
    part_hash,
    score_rows,
    stored_counts,
    truth_for,
)
from tmcli.stages.sources import is_tagger
from tmcli.stages.stored.corpus import Corpus
from tmcli.stages.stored.features import Features
from tmcli.stages.stored.model import holds_tagger
from tmcli.stages.stored.split import Split
from tmcli.truth import Truth

# Groups of documents times classes; below it, every distinct document is an item of the test.
_MOST_COUNTS = 1_000_000
_FEW_DOCUMENTS = 100


@frozen
class Request:
    # By what each is called in the result, the baseline first.
    names: Mapping[str, str]
    metric: str | None
    part: str
    # Labelled files that take the part's place.
    paths: Sequence[str]
    reading: ReadOptions
    # The corpus or split whose part is used, where the user named one.
    given: Sequence[Ref]
    seed: int


@frozen
class Comparison:
    summary: Json
    # From a name and how many are wanted each way, to the items on which it differs from the baseline.
    flipped: Callable[[str, int | None], list[Json]]


@frozen
class _Ground:
    scored: list[Scored]
    lookup: Lookup
    # Decides which of two classes is the positive one.
    training: Truth
    facts: Json


def compare(pipeline: Pipeline, request: Request) -> Comparison:
    if _is_tagger(pipeline, next(iter(request.names.values()))):
        from tmcli.stages.tagging import compare as of_taggers

        return of_taggers.compare(pipeline, request)
    contenders = [Contender.open(pipeline, name) for name in request.names.values()]
    kinds = {"one label" if own.model.task.is_single_label else own.model.task.value: own for own in contenders}
    if len(kinds) > 1:
        tasks = ", and ".join(f"{own.name} is {own.model.task}" for own in kinds.values())
        raise InputError(f"these models cannot be compared: {tasks}")
    if len({tuple(own.model.classes) if flags_outliers(own.model) else () for own in contenders}) > 1:
        raise InputError("a model that flags outliers can be compared only with others that learned the same classes")
    ground = (_on_files if request.paths else _on_part)(pipeline, contenders, request)
    scored = dict(zip(request.names, ground.scored, strict=True))
    first, positive = ground.scored[0], positive_class(ground.training)
    metric = resolve(request.metric or headline(first.task)[0], first.task, first.classes)
    groups = Groups.dealt(first.fingerprints, max(_MOST_COUNTS // max(len(first.classes), 5), 200))
    statistics = {name: statistic_for(metric, own, groups, positive) for name, own in scored.items()}
    rows = leaderboard(metric, statistics, request.seed)
    for row, contender, own in zip(rows, contenders, ground.scored, strict=True):
        row["model"] = contender.stored and contender.stored.artifact.ref.short
        row["metrics"] = values(headline(first.task), own)
        if own is not first:
            row |= {change: len(places) for change, places in changed(first, own).items()}
            row["differences"] = contender.differences(contenders[0])
    if len(first) < _FEW_DOCUMENTS and len(rows) > 1:
        feedback.note(f"{counted(len(first), 'document')} can show only a large difference to be real")
    summary = summary_of(metric, rows, {"documents": len(first), **ground.facts})
    return Comparison(summary, lambda name, top: flips(first, scored[name], ground.lookup, top))


def _is_tagger(pipeline: Pipeline, choice: str) -> bool:
    if not names_file(pipeline.project, choice):
        return holds_tagger(pipeline.inputs(["model"], [Ref.parse("model", choice)])["model"].artifact)
    with open(choice, "rb") as file:
        return is_tagger(file.read(64))


def summary_of(metric: str, rows: list[Json], facts: Json) -> Json:
    """`rows` start with the baseline's, and are put best first. `p_value` is the lowest of theirs."""
    sign = -1 if scale_of(metric).higher_is_better else 1
    return {
        "metric": metric,
        "baseline": rows[0]["name"],
        **facts,
        "p_value": min((row["p_value"] for row in rows[1:] if row["p_value"] is not None), default=None),
        "models": sorted(rows, key=lambda row: np.inf if row["score"] is None else sign * row["score"]),
    }


def _on_files(pipeline: Pipeline, contenders: list[Contender], request: Request) -> _Ground:
    from tmcli.stages.judging.files import score_files

    models = [own.model for own in contenders]
    classes = with_classes([], (name for model in models[::-1] for name in model.classes))
    found = score_files(models, classes, request.paths, request.reading, pipeline.workers, unseen_only=True)
    _note_left_out(found.left_out)
    facts = {"on": "files", "left_out": found.left_out, "unlabelled": found.unlabelled, "rejected": found.rejected}
    return _Ground(
        found.scored, lambda places: [found.mistakes[n] for n in places.tolist()], found.scored[0].truth, facts
    )


def _on_part(pipeline: Pipeline, contenders: list[Contender], request: Request) -> _Ground:
    inputs = reference(pipeline, [own.inputs for own in contenders], request.given)
    corpus, split = Corpus(inputs["corpus"]), Split(inputs["split"])
    truth, task = corpus.truth, contenders[0].model.task
    if truth.task is not task and not (truth.task.is_single_label and task.is_single_label):
        raise InputError(
            f"{corpus.artifact.ref} is {truth.task}, and the models are {task}; give a file with --on FILE"
        )
    part, unlabelled = labelled_rows(corpus, split, request.part)

    def shares(own: Contender, *kinds: str) -> bool:
        return bool(own.inputs) and all(own.inputs[kind].hash == inputs[kind].hash for kind in kinds)

    # Models of this very split are scored on all of the part, as by `evaluate`.
    rows = part
    if not all(shares(own, "corpus", "split") for own in contenders):
        for own in contenders:
            rows = rows[~is_among(corpus.arrays["fingerprints"][rows], own.model.seen)]
    if not len(rows):
        raise InputError(
            f"one model or another was trained or tuned on every {request.part} document of {corpus.artifact.ref};"
            " give labelled documents that are new to all with --on FILE"
        )
    _note_left_out(len(part) - len(rows))
    classes = with_classes(truth.classes, (name for own in contenders for name in own.model.classes))
    resolve(request.metric or headline(truth.task)[0], truth.task, classes)

    def score(own: Contender) -> Scored:
        count = fresh_counts(own.model, corpus)
        if own.stored and shares(own, "corpus"):
            count = stored_counts(own.stored, Features(own.inputs["features"], corpus))
        return score_rows(own.model, count, corpus, rows, pipeline.workers, classes)

    def lookup(places: Array) -> list[tuple[str, str]]:
        return corpus.ids_and_texts(rows[places])

    facts = {"on": request.part, "corpus": corpus.artifact.ref.short, "left_out": len(part) - len(rows)}
    scored = [score(own) for own in contenders]
    if request.part == "test":
        facts["models_scored"] = record_looks(pipeline.project, part_hash(corpus, part), [c.hash for c in contenders])
    training = truth.take(labelled_rows(corpus, split, "train")[0])
    return _Ground(
        scored, lookup, truth_for(contenders[0].model, training, classes), {**facts, "unlabelled": unlabelled}
    )


def reference(pipeline: Pipeline, lineages: list[dict[str, Artifact]], given: Sequence[Ref]) -> dict[str, Artifact]:
    """The corpus and split to score on: those asked for, or else the newest of the last model's corpus."""
    of_project = [inputs for inputs in lineages[::-1] if inputs]
    if given or not of_project:
        if not given and not pipeline.project.names("corpus"):
            raise InputError("exported models need documents to be compared on; give labelled ones with --on FILE")
        return {kind: link.artifact for kind, link in pipeline.inputs(["split"], given).items()}
    related = [inputs for inputs in of_project if inputs["corpus"].name == of_project[0]["corpus"].name]
    return max(related, key=lambda inputs: inputs["corpus"].version)


def _note_left_out(count: int) -> None:
    if count:
        feedback.note(f"left out {counted(count, 'document')} that one of the models was trained or tuned on")
