"""Scores several taggers on the same documents, and tests each against the first."""

from collections.abc import Sequence
from dataclasses import field
from pathlib import Path

import numpy as np

from tmcli import feedback
from tmcli.errors import InputError
from tmcli.evaluation.names import headline, resolve
from tmcli.evaluation.paired import leaderboard
from tmcli.evaluation.scored import is_among
from tmcli.frozen import frozen
from tmcli.phrasing import counted
from tmcli.project.artifact import Artifact
from tmcli.project.hashing import hash_file
from tmcli.project.manifest import Json
from tmcli.project.refs import Ref
from tmcli.stages.compare import Comparison, Request, reference, summary_of
from tmcli.stages.judging.contenders import differing, options_of
from tmcli.stages.judging.looks import record_looks
from tmcli.stages.judging.naming import names_file
from tmcli.stages.pipeline import Pipeline
from tmcli.stages.scoring import labelled_rows, part_hash
from tmcli.stages.stored.corpus import Corpus
from tmcli.stages.stored.model import MODEL, stored_tagger
from tmcli.stages.stored.split import Split
from tmcli.stages.tagging.judging import Verdicts
from tmcli.stages.tagging.material import Annotated, open_tagger, read_annotated
from tmcli.tagging.tagger import Tagger


@frozen
class _Contender:
    tagger: Tagger
    hash: str
    # Empty for an exported tagger.
    inputs: dict[str, Artifact] = field(default_factory=dict)

    @classmethod
    def open(cls, pipeline: Pipeline, choice: str) -> "_Contender":
        if names_file(pipeline.project, choice):
            return cls(open_tagger(pipeline.project, choice), hash_file(Path(choice)))
        inputs = {kind: own.artifact for kind, own in pipeline.inputs(["model"], [Ref.parse("model", choice)]).items()}
        return cls(stored_tagger(inputs["model"]), inputs["model"].file_hash(MODEL), inputs)

    def traits(self, with_flags: bool) -> Json:
        flags = options_of(self.inputs) if with_flags else {}
        return {
            "types": self.tagger.features.types,
            **{f"setting {name}": value for name, value in self.tagger.settings.items()},
            "learned from": len(self.tagger.seen),
            **{name: value for name, value in flags.items() if name not in ("train --set", "featurize --type")},
        }


def compare(pipeline: Pipeline, request: Request) -> Comparison:
    contenders = [_Contender.open(pipeline, name) for name in request.names.values()]
    if len({own.tagger.task for own in contenders}) > 1:
        raise InputError("these taggers cannot be compared: some find spans, and others give each token a tag")
    documents, facts = _documents(pipeline, contenders, request)
    verdicts = {name: Verdicts.of(own.tagger, documents) for name, own in zip(request.names, contenders, strict=True)}
    first, *_ = verdicts.values()
    classes = sorted({name for own in verdicts.values() for name in own.judgement.tallies[""].classes})
    metric = resolve(request.metric or headline(first.judgement.task)[0], first.judgement.task, classes)
    if metric.startswith("relation") and not all(metric in own.judgement.metrics for own in verdicts.values()):
        raise InputError(f"{metric} needs documents that are annotated with relations")
    groups = first.judgement.groups()
    statistics = {name: own.judgement.statistic(metric, groups, classes) for name, own in verdicts.items()}
    rows = leaderboard(metric, statistics, request.seed)
    for row, contender, own in zip(rows, contenders, verdicts.values(), strict=True):
        row["model"] = contender.inputs["model"].ref.short if contender.inputs else None
        row["metrics"] = own.judgement.values()
        if own is not first:
            change, both = (
                own.judgement.errors - first.judgement.errors,
                bool(contenders[0].inputs and contender.inputs),
            )
            row |= {"broken": int((change > 0).sum()), "fixed": int((change < 0).sum())}
            row["differences"] = differing(contenders[0].traits(both), contender.traits(both))
    summary = summary_of(metric, rows, {"documents": len(documents), **facts})
    return Comparison(summary, lambda name, top: _flips(first, verdicts[name], top))


def _documents(pipeline: Pipeline, contenders: Sequence[_Contender], request: Request) -> tuple[Annotated, Json]:
    """Without those that any tagger has seen, unless all are of this very split."""
    taggers, is_shared = [own.tagger for own in contenders], False
    if request.paths:
        documents, facts = read_annotated(taggers[-1], request.paths, request.reading, pipeline.workers)
    else:
        inputs = reference(pipeline, [own.inputs for own in contenders], request.given)
        corpus = Corpus(inputs["corpus"])
        if corpus.truth.task is not taggers[0].task:
            raise InputError(f"{corpus.artifact.ref} is {corpus.truth.task}, unlike the taggers; give --on FILE")
        rows, unlabelled = labelled_rows(corpus, Split(inputs["split"]), request.part)
        documents = Annotated.of(corpus, rows, [name for own in taggers for name in own.features.columns])
        facts = {"on": request.part, "corpus": corpus.artifact.ref.short, "unlabelled": unlabelled}
        is_shared = all(
            own.inputs and own.inputs[k].hash == inputs[k].hash for own in contenders for k in ("corpus", "split")
        )
        if request.part == "test":
            facts["models_scored"] = record_looks(
                pipeline.project, part_hash(corpus, rows), [c.hash for c in contenders]
            )
    is_seen = np.any([is_among(documents.fingerprints, own.seen) for own in taggers], axis=0) & (not is_shared)
    if is_seen.all():
        raise InputError("one tagger or another was trained or tuned on every document; give new ones with --on FILE")
    if is_seen.any():
        feedback.note(f"left out {counted(is_seen.sum(), 'document')} that one of the taggers was trained or tuned on")
    return documents.take(np.flatnonzero(~is_seen)), {**facts, "left_out": int(is_seen.sum())}


def _flips(first: Verdicts, second: Verdicts, top: int | None) -> list[Json]:
    change, ids, texts = second.judgement.errors - first.judgement.errors, first.documents.ids, first.documents.texts
    order = np.argsort(-np.abs(change), kind="stable")
    rows = [row for sign in (1, -1) for row in order[sign * change[order] > 0][:top].tolist()]
    return [
        {
            "id": ids[row],
            "change": "broken" if change[row] > 0 else "fixed",
            "true": list(dict.fromkeys([*before[0], *after[0]])),
            "baseline": before[1],
            "predicted": after[1],
            "text": texts[row],
        }
        for row, before, after in zip(rows, first.differences(rows), second.differences(rows), strict=True)
    ]
