"""Gathers the sections of a report into a page. No artifact of the project is added or changed."""

from datetime import UTC, datetime
from pathlib import Path, PurePath
from tempfile import TemporaryDirectory
from xml.etree.ElementTree import Element

import tmcli
from tmcli import feedback, lazy
from tmcli.frozen import frozen
from tmcli.parallel import Workers
from tmcli.phrasing import counted
from tmcli.project.artifact import Artifact
from tmcli.project.overlay import Overlay
from tmcli.project.refs import DEFAULT, Ref
from tmcli.project.store import Project
from tmcli.report.blocks import Section
from tmcli.report.page import page
from tmcli.stages.pipeline import Pipeline
from tmcli.stages.reporting.request import SECTIONS, Request
from tmcli.stages.reporting.subject import Subject, kept_notes
from tmcli.stages.status import STALE
from tmcli.stages.tagging.mining import seed_pairs


@frozen
class Report:
    page: Element
    # Those that have anything to show.
    sections: list[str]
    failures: list[str]


def report(pipeline: Pipeline, request: Request) -> Report:
    project, sections = pipeline.project, []
    corpus = project.open(ref := _corpus_ref(project, request))
    if request.pairs:
        seed_pairs(request.pairs, None)  # A malformed pair is refused before the long work.
    with (
        TemporaryDirectory(prefix="tmcli-", ignore_cleanup_errors=True) as scratch,
        Overlay(project, Path(scratch)) as overlay,
        feedback.progress("Reporting", len(request.sections)) as advance,
        kept_notes(),
    ):
        # A cluster's workers cannot reach the scratch folder.
        subject = Subject(request, project, Pipeline(overlay, Workers(pipeline.workers.jobs)), ref, corpus)
        for done, key in enumerate(request.sections, 1):
            section = Section(key, SECTIONS[key])
            with subject.attempt(section, f"the section {section.title}"):
                lazy.load(f"tmcli.stages.reporting.{key}:fill")(subject, section)
            sections += [section] if section.body else []
            advance(done)
    if stale := [entry for entry in subject.status.entries if entry.state == STALE]:
        feedback.note(f"stale, and shown without rebuilding: {counted(len(stale), 'artifact')}; see `tmcli status`")
    title = request.title or f"Report on {_called(project, corpus)}"
    subtitle = f"Project {project.root.resolve().name} · {corpus.ref} · {datetime.now(UTC):%Y-%m-%d %H:%M} UTC"
    whole = page(
        title, subtitle, sections, f"Made by tmcli {tmcli.__version__}. This page quotes documents of the corpus."
    )
    return Report(whole, [own.key for own in sections], [failure for own in sections for failure in own.failures])


def _corpus_ref(project: Project, request: Request) -> Ref:
    model = project.open(Ref.parse("model", request.model)) if request.model else None
    if request.corpus:
        return Ref.parse("corpus", request.corpus)
    if model:
        return model.origin.inputs["corpus"].followed("corpus")
    names = project.names("corpus")
    return Ref("corpus", names[0] if names and DEFAULT not in names else DEFAULT)


def _called(project: Project, corpus: Artifact) -> str:
    """The corpus's own name, or its one file's, or else the folder of its files."""
    paths = [PurePath(path) for path in corpus.origin.sources if path != "-"]
    if corpus.name != DEFAULT or not paths:
        return corpus.name if corpus.name != DEFAULT else project.root.resolve().name
    is_telling = len(paths) == 1 and not paths[0].name.startswith("train.")
    return paths[0].name if is_telling else paths[0].parent.name.strip(".") or paths[0].name
