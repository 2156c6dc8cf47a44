"""Scores a model on documents that it was not fitted on: a part of the split, folds of train, or labelled files."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from tmcli.arrays import Array, Longs
from tmcli.evaluation.gates import SLACK
from tmcli.evaluation.metrics import score, values
from tmcli.evaluation.names import headline, scale_of
from tmcli.evaluation.scored import Scored, is_among, numbers_among, with_classes
from tmcli.frozen import frozen
from tmcli.model import Model
from tmcli.parallel import Workers
from tmcli.phrasing import counted, listed
from tmcli.project.manifest import Json
from tmcli.readers.options import ReadOptions
from tmcli.stages import sources
from tmcli.stages.job import Job
from tmcli.stages.options import EvaluateOptions
from tmcli.stages.scoring import flags_outliers, labelled_rows, part_hash, score_rows, stored_counts, truth_for
from tmcli.stages.stored.corpus import Corpus, field_file
from tmcli.stages.stored.evaluation import write_evaluation
from tmcli.stages.stored.features import Features
from tmcli.stages.stored.model import StoredModel
from tmcli.stages.stored.split import Split
from tmcli.truth import Truth


@frozen
class Judged:
    scored: Scored
    summary: Json
    # For files: by place, the id and text of each document with an error.
    mistakes: dict[int, tuple[str, str]] | None = None


def build(job: Job, options: EvaluateOptions) -> Json:
    corpus, split = Corpus(job.inputs["corpus"]), Split(job.inputs["split"])
    if corpus.truth.task.is_tagging:
        from tmcli.stages.tagging import evaluate

        return evaluate.build(job, options)
    training, rows = corpus.truth.take(labelled_rows(corpus, split, "train")[0]), np.arange(0)
    if options.files:
        paths = [sources.located(path, job.out.folder.parents[2]) for path in options.files["paths"]]
        model, reading = StoredModel(job.inputs["model"]).model, ReadOptions(**options.files["reading"])
        judged = judge_files(model, training, paths, reading, options.by, job.workers)
    else:
        judged, rows = _judge_corpus(job, options, corpus, split, training)
    write_evaluation(job.out, judged.scored, rows, judged.mistakes)
    if not options.curve:
        return judged.summary
    from tmcli.stages.judging.refitting import learning_curve

    return {**judged.summary, "curve": learning_curve(job, corpus, split)}


def judge_files(
    model: Model,
    training: Truth | None,
    paths: Sequence[str],
    reading: ReadOptions,
    by: Sequence[str],
    workers: Workers,
) -> Judged:
    """Without `training`, as for an exported model, the baseline learns from the files themselves."""
    from tmcli.stages.judging.files import score_files

    classes = with_classes([] if training is None else training.classes, model.classes)
    found = score_files([model], classes, paths, reading, workers, by)
    (scored,) = found.scored
    training = scored.truth if training is None else training
    facts = {"on": "files", "unlabelled": found.unlabelled, "rejected": found.rejected}
    return Judged(scored, _summary(facts, scored, training, model, found.columns, model.seen), found.mistakes)


def _judge_corpus(
    job: Job, options: EvaluateOptions, corpus: Corpus, split: Split, training: Truth
) -> tuple[Judged, Longs]:
    columns = {name: _column(corpus, name) for name in options.by}
    stored = StoredModel(job.inputs["model"])
    facts: Json = {"on": "folds" if options.cv else options.on, "unlabelled": 0}
    if options.cv:
        from tmcli.stages.judging.refitting import cross_validate

        scored, rows, facts["folds"] = cross_validate(job, corpus, split)
    else:
        rows, facts["unlabelled"] = labelled_rows(corpus, split, options.on)
        count = stored_counts(stored, Features(job.inputs["features"], corpus))
        scored = score_rows(stored.model, count, corpus, rows, job.workers)
    if facts["on"] == "test":
        facts["test_part"] = part_hash(corpus, rows)
    # All of validation counts as seen, and all of train.
    seen = stored.model.seen if facts["on"] == "test" else stored.model.seen[:0]
    cells = {name: [column[row] for row in rows.tolist()] for name, column in columns.items()}
    summary = _summary(facts, scored, training, stored.model, cells, seen)
    if facts["on"] == "validation" and (stored.artifact.summary.get("held_out") or {}).get("on") == "validation":
        summary["warnings"].append(
            "the model was calibrated or chosen on the validation part, which flatters it a little"
        )
    if clustered := corpus.artifact.summary.get("labelled_by_clusters"):
        summary["labelled_by_clusters"] = clustered
        summary["warnings"].append(
            f"{counted(clustered, 'label')} of the corpus came from clusters, so these scores tell how well the model"
            " copies the clustering, and not whether it is right"
        )
    return Judged(scored, summary), rows


def _summary(
    facts: Json, scored: Scored, training: Truth, model: Model, columns: Mapping[str, Sequence[Any]], seen: Array
) -> Json:
    training = truth_for(model, training, scored.classes)
    is_seen, warnings = is_among(scored.fingerprints, seen), []
    counts = {"documents": len(scored), "no_evidence": int((~scored.has_evidence).sum())}
    summary = {"on": facts["on"], "task": scored.task.value, **counts, **facts, **score(scored, training)}
    if flags_outliers(model):
        _keep_classes(summary, model.classes)
    if not _beats_baseline(summary, metric := headline(scored.task)[0]):
        warnings.append(f"by {metric} the model does no better here than the baseline, which reads no text")
    if overlap := int(is_seen.sum()):
        summary["seen_in_training"] = overlap
        if overlap < len(scored):
            summary["metrics_without_seen"] = values(headline(scored.task), scored.take(np.flatnonzero(~is_seen)))
        warnings.append(
            f"the model was trained or tuned on {overlap:,} of these {counted(len(scored), 'document')}, or on copies"
            " of them, which flatters its scores"
        )
    strangers = scored.truth.class_sizes()
    strangers[numbers_among(model.classes, scored.classes)] = 0
    if strangers.any():
        summary["unseen_labels"] = {scored.classes[n]: int(strangers[n]) for n in np.flatnonzero(strangers)}
        warnings.append(
            f"the model never learned {listed([*summary['unseen_labels']])}, which counts as"
            f" {counted(strangers.sum(), 'mistake')}"
        )
    if columns:
        from tmcli.evaluation.slices import sliced

        summary["slices"] = {name: sliced(scored, cells) for name, cells in columns.items()}
    return {**summary, "warnings": warnings}


def _keep_classes(summary: Json, names: Sequence[str]) -> None:
    """A one-class model's other labels all count as outliers, which leaves their own rows empty."""
    kept = [number for number, name in enumerate(summary["classes"]) if name in names]
    summary["classes"] = {name: scores for name, scores in summary["classes"].items() if name in names}
    if "confusion" in summary:
        summary["confusion"] = [[summary["confusion"][true][given] for given in kept] for true in kept]


def _beats_baseline(summary: Json, metric: str) -> bool:
    own, trivial = summary["metrics"][metric], summary["baseline"][metric]
    sign = 1 if scale_of(metric).higher_is_better else -1
    return own is None or trivial is None or sign * (own - trivial) > SLACK


def _column(corpus: Corpus, name: str) -> list[Any]:
    choices, folded = corpus.choices, name.casefold()
    if choices.date and folded in ("date", choices.date.casefold()):
        return list(corpus.arrays["dates"].tolist())
    # As merged and corrected, rather than as the file had them.
    is_label = (
        corpus.truth.classes and len(choices.label) < 2 and folded in ("label", *map(str.casefold, choices.label))
    )
    if is_label:
        return [cell for n in corpus.shards for cell in corpus.read(field_file(n), ["labels"])["labels"].to_list()]
    return [cell for shard in corpus.shards for cell in corpus.column(shard, name)]
