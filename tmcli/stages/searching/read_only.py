"""Lets a project that cannot be written to be searched, even where something must be built first."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from tmcli import feedback
from tmcli.project.overlay import Overlay
from tmcli.stages.pipeline import Pipeline


@contextmanager
def writable(pipeline: Pipeline) -> Iterator[Pipeline]:
    """The pipeline itself, or else one that builds in a temporary folder."""
    root = pipeline.project.root
    if not pipeline.project.names("corpus") or all(os.access(path, os.W_OK) for path in (root, root / "corpus")):
        yield pipeline
        return
    with (
        TemporaryDirectory(prefix="tmcli-", ignore_cleanup_errors=True) as scratch,
        Overlay(pipeline.project, Path(scratch)) as overlay,
    ):
        yield Pipeline(overlay, pipeline.workers)
        if any(Path(scratch).glob("*/*/[0-9]*")):
            feedback.note(f"{root} is read-only, so what was built for this search is not kept")
