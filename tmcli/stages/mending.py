"""Makes a damaged artifact again from its own inputs."""

from tmcli import feedback
from tmcli.errors import InputError
from tmcli.project.artifact import Artifact, DamagedArtifactError
from tmcli.project.refs import Ref
from tmcli.project.store import Writer
from tmcli.stages.pipeline import Pipeline


def mend(pipeline: Pipeline, error: DamagedArtifactError, tried: set[Ref]) -> None:
    """Mend the artifact, or else a damaged input that this needs; or raise the damage that cannot be mended.

    `tried` gathers the artifacts that have had their one chance.
    """
    project, ref = pipeline.project, error.ref
    named = Ref(ref.kind, ref.name)
    # Nothing is ingested again unasked, nor trained to predict; and damage to HEAD leaves no version to go by.
    if ref.kind == "corpus" or (ref.kind == "model" and not pipeline.builds) or ref.version is None or named in tried:
        raise error
    try:
        artifact = project.open(ref)
        with project.writing(ref.kind, ref.name) as writer:
            # There is none if another process has mended it meanwhile.
            if damaged := artifact.damaged_files():
                feedback.note(f"{error}; building it again from its inputs")
                if not _rebuilt(pipeline, writer, artifact, damaged):
                    raise error
        tried.add(named)
    except DamagedArtifactError as deeper:
        if deeper.ref == ref:
            raise error from None
        mend(pipeline, deeper, tried)
    except (InputError, PermissionError):
        raise error from None


def _rebuilt(pipeline: Pipeline, writer: Writer, artifact: Artifact, damaged: list[str]) -> bool:
    """Files that come out as they were go back in their place. Other libraries may give others: a new version."""
    project, build = pipeline.project, pipeline.repeater(artifact)
    with writer.draft(artifact.origin.key) as draft:
        files = draft.seal(artifact.origin, build(draft)).files
        if all(files.get(name) == artifact.manifest.files[name] for name in damaged):
            writer.restore(artifact, draft, damaged)
            return True
        is_head = artifact.version == project.head_version(artifact.kind, artifact.name)
        is_newest = artifact.version == project.versions(artifact.kind, artifact.name)[-1]
        is_pinned = not pipeline.builds or Ref(artifact.kind, artifact.name) in pipeline.pinned
        if is_pinned or not (is_head or is_newest):
            return False
        new = writer.commit(draft)
        if is_head:
            writer.publish(new)
        feedback.note(f"it came out differently, and is now {new.ref}")
        return True
