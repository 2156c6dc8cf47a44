"""An evaluation: each scored document's truth and prediction. Its metrics are in the artifact's summary."""

from dataclasses import replace
from functools import cached_property

import numpy as np

from tmcli.arrays import Array, Longs
from tmcli.evaluation.scored import DOCUMENT_ARRAYS, Scored
from tmcli.project.array_files import read_arrays, write_arrays
from tmcli.project.artifact import Artifact
from tmcli.project.draft import Draft
from tmcli.project.manifest import Json
from tmcli.project.refs import Ref
from tmcli.project.store import Project
from tmcli.stages.stored.corpus import Corpus
from tmcli.truth import Task, Truth

SCORED, MISTAKES = "scored.npz", "mistakes.json"
# All that a tagger's evaluation holds beside its summary: the documents with an error, the worst first.
TAGGING_MISTAKES = "tagging_mistakes.json"
_TRUTH_ARRAYS = ("offsets", "ids", "targets")


def write_evaluation(out: Draft, scored: Scored, rows: Longs, mistakes: dict[int, tuple[str, str]] | None) -> None:
    """Documents from outside the corpus have no `rows`; of those with an error, the id and text are kept."""
    arrays = {name: getattr(scored, name) for name in (*DOCUMENT_ARRAYS, "ranked", "probabilities")}
    for prefix, truth in ("true", scored.truth), ("predicted", scored.said):
        names = ("targets",) if scored.task is Task.REGRESSION else ("offsets", "ids")
        arrays |= {f"{prefix}_{name}": getattr(truth, name) for name in names}
    write_arrays(out, SCORED, {"rows": rows, **arrays})
    if mistakes is not None:
        out.write_json(MISTAKES, [[place, *document] for place, document in mistakes.items()])


class Evaluation:
    """`tmcli.evaluation.curves` makes PR, ROC and calibration curves and the confusion matrix from `scored`."""

    def __init__(self, artifact: Artifact) -> None:
        self.artifact, self.summary = artifact, artifact.summary

    @cached_property
    def _arrays(self) -> dict[str, Array]:
        return read_arrays(self.artifact, SCORED)

    @property
    def rows(self) -> Longs:
        """Each scored document's number in the corpus; empty where a file was scored."""
        return self._arrays["rows"]

    @cached_property
    def scored(self) -> Scored:
        arrays, size = self._arrays, self.summary["documents"]
        task, classes = Task(self.summary["task"]), list(self.summary.get("classes", ()))
        blank = Truth(
            task, classes, np.zeros(size + 1, np.int64), np.empty(0, np.int32), np.zeros(size), np.ones(size, bool)
        )
        truth, said = (
            replace(blank, **{name: arrays[key] for name in _TRUTH_ARRAYS if (key := f"{prefix}_{name}") in arrays})  # type: ignore[arg-type]
            for prefix in ("true", "predicted")
        )
        return Scored(truth, said, **{name: arrays[name] for name in (*DOCUMENT_ARRAYS, "ranked", "probabilities")})

    def documents(self, places: Array, corpus: Corpus) -> list[tuple[str, str]]:
        """The id and text of some of the scored documents. Of a file's, only those with an error are known."""
        if MISTAKES in self.artifact.manifest.files:
            kept = {place: (id_, text) for place, id_, text in self.artifact.read_json(MISTAKES)}
            return [kept.get(place, ("", "")) for place in places.tolist()]
        return corpus.ids_and_texts(self.rows[places])


def learning_curve_of(project: Project, model: Artifact) -> Json | None:
    """The `curve` of the newest evaluation of this very model that was made with `--curve`."""
    for name in project.names("evaluation"):
        for version in reversed(project.versions("evaluation", name)):
            found = project.find(Ref("evaluation", name, version), lease=False)
            if found and found.origin.inputs["model"].hash == model.hash and "curve" in found.summary:
                return dict(found.summary["curve"])
    return None
