"""Makes a corpus from files, unless the current one came from the very same content."""

import json
import os
from collections.abc import Callable, Mapping, Sequence
from dataclasses import asdict

from tmcli import feedback
from tmcli.errors import InputError
from tmcli.parallel import Workers
from tmcli.phrasing import counted
from tmcli.project.artifact import Artifact
from tmcli.project.draft import Draft
from tmcli.project.manifest import Json, Origin
from tmcli.project.refs import Ref
from tmcli.project.store import Project
from tmcli.stages import sources
from tmcli.stages.catalog import STAGES
from tmcli.stages.job import Outcome, commit, finished_version, show_warnings, whole_version
from tmcli.stages.options import IngestOptions


def ingest(
    project: Project,
    name: str,
    paths: Mapping[str | None, Sequence[str]],
    options: IngestOptions,
    workers: Workers,
    *,
    force: bool = False,
    check: Callable[[Json], None] | None = None,
) -> Outcome:
    """`paths` are by the part that their documents belong to, or None. `check` may refuse the corpus's summary."""
    paths = {part: group for part, group in paths.items() if group}
    check = check or (lambda _: None)
    arguments = [path for group in paths.values() for path in group]
    _refuse_repeats(arguments)
    hashes = {sources.portable(path, project.root): sources.hash_source(path) for path in arguments}
    flags = asdict(options)
    recorded = {**flags.pop("reading"), **flags, "paths": {part or "": len(group) for part, group in paths.items()}}
    known = {path: digest or sources.PIPED for path, digest in hashes.items()}
    origin = Origin(STAGES["corpus"].revision, json.loads(json.dumps(recorded)), {}, known)

    with project.writing("corpus", name) as writer:
        ref = Ref("corpus", name)
        previous = project.find(ref) if options.append else whole_version(project, ref)
        is_piped = None in hashes.values()
        if not (force or is_piped) and (finished := finished_version(project, "corpus", name, origin)):
            outcome = Outcome(finished, False, finished.summary)
            check(outcome.summary)
            if options.append:
                read = finished.summary["added"] + finished.summary["skipped"]
                outcome = Outcome(finished, False, {**finished.summary, "added": 0, "skipped": read})
        else:

            def build(draft: Draft) -> Json:
                from tmcli.stages.intake.building import build_corpus

                summary = build_corpus(paths, options, previous, workers, draft)
                check(summary)
                return summary

            # A pipe may bring other documents next time, and an append depends on what it is added to.
            key = "" if is_piped else origin.key + (previous.hash if previous and options.append else "")
            # With other sources, an equal corpus still becomes a version, so that the next run can skip at once.
            outcome = commit(writer, origin, build, previous if options.append or is_piped else None, key)
        writer.publish(outcome.artifact)
    show_warnings(outcome.summary)
    if previous and outcome.built and not options.append:
        _note_other_columns(previous, outcome.artifact)
        if previous.origin.options.get("append") and not previous.origin.sources.keys() <= known.keys():
            feedback.note(f"{previous.ref} had appended documents; this version has only those of the files given")
    if rejected := outcome.summary["rejected"]:
        feedback.note(
            f"set {counted(rejected, 'malformed record')} aside in {outcome.artifact.folder / 'rejected.jsonl'}"
        )
    return outcome


def _note_other_columns(old: Artifact, new: Artifact) -> None:
    """A job that forgets a flag would otherwise learn from other columns, and nobody would know."""
    for role in ("text", "label", "target"):
        flagged, before, now = old.origin.options.get(role), *(own.summary["columns"].get(role) for own in (old, new))
        if flagged and not new.origin.options.get(role) and before != now:
            feedback.note(f"{old.ref} was read with --{role}, and this version without: it has another {role} or none")


def _refuse_repeats(arguments: list[str]) -> None:
    real = [os.path.realpath(path) for path in arguments]
    for index, path in enumerate(real):
        if path in real[:index]:
            raise InputError(f"{arguments[index]} is named twice; a document can be in only one part of a corpus")
