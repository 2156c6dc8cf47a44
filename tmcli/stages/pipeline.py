"""Runs a stage: finds its inputs, builds the missing and stale ones, and skips work that is already done."""

import json
from collections.abc import Callable, Iterable, Mapping
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

from tmcli import feedback, lazy
from tmcli.errors import InputError
from tmcli.parallel import Workers
from tmcli.project.artifact import Artifact
from tmcli.project.draft import Draft
from tmcli.project.hashing import hash_bytes
from tmcli.project.manifest import Json, Origin
from tmcli.project.refs import DEFAULT, Ref, checked_name
from tmcli.project.store import Project
from tmcli.stages import sources
from tmcli.stages.catalog import STAGES, Stage, ancestors
from tmcli.stages.job import (
    Job,
    Outcome,
    commit,
    finished_version,
    is_promoted,
    note_damage,
    show_warnings,
    whole_version,
)
from tmcli.stages.lineage import Lineage, Link, fixed_lineage, is_fixed, joined


class Pipeline:
    def __init__(self, project: Project, workers: Workers) -> None:
        self.project = project
        self.workers = workers
        self._refreshed: dict[Ref, Lineage] = {}
        self._corpus_checks: list[Callable[[Json], None]] = []
        # Whether it has been asked for inputs, as it never is by a command that uses artifacts as they are.
        self.builds = False
        # The artifacts of which one very version is wanted.
        self.pinned: set[Ref] = set()

    def run(
        self,
        kind: str,
        name: str | None,
        options: Any,
        given: Iterable[Ref] = (),
        *,
        force: bool = False,
        accept: Callable[[Json], bool] = lambda _: True,
    ) -> Outcome:
        """Run a stage that the user called. With no `name`, the result is named after its input.

        A result that `accept` refuses is kept, but does not become the current version.
        """
        stage = STAGES[kind]
        if name is not None:
            checked_name(name)  # Before any input is built.
        options = stage.map_files(options, lambda path: sources.portable(path, self.project.root))
        files = self._read_files(stage, options, None)
        if stage.check_corpus:
            self._corpus_checks.append(stage.check_corpus)
        lineage = self.inputs(stage.inputs, given)
        name = lineage[stage.inputs[0]].artifact.name if name is None else name
        with self.project.writing(kind, name) as writer:
            previous = whole_version(self.project, Ref(kind, name))
            if is_promoted(self.project, Ref(kind, name)):
                raise InputError(f"{kind} {name} is a promoted model, which only `tmcli promote` replaces")
            origin = self._origin(stage, options, lineage, files)
            if not force and (finished := finished_version(self.project, kind, name, origin)):
                outcome = Outcome(finished, False, finished.summary)
            else:
                build = self._builder(stage, options, lineage, files, None if force else previous)
                if not previous:
                    note_damage(self.project, Ref(kind, name))
                outcome = commit(writer, origin, build, None)
            if accept(outcome.summary):
                writer.publish(outcome.artifact)
        show_warnings(outcome.summary)
        return outcome

    def require(self, check: Callable[[Json], None]) -> None:
        """Have the corpus's summary checked before anything is built on it."""
        self._corpus_checks.append(check)

    def inputs(self, kinds: Iterable[str], given: Iterable[Ref]) -> Lineage:
        """Up-to-date artifacts of these kinds that agree with the given ones, and all that they rest on."""
        self.builds = True
        given = sorted(given, key=lambda ref: list(STAGES).index(ref.kind), reverse=True)
        for ref in given:
            if ref.name != DEFAULT or ref.version is not None:
                self.project.open(ref)  # A mistyped name is refused before anything is built.
        lineage: Lineage = {}
        missing = [ref for ref in given if ref.kind != "corpus" and not self.project.find(ref)]
        for ref in given:
            if ref not in missing:
                lineage = joined(lineage, self.current(ref))
        for kind in (*(ref.kind for ref in missing), *kinds):
            if kind not in lineage:
                lineage = joined(lineage, self._following(kind, lineage))
        return lineage

    def current(self, ref: Ref) -> Lineage:
        """An existing artifact and all that it rests on; it is rebuilt first if it is stale."""
        self.builds = True
        if ref not in self._refreshed:
            artifact = self.project.open(ref)
            if ref.version is not None or is_fixed(artifact):
                self.pinned |= {Ref(kind, given.name) for kind, given in artifact.origin.inputs.items()}
                self.pinned.add(Ref(ref.kind, ref.name))
                lineage = fixed_lineage(self.project, artifact, pinned=ref.version is not None)
            else:
                lineage = self._refresh(artifact)
            self._refreshed[ref] = lineage
        return self._refreshed[ref]

    def repeater(self, artifact: Artifact) -> Callable[[Draft], Json]:
        """Builds an artifact once more, from the very inputs and options that it records."""
        stage = STAGES[artifact.kind]
        options = stage.options_from(artifact.origin.options)
        # Its own files are left out of the lineage's checks, since they may be the reason.
        lineage = fixed_lineage(self.project, replace(artifact, manifest=replace(artifact.manifest, files={})))
        return self._builder(stage, options, lineage, self._read_files(stage, options, artifact), None)

    def _refresh(self, artifact: Artifact) -> Lineage:
        stage = STAGES[artifact.kind]
        recorded = artifact.origin.inputs
        lineage = self.inputs(stage.inputs, [recorded[kind].followed(kind) for kind in stage.inputs_among(recorded)])
        options = stage.options_from(artifact.origin.options)
        files = self._read_files(stage, options, artifact)
        if self._origin(stage, options, lineage, files).key != artifact.origin.key:
            return self._build_input(stage, artifact.name, options, lineage, files, artifact)
        artifact.check_sizes()
        return {**lineage, artifact.kind: Link(artifact, False)}

    def _following(self, kind: str, known: Lineage) -> Lineage:
        """The artifact to use for an input that was left out: `default`, or else one named after the given input."""
        if kind == "corpus":
            return self.current(Ref(kind))
        relevant = {other: link for other, link in known.items() if other in ancestors(kind)}
        pinned = any(link.pinned for link in relevant.values())
        special = [link for link in relevant.values() if link.artifact.name != DEFAULT or link.pinned]
        own_name = special[-1].label.replace("@", ".") if special else DEFAULT
        for name in dict.fromkeys([DEFAULT, own_name]):
            versions = self.project.versions(kind, name)[::-1] if pinned else [None]
            for ref in (Ref(kind, name, version) for version in versions):
                found = self.project.find(ref)
                if found and all(link.is_input_of(found) for link in relevant.values()):
                    return self.current(ref)
        if other := self.project.find(Ref(kind, own_name)):
            wanted = ", ".join(f"{other_kind} {link.label}" for other_kind, link in relevant.items())
            raise InputError(f"{other.ref} does not come from {wanted}; name one that does with --{kind}")
        stage, lineage = STAGES[kind], dict(relevant)
        if stage.check_for_defaults:
            self.require(stage.check_for_defaults)
        for needed in stage.inputs:
            if needed not in lineage:
                lineage = joined(lineage, self._following(needed, lineage))
        built = self._build_input(stage, own_name, stage.options(), lineage, {}, None)
        return self.current(built[kind].artifact.ref) if pinned else built

    def _build_input(
        self, stage: Stage, name: str, options: Any, lineage: Lineage, files: dict[str, bytes], stale: Artifact | None
    ) -> Lineage:
        ref = Ref(stage.kind, name)
        origin = self._origin(stage, options, lineage, files)
        with self.project.writing(stage.kind, name) as writer:
            # Another process may have built it, perhaps with other options, while this one waited for the lock.
            if self.project.head_version(stage.kind, name) == (stale and stale.version):
                artifact = finished_version(self.project, stage.kind, name, origin)
                if artifact is None:
                    build = self._builder(stage, options, lineage, files, stale)
                    feedback.note(f"rebuilding {ref}, which is stale" if stale else f"building {ref}")
                    artifact = commit(writer, origin, build, None).artifact
                    show_warnings(artifact.summary)
                writer.publish(artifact)
                self._refreshed[ref] = {**lineage, stage.kind: Link(artifact, False)}
                return self._refreshed[ref]
        return self._refresh(self.project.open(ref))

    def _builder(
        self, stage: Stage, options: Any, lineage: Lineage, files: dict[str, bytes], previous: Artifact | None
    ) -> Callable[[Draft], Json]:
        for check in self._corpus_checks:
            check(lineage["corpus"].artifact.summary)

        def build(draft: Draft) -> Json:
            for number, content in enumerate(files.values()):
                draft.write(f"sources/{number}", content)
            texts = {path: sources.text_of(path, content) for path, content in files.items()}
            inputs = {kind: lineage[kind].artifact for kind in ancestors(stage.kind, lineage)}
            job = Job(inputs, draft, replace(self.workers, shared_folder=draft.scratch), previous, texts, self)
            summary: Json = lazy.load(f"tmcli.stages.{stage.command}:build")(job, options)
            return summary

        return build

    @staticmethod
    def _origin(stage: Stage, options: Any, lineage: Lineage, files: Mapping[str, bytes]) -> Origin:
        kinds = ancestors(stage.kind, lineage)
        inputs = {kind: lineage[kind].artifact.as_input(lineage[kind].pinned) for kind in kinds}
        hashes = {path: hash_bytes(content) for path, content in files.items()}
        return Origin(stage.revision, json.loads(json.dumps(asdict(options))), inputs, hashes)

    def _read_files(self, stage: Stage, options: Any, recorded: Artifact | None) -> dict[str, bytes]:
        """The files that the options name. One that is gone since it was recorded is taken from the artifact's copy."""
        contents: dict[str, bytes] = {}

        def read(path: str) -> str:
            located = sources.located(path, self.project.root)
            try:
                contents[path] = Path(located).read_bytes()
            except OSError as error:
                if recorded is None:
                    raise InputError(f"{located}: {error.strerror}") from None
                contents[path] = bytes(recorded.read(f"sources/{list(recorded.origin.sources).index(path)}"))
            return path

        stage.map_files(options, read)
        return contents
