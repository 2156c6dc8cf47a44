"""What the sections of a report share."""

from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from functools import cached_property
from xml.etree.ElementTree import Element

from tmcli import feedback
from tmcli.errors import InputError, TmcliError
from tmcli.frozen import frozen
from tmcli.project.artifact import Artifact
from tmcli.project.refs import DEFAULT, Ref
from tmcli.project.store import Project
from tmcli.report.blocks import Section, notice
from tmcli.report.wording import written
from tmcli.stages.judging.looks import record_looks
from tmcli.stages.lineage import fixed_lineage
from tmcli.stages.options import EvaluateOptions
from tmcli.stages.pipeline import Pipeline
from tmcli.stages.reporting.request import Request
from tmcli.stages.staleness import staleness
from tmcli.stages.status import DAMAGED, Status, status
from tmcli.stages.stored.corpus import Corpus
from tmcli.stages.stored.model import MODEL
from tmcli.stages.stored.tokens import StoredTokens

_PREFERRED = ("test", "validation", "folds", "files")


@frozen
class Subject:
    request: Request
    # The project as it is.
    project: Project
    # On an overlay of it: what this builds is gone with the report.
    pipeline: Pipeline
    corpus_ref: Ref
    corpus_artifact: Artifact

    @cached_property
    def corpus(self) -> Corpus:
        return Corpus(self.corpus_artifact)

    @cached_property
    def status(self) -> Status:
        return status(self.project, verify=False)

    def artifacts(self, kind: str) -> list[Artifact]:
        """The whole ones that come from the corpus, or from an earlier version of it; `default` first."""
        entries = (entry for entry in self.status.entries if entry.ref.kind == kind and entry.state != DAMAGED)
        found = (self.project.open(entry.ref) for entry in entries)
        own = [one for one in found if one.origin.inputs["corpus"].name == self.corpus_ref.name]
        if self.corpus_ref.version is not None:
            own = [one for one in own if self.rests_on_corpus(one)]
        return sorted(own, key=lambda one: one.name != DEFAULT)

    def rests_on_corpus(self, artifact: Artifact) -> bool:
        return artifact.origin.inputs["corpus"].hash == self.corpus_artifact.hash

    def corpus_of(self, artifact: Artifact) -> Corpus:
        return Corpus(fixed_lineage(self.project, artifact)["corpus"].artifact)

    @cached_property
    def model(self) -> Artifact | None:
        """The one that is shown in depth."""
        if self.request.model:
            return self.project.open(Ref.parse("model", self.request.model))
        return next(iter(self.artifacts("model")), None)

    @cached_property
    def evaluation(self) -> Artifact | str:
        """The model's, made now if none is stored; or why there can be none."""
        assert self.model is not None
        if stored := self._evaluations_of(self.model):
            return min(stored, key=lambda own: _PREFERRED.index(own.summary["on"]))
        try:
            options = EvaluateOptions(self.part_for([self.model]) or "test")
            found = self.pipeline.run("evaluation", "report", options, [self.model.ref], force=True).artifact
        except InputError as error:
            return str(error)
        if part := found.summary.get("test_part"):
            record_looks(self.project, part, [self.model.file_hash(MODEL)])
        return found

    def part_for(self, models: list[Artifact]) -> str | None:
        """Test is spared while there is a validation part, and a model that the user has not scored on test."""
        sizes = fixed_lineage(self.project, models[0])["split"].artifact.summary["parts"]
        is_spent = all(any(own.summary["on"] == "test" for own in self._evaluations_of(model)) for model in models)
        return next((part for part in _PREFERRED[:2][:: 1 if is_spent else -1] if sizes.get(part)), None)

    def _evaluations_of(self, model: Artifact) -> list[Artifact]:
        return [own for own in self.artifacts("evaluation") if own.origin.inputs["model"].hash == model.hash]

    @cached_property
    def given(self) -> list[Ref]:
        """The inputs of what is computed afresh: the model's own where they are up to date."""
        model = self.model
        if model and self.rests_on_corpus(model) and not staleness(self.project, model):
            return [model.ref]
        return [self.corpus_ref]

    @cached_property
    def tokens(self) -> StoredTokens:
        return StoredTokens(self.pipeline.inputs(["tokens"], self.given)["tokens"].artifact)

    def stale(self, *artifacts: Artifact) -> list[Element]:
        """A notice for each reason that any of them is stale for."""
        by_reason: dict[str | None, list[str]] = {}
        for artifact in artifacts:
            by_reason.setdefault(staleness(self.project, artifact), []).append(str(artifact.ref))
        return [notice(f"stale, and not rebuilt: {written(refs)} ({why})") for why, refs in by_reason.items() if why]

    @contextmanager
    def attempt(self, section: Section, what: str) -> Iterator[None]:
        """A failure in the block is written on the page, and costs only the rest of the block."""
        try:
            yield
        except Exception as error:
            is_expected = isinstance(error, TmcliError | OSError | MemoryError)
            if self.request.debug and not is_expected:
                raise
            cause = str(error) if is_expected else f"a bug in tmcli ({type(error).__name__}: {error})"
            section.failures.append(f"Could not show {what}: {cause or 'there is not enough memory'}.")
            section.add(notice(section.failures[-1], "bad"))


class _Keeper(feedback.Listener):
    def __init__(self, outer: feedback.Listener) -> None:
        self.notes, self._outer = list[str](), outer

    def note(self, message: str) -> None:
        if message.startswith("compiling"):  # It explains a wait.
            self._outer.note(message)
        elif not message.startswith(("building", "rebuilding")):
            self.notes.append(message)

    def progress(self, task: str, total: float | None) -> AbstractContextManager[feedback.Advance]:  # type: ignore[override]
        return self._outer.progress(task, total)


@contextmanager
def kept_notes() -> Iterator[list[str]]:
    """Notes go to this list, and not to the user, who did not call the stages that make them."""
    outer = feedback.listener
    feedback.listener = keeper = _Keeper(outer)
    try:
        yield keeper.notes
    finally:
        feedback.listener = outer
