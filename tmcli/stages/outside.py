"""Documents to hold against the corpus: another corpus of the project, or files that it does not keep."""

import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import Path

from tmcli.errors import InputError
from tmcli.project.refs import Ref
from tmcli.project.store import Project
from tmcli.readers.options import ReadOptions
from tmcli.stages.ingest import ingest
from tmcli.stages.options import IngestOptions
from tmcli.stages.pipeline import Pipeline
from tmcli.stages.stored.corpus import Corpus


@contextmanager
def outside_corpus(pipeline: Pipeline, paths: Sequence[str], reading: ReadOptions, like: Corpus) -> Iterator[Corpus]:
    """A lone path that is no file may name a corpus. Files are read by the columns of `like` if they have them."""
    names = pipeline.project.names("corpus")
    if len(paths) == 1 and paths[0].partition("@")[0] in names and not Path(paths[0]).exists():
        yield Corpus(pipeline.project.open(Ref.parse("corpus", paths[0])))
        return
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder, Project(Path(folder, "project")) as project:

        def read(options: ReadOptions) -> Corpus:
            own = IngestOptions(options, on_duplicate="rename")
            return Corpus(ingest(project, "outside", {None: paths}, own, pipeline.workers).artifact)

        corpus, own = None, like.choices
        # A pipe cannot be read a second time.
        if own.text and all(Path(path).is_file() for path in paths):
            by_text = replace(reading, text=reading.text or own.text)
            labelled = (
                by_text if reading.label or reading.target else replace(by_text, label=own.label, target=own.target)
            )
            for options in dict.fromkeys([labelled, by_text]):
                with suppress(InputError):
                    corpus = read(options) if corpus is None else corpus
        yield read(reading) if corpus is None else corpus
