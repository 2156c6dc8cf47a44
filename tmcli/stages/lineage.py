"""One artifact of each kind, all resting on each other."""

from tmcli.errors import InputError
from tmcli.frozen import frozen
from tmcli.project.artifact import Artifact, DamagedArtifactError
from tmcli.project.refs import Ref
from tmcli.project.store import Project
from tmcli.stages.job import whole_version


@frozen
class Link:
    artifact: Artifact
    pinned: bool

    @property
    def label(self) -> str:
        return self.artifact.ref.short if self.pinned else self.artifact.name

    def is_input_of(self, other: Artifact) -> bool:
        """Whether `other` rests on this artifact, or will once it has been brought up to date."""
        recorded = other.origin.inputs[self.artifact.kind]
        if self.pinned or recorded.pinned:
            return recorded.hash == self.artifact.hash
        return recorded.name == self.artifact.name


Lineage = dict[str, Link]


def is_fixed(artifact: Artifact) -> bool:
    """Whether it is never rebuilt: nothing is ingested again unasked, and a promoted model stays as it was."""
    return artifact.kind == "corpus" or artifact.origin.promoted_from is not None


def fixed_lineage(project: Project, artifact: Artifact, pinned: bool = True) -> Lineage:
    """An artifact with the very content that it was built from."""
    lineage = {}
    for kind, recorded in artifact.origin.inputs.items():
        # The current version may be the same content, made again to mend a damaged copy.
        found = whole_version(project, Ref(kind, recorded.name))
        if found is None or found.hash != recorded.hash:
            found = project.find(recorded.exact(kind))
        if found is None or found.hash != recorded.hash:
            raise DamagedArtifactError(artifact.ref, f"it rests on {recorded.exact(kind)}, which is gone")
        lineage[kind] = Link(found, True)
    artifact.check_sizes()
    return {**lineage, artifact.kind: Link(artifact, pinned)}


def joined(first: Lineage, second: Lineage) -> Lineage:
    for kind, link in first.items():
        if kind in second and link.artifact.hash != second[kind].artifact.hash:
            raise InputError(
                f"the inputs do not fit together: {_origin_of(first, kind)}, but {_origin_of(second, kind)};"
                " name inputs of one lineage (`tmcli status` shows them)"
            )
    return {**second, **first}


def _origin_of(lineage: Lineage, kind: str) -> str:
    last = max(lineage.values(), key=lambda link: len(link.artifact.origin.inputs)).artifact
    source = lineage[kind].artifact
    return f"{source.ref} was asked for" if last is source else f"{last.ref} comes from {source.ref}"
