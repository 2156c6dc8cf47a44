"""Lets a project that cannot be written to be searched, even where something must be built first."""

import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from tmcli import feedback
from tmcli.project.store import HEAD, Project
from tmcli.stages.pipeline import Pipeline


@contextmanager
def writable(pipeline: Pipeline) -> Iterator[Pipeline]:
    """The pipeline itself, or else one on a temporary project that links to every version of its own."""
    root = pipeline.project.root
    if not pipeline.project.names("corpus") or all(os.access(path, os.W_OK) for path in (root, root / "corpus")):
        yield pipeline
        return
    with tempfile.TemporaryDirectory(prefix="tmcli-") as folder, Project(Path(folder)) as project:
        for version in root.glob("*/*/[0-9]*"):
            link = project.root / version.relative_to(root)
            link.parent.mkdir(parents=True, exist_ok=True)
            link.symlink_to(version.resolve(), target_is_directory=True)
            with suppress(FileNotFoundError):
                shutil.copyfile(version.with_name(HEAD), link.with_name(HEAD))
        yield Pipeline(project, pipeline.workers)
        if not all(version.is_symlink() for version in project.root.glob("*/*/[0-9]*")):
            feedback.note(f"{root} is read-only, so what was built for this search is not kept")
