"""Scores a tagger on annotated documents, and keeps those that it got wrong."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from tmcli.evaluation.metrics import interval
from tmcli.evaluation.names import headline
from tmcli.evaluation.scored import is_among
from tmcli.evaluation.slices import judged_slices
from tmcli.frozen import frozen
from tmcli.phrasing import counted, listed
from tmcli.project.manifest import Json
from tmcli.stages.tagging.material import Annotated
from tmcli.tagging.passages import Marks, Passages
from tmcli.tagging.scores import Confusions, Judgement
from tmcli.tagging.tagger import Tagger


@frozen
class Verdicts:
    """What one tagger said of some documents."""

    documents: Annotated
    passages: Passages
    true: Marks
    said: Marks
    judgement: Judgement
    baseline: Judgement

    @classmethod
    def of(cls, tagger: Tagger, documents: Annotated) -> "Verdicts":
        passages, true = documents.marked_for(tagger)
        said, linked = tagger.tag(passages).marks, None
        if tagger.linker or true.relations:
            linked = tagger.linker.link(passages, true.spans or [])[0] if tagger.linker else []
        judgement = Judgement.of(passages, true, said, documents.fingerprints, linked)
        baseline = Judgement.of(passages, true, tagger.baseline(passages), documents.fingerprints)
        return cls(documents, passages, true, said, judgement, baseline)

    def differences(self, rows: Sequence[int]) -> list[tuple[list[str], list[str]]]:
        """For some documents: what is true and was not said, and what was said and is not true."""
        forms, edges = self.passages.forms, self.passages.documents.tolist()
        true, said = (
            {(n, n + 1, tag) for n, tag in enumerate(marks.tags)} if marks.spans is None else set(marks.spans)
            for marks in (self.true, self.said)
        )
        true_links, said_links = (
            {
                (*spans[a][:2], f"{kind} → {' '.join(forms[spans[b][0] : spans[b][1]])}")
                for a, b, kind in marks.relations
            }
            for marks in (self.true, self.said)
            for spans in [marks.spans or []]
        )
        true, said, sides = true | true_links, said | said_links, []
        for own in sorted(true - said), sorted(said - true):
            cuts = np.searchsorted([start for start, _, _ in own], edges).tolist()
            shown = [f"{' '.join(forms[start:end])}/{kind}" for start, end, kind in own]
            sides.append([shown[cuts[row] : cuts[row + 1]] for row in rows])
        return list(zip(*sides, strict=True))

    def mistakes(self) -> list[Json]:
        errors, ids, texts = self.judgement.errors.tolist(), self.documents.ids, self.documents.texts
        rows = [row for row, count in enumerate(errors) if count]
        return [
            {"id": ids[row], "true": true, "predicted": said, "errors": errors[row], "text": texts[row]}
            for row, (true, said) in zip(rows, self.differences(rows), strict=True)
        ]


@dataclass
class Scorecard:
    """Adds up the verdicts on runs of documents."""

    judgements: list[Judgement] = field(default_factory=list)
    _baselines: list[Judgement] = field(default_factory=list)
    _confusions: Confusions = field(default_factory=Confusions)
    _mistakes: list[Json] = field(default_factory=list)
    _inexact: int = 0

    def add(self, verdicts: Verdicts) -> None:
        self.judgements.append(verdicts.judgement)
        self._baselines.append(verdicts.baseline)
        self._confusions.add(verdicts.passages, verdicts.true, verdicts.said)
        self._mistakes += verdicts.mistakes()
        self._inexact += len(verdicts.true.inexact)

    @property
    def mistakes(self) -> list[Json]:
        """The documents with the most errors first."""
        return sorted(self._mistakes, key=lambda row: -row["errors"])

    def summary(self, facts: Json, tagger: Tagger, is_fresh: bool, columns: Mapping[str, Sequence[Any]]) -> Json:
        """`is_fresh` documents should be new to the tagger. `columns` are sliced by."""
        whole, baseline, warnings = Judgement.joined(self.judgements), Judgement.joined(self._baselines), []
        summary = {"on": facts["on"], "task": whole.task.value, "documents": len(whole), **facts, **whole.summary()}
        summary |= {"baseline": {**dict.fromkeys(whole.metrics), **baseline.values(baseline.metrics)}}
        summary |= self._confusions.summary()
        is_seen = is_among(whole.fingerprints, tagger.seen) & is_fresh
        if overlap := int(is_seen.sum()):
            summary["seen_in_training"] = overlap
            if overlap < len(whole):
                summary["metrics_without_seen"] = whole.values(rows=np.flatnonzero(~is_seen))
            warnings.append(f"the tagger saw {overlap:,} of these {counted(len(whole), 'text')}, which flatters it")
        if strangers := {n: own["support"] for n, own in summary["classes"].items() if n not in tagger.classes}:
            summary["unseen_labels"] = strangers
            warnings.append(f"the tagger never learned {listed([*strangers])}")
        if self._inexact:
            warnings.append(f"spans that start or end inside a word count as missed: {self._inexact:,}")
        if columns:
            summary["slices"] = {name: _sliced(whole, cells) for name, cells in columns.items()}
        return {**summary, "warnings": warnings}


def _sliced(whole: Judgement, cells: Sequence[Any]) -> list[Json]:
    metric = headline(whole.task)[0]
    return judged_slices(
        cells, lambda rows: (whole.values(rows=rows), interval(metric, whole.statistic(metric, whole.groups(rows))))
    )
