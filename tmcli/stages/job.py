"""What a stage is handed, and the one path by which its work becomes a version."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import field
from typing import TYPE_CHECKING, Any, TypeVar

from tmcli import feedback
from tmcli.frozen import frozen
from tmcli.parallel import Workers
from tmcli.project.artifact import Artifact, DamagedArtifactError
from tmcli.project.draft import Draft
from tmcli.project.manifest import Json, Origin
from tmcli.project.refs import Ref
from tmcli.project.store import Project, Writer

if TYPE_CHECKING:
    from tmcli.stages.pipeline import Pipeline

R = TypeVar("R")


@frozen
class Job:
    # By kind: the stage's inputs and all that they rest on.
    inputs: dict[str, Artifact]
    out: Draft
    workers: Workers
    # The version being replaced, whose unchanged shards may be reused.
    previous: Artifact | None = None
    # The text of each file that the options name.
    files: dict[str, str] = field(default_factory=dict)
    # For an input that only some options call for.
    pipeline: "Pipeline | None" = None

    def each_shard(self, work: Callable[[int], R], shards: Sequence[int], task: str | None) -> Iterator[R]:
        """Results in order, from any core or machine, or from an interrupted run. A stage may call it once.

        `work` writes its shard's files to `out`, and returns plain data, in which a tuple may come back as a list.
        """
        for files, result in self.workers.spread(lambda n: self.out.step(str(n), lambda: work(n)), shards, task):
            self.out.include(files)
            yield result

    def __getstate__(self) -> dict[str, Any]:
        """A worker on a cluster builds no input."""
        return {**vars(self), "pipeline": None}


@frozen
class Outcome:
    artifact: Artifact
    built: bool
    summary: Json


def whole_version(project: Project, ref: Ref) -> Artifact | None:
    """The version, unless it is missing or plainly damaged."""
    with suppress(DamagedArtifactError):
        artifact = project.find(ref)
        if artifact and not artifact.damage():
            return artifact
    return None


def is_promoted(project: Project, ref: Ref) -> bool:
    with suppress(DamagedArtifactError):
        return bool((artifact := project.find(ref)) and artifact.origin.promoted_from)
    return False


def note_damage(project: Project, ref: Ref) -> None:
    """Say why an artifact is about to be replaced, if it is for plain damage."""
    try:
        if artifact := project.find(ref):
            artifact.check_sizes()
    except DamagedArtifactError as error:
        feedback.note(f"{error}; building it again")


def finished_version(project: Project, kind: str, name: str, origin: Origin) -> Artifact | None:
    """The current version if it has this origin, or else a newer one that a crash or a missed gate left unpublished."""
    refs = [Ref(kind, name), *(Ref(kind, name, newest) for newest in project.versions(kind, name)[-1:])]
    found = (whole_version(project, ref) for ref in refs)
    return next((artifact for artifact in found if artifact and artifact.origin.key == origin.key), None)


def commit(
    writer: Writer,
    origin: Origin,
    build: Callable[[Draft], Json],
    unless_equal: Artifact | None,
    key: str | None = None,
) -> Outcome:
    """Build a version and commit it, unless it turns out to hold just what `unless_equal` holds.

    `key` names the work for resuming where the origin does not settle it; an empty one never resumes.
    """
    with writer.draft(origin.key if key is None else key) as draft:
        summary = build(draft)
        manifest = draft.seal(origin, summary)
        if unless_equal and unless_equal.hash == manifest.hash and not unless_equal.damage(thorough=True):
            return Outcome(unless_equal, False, summary)
        return Outcome(writer.commit(draft), True, summary)


def show_warnings(summary: Json) -> None:
    for warning in summary.get("warnings", ()):
        feedback.note(warning)
