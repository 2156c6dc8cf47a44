"""The flags that many commands share, and the project that they open."""

import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager, redirect_stdout
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Annotated, cast

from typer import Context, Option

from tmcli import feedback, lazy, precompiling
from tmcli.cli.again import WatchedOutput, run_again
from tmcli.cli.messages import StandardError
from tmcli.cli.output import Output
from tmcli.errors import DamagedError
from tmcli.parallel import Workers, usable_cores
from tmcli.project.artifact import DamagedArtifactError
from tmcli.project.manifest import Json
from tmcli.project.refs import Ref
from tmcli.project.store import Project
from tmcli.stages.job import Outcome
from tmcli.stages.mending import mend
from tmcli.stages.pipeline import Pipeline
from tmcli.stages.repeating import repair_hint

Name = Annotated[str, Option(metavar="NAME", help="What to call the result.")]
NameAfterInput = Annotated[
    str | None, Option(metavar="NAME", help="What to call the result; by default, as its input.")
]
Force = Annotated[bool, Option("--force", help="Build it again even if it is up to date.")]
Seed = Annotated[int, Option(min=0, max=2**31 - 1, metavar="N", help="Decides every random choice.")]
CorpusRef = Annotated[str | None, Option(metavar="REF", help="The corpus to use: NAME, or NAME@3 for a version.")]
SplitRef = Annotated[str | None, Option(metavar="REF", help="The split to use.")]
TokensRef = Annotated[str | None, Option(metavar="REF", help="The tokens to use.")]
FeaturesRef = Annotated[str | None, Option(metavar="REF", help="The features to use.")]
ModelRef = Annotated[str | None, Option(metavar="REF", help="The model to use.")]
Where = Annotated[
    list[str] | None,
    Option(metavar="COND", help="Only documents with label=x, 'stars>3', 'date>=2020' or subject~word; repeatable."),
]


def refs(**given: str | None) -> list[Ref]:
    """The inputs that the user named, from keywords that are their kinds."""
    return [Ref.parse(kind, text) for kind, text in given.items() if text is not None]


@dataclass
class Common:
    context: Context
    project: Annotated[
        Path, Option("--project", "-p", envvar="TMCLI_PROJECT", metavar="DIR", help="The project folder.")
    ] = Path("tmproject")
    json: Annotated[bool, Option("--json", help="Print one JSON object, or JSON Lines for rows.")] = False
    quiet: Annotated[bool, Option("--quiet", "-q", help="No notes and no progress bars.")] = False
    jobs: Annotated[int | None, Option("--jobs", "-j", min=1, metavar="N", help="Cores to use; by default, all.")] = (
        None
    )
    scheduler: Annotated[
        str | None,
        Option(envvar="TMCLI_SCHEDULER", metavar="ADDRESS", help="Work on a Dask cluster that shares the project."),
    ] = None

    def __post_init__(self) -> None:
        feedback.listener = feedback.Listener() if self.quiet else StandardError()
        self.out = Output(self.json)
        cluster = lazy.load("tmcli.scheduler:Cluster")(self.scheduler) if self.scheduler else None
        self.workers = Workers(self.jobs or usable_cores(), cluster)
        precompiling.cores = self.workers.jobs
        if cluster:
            self.project = self.project.resolve()  # Its workers stand in other folders.
        os.environ.setdefault("POLARS_MAX_THREADS", str(self.workers.jobs))

    @contextmanager
    def pipeline(self) -> Iterator[Pipeline]:
        """If the block meets damage that can be mended, it is, and the whole command starts again."""
        with Project(self.project) as project:
            pipeline, output = Pipeline(project, self.workers), WatchedOutput()
            try:
                with redirect_stdout(cast(IO[str], output)):
                    yield pipeline
                return
            except DamagedArtifactError as error:
                mended = error
                try:
                    mend(pipeline, error, self.context.meta.setdefault("mended", set()))
                except DamagedArtifactError as lasting:
                    raise DamagedError(f"{lasting}; {repair_hint(project, lasting.ref)}") from None
            finally:
                if self.workers.cluster:
                    self.workers.cluster.close()
        run_again(self.context, output, mended)

    def report(self, outcome: Outcome, render: Callable[[Output, Json], None]) -> None:
        """Show a stage's summary."""
        ref = outcome.artifact.ref
        if not outcome.built:
            feedback.note(f"{ref} is up to date")
        if self.json:
            self.out.record({"artifact": ref.short, "built": outcome.built, **outcome.summary})
            return
        print(ref.kind, ref.short, sep=" " if self.out.is_terminal else "\t")
        render(self.out, outcome.summary)
