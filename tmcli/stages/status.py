"""What a project holds, what state each artifact is in, and what to run next."""

from collections.abc import Iterator
from dataclasses import field

from tmcli.frozen import frozen
from tmcli.project.artifact import Artifact, DamagedArtifactError
from tmcli.project.manifest import Json
from tmcli.project.refs import DEFAULT, Ref
from tmcli.project.store import Project
from tmcli.stages.catalog import GATED, STAGES
from tmcli.stages.lineage import fixed_lineage
from tmcli.stages.repeating import command_for, repair_hint
from tmcli.stages.staleness import changed_sources, staleness
from tmcli.stages.viewing import as_shown

CURRENT, PROMOTED, STALE, DAMAGED, GATE_MISSED = "current", "promoted", "stale", "damaged", "gate missed"


@frozen
class Entry:
    ref: Ref
    state: str
    reason: str | None = None
    # The command that brings it up to date.
    command: str | None = None
    # By kind, as the flags that would name them.
    inputs: dict[str, Ref] = field(default_factory=dict)
    summary: Json = field(default_factory=dict)


@frozen
class Status:
    entries: list[Entry]
    # What is wrong with any version that was checked, and what mends it.
    damage: list[str]
    next: list[str]
    # Each artifact that is being built or was interrupted, with the bytes written so far.
    unfinished: list[tuple[Ref, int]]


def status(project: Project, verify: bool) -> Status:
    """With `verify`, every file of every version is checked against its hash."""
    entries, damage, unfinished = [], [], []
    for kind in STAGES:
        for name in project.names(kind):
            if size := project.unfinished_bytes(kind, name):
                unfinished.append((Ref(kind, name), size))
            shown = None
            try:
                ref = as_shown(project, Ref(kind, name))
                if artifact := project.find(ref):
                    shown = artifact.version
                    _check(project, artifact, verify)
                    entries.append(_entry(project, artifact))
            except DamagedArtifactError as error:
                shown = error.ref.version
                damage.append(f"{error}; {repair_hint(project, error.ref)}")
                entries.append(Entry(Ref(kind, name, shown), DAMAGED, damage[-1]))
            if verify:
                damage += _old_damage(project, kind, name, shown)
    return Status(entries, damage, [] if damage else _next_commands(entries), unfinished)


def _check(project: Project, artifact: Artifact, verify: bool) -> None:
    project.head_version(artifact.kind, artifact.name)
    artifact.check_sizes()
    if verify:
        for name in artifact.manifest.files:
            artifact.read(name)
        fixed_lineage(project, artifact)


def _old_damage(project: Project, kind: str, name: str, shown: int | None) -> Iterator[str]:
    for version in project.versions(kind, name):
        try:
            # Each lease is an open file, so it is given back before the next is taken.
            with Project(project.root) as briefly:
                artifact = briefly.find(Ref(kind, name, version)) if version != shown else None
                problem = artifact.damage(thorough=True) if artifact else None
        except DamagedArtifactError as error:
            problem = str(error)
        if problem:
            yield f"{problem}; it is an old version, which `tmcli clean {kind} {name}@{version}` removes"


def _entry(project: Project, artifact: Artifact) -> Entry:
    recorded = artifact.origin.inputs
    inputs = {kind: recorded[kind].followed(kind) for kind in STAGES[artifact.kind].inputs_among(recorded)}
    state, reason = CURRENT, staleness(project, artifact)
    if artifact.kind == "corpus" and (changed := changed_sources(project, artifact)):
        reason = f"{', '.join(changed)} changed since it was ingested"
    if reason:
        state = STALE
    elif artifact.origin.promoted_from:
        state, reason = PROMOTED, f"from {artifact.origin.promoted_from}"
    elif artifact.kind in GATED and project.head_version(artifact.kind, artifact.name) is None:
        state = GATE_MISSED
    elif artifact.kind in GATED and (passed := project.find(Ref(artifact.kind, artifact.name))):
        state = GATE_MISSED if passed.version != artifact.version else CURRENT
    command = command_for(project, artifact) if state == STALE else None
    return Entry(artifact.ref, state, reason, command, inputs, artifact.summary)


def _next_commands(entries: list[Entry]) -> list[str]:
    stale = [entry for entry in entries if entry.command]
    # A stage rebuilds its own stale inputs, except the corpus.
    covered = {ref for entry in stale for ref in entry.inputs.values() if ref.kind != "corpus"}
    if commands := [e.command for e in stale if e.command and Ref(e.ref.kind, e.ref.name) not in covered]:
        return commands
    kinds = {entry.ref.kind for entry in entries}
    corpus = next((entry for entry in entries if entry.ref.kind == "corpus"), None)
    if corpus is None:
        return ["tmcli ingest FILE"]
    scored = {entry.inputs["model"].name for entry in entries if entry.ref.kind == "evaluation"}
    models = [entry.ref.name for entry in entries if entry.ref.kind == "model" and entry.state != PROMOTED]
    if unscored := [name for name in models if name not in scored]:
        return ["tmcli evaluate" + _flag("model", name) for name in unscored]
    if "model" in kinds:
        names = [entry.ref.name for entry in entries if entry.ref.kind == "model"]
        return ["tmcli predict FILE" + _flag("model", DEFAULT if DEFAULT in names else names[0])]
    has_default = any(entry.ref.kind == "corpus" and entry.ref.name == DEFAULT for entry in entries)
    flag = "" if has_default else _flag("corpus", corpus.ref.name)
    if corpus.summary["task"] == "unlabelled":
        return [f"tmcli search QUERY{flag}" if "clusters" in kinds else f"tmcli cluster{flag}"]
    return [f"tmcli train{flag}"]


def _flag(kind: str, name: str) -> str:
    return "" if name == DEFAULT else f" --{kind} {name}"
