"""Copies a model version under a name of its own, where no stage ever rebuilds it."""

from dataclasses import replace

from tmcli import feedback
from tmcli.errors import InputError
from tmcli.project.artifact import Artifact
from tmcli.project.draft import Draft
from tmcli.project.manifest import Json
from tmcli.project.refs import Ref
from tmcli.project.store import Project
from tmcli.stages.job import Outcome, commit, whole_version
from tmcli.stages.lineage import fixed_lineage
from tmcli.stages.viewing import as_shown, open_as_is


def promote(project: Project, ref: Ref, name: str) -> Outcome:
    model = open_as_is(project, ref)
    _note_missed_gate(project, model)
    lineage = fixed_lineage(project, model)
    inputs = {kind: lineage[kind].artifact.as_input(pinned=True) for kind in model.origin.inputs}
    origin = replace(model.origin, inputs=inputs, promoted_from=model.ref.short)

    def build(draft: Draft) -> Json:
        # Not links: what damages the original must not damage the copy.
        for file in model.manifest.files:
            with draft.create(file) as copy:
                copy.write(model.read(file))
        return model.summary

    with project.writing("model", name) as writer:
        previous = whole_version(project, Ref("model", name))
        if previous and not previous.origin.promoted_from:
            raise InputError(f"model {name} is one that `tmcli train` makes; promote to another with --name")
        outcome = commit(writer, origin, build, previous if previous and previous.origin.inputs == inputs else None)
        writer.publish(outcome.artifact)
    return replace(outcome, summary={"promoted_from": outcome.artifact.origin.promoted_from, **model.summary})


def _note_missed_gate(project: Project, model: Artifact) -> None:
    ref = Ref("evaluation", model.name)
    newest = whole_version(project, as_shown(project, ref))
    is_its_own = newest and newest.origin.inputs["model"].version == model.version
    if newest and is_its_own and newest.version != project.head_version(ref.kind, ref.name):
        feedback.note(f"{model.ref} missed the gate of its last evaluation, and is promoted all the same")
