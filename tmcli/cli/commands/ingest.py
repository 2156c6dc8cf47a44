from collections.abc import Callable
from dataclasses import dataclass
from typing import Annotated

from typer import Option

from tmcli.cli.common import Common, Force, Name
from tmcli.cli.output import Output
from tmcli.cli.reading import Paths, ReadFlags
from tmcli.project.manifest import Json
from tmcli.project.refs import DEFAULT
from tmcli.stages.ingest import ingest
from tmcli.stages.job import Outcome
from tmcli.stages.options import IngestOptions
from tmcli.stages.pipeline import Pipeline

_MOST_LABELS_SHOWN = 25


@dataclass(kw_only=True)
class IngestFlags:
    paths: Paths
    test: Annotated[list[str] | None, Option(metavar="PATH", help="Documents that are the test part.")] = None
    validation: Annotated[list[str] | None, Option(metavar="PATH", help="Documents that are the validation part.")] = (
        None
    )
    reading: ReadFlags
    append: Annotated[bool, Option("--append", help="Add to the corpus, skipping documents that it has.")] = False
    on_duplicate: Annotated[
        str | None, Option(metavar="HOW", help="For a repeated id: error (the default), first, last or rename.")
    ] = None
    discard_labels: Annotated[bool, Option("--discard-labels", help="Drop the labels set by `tmcli label`.")] = False

    def ingest(
        self, pipeline: Pipeline, name: str, force: bool, check: Callable[[Json], None] | None = None
    ) -> Outcome:
        paths = {None: self.paths, "validation": self.validation or [], "test": self.test or []}
        options = IngestOptions(self.reading.options(), self.on_duplicate, self.append, self.discard_labels)
        return ingest(pipeline.project, name, paths, options, pipeline.workers, force=force, check=check)


def command(flags: IngestFlags, *, name: Name = DEFAULT, force: Force = False, common: Common) -> None:
    """Read files into a corpus. Format, encoding and columns are found from the files unless a flag names them.

    \b
    tmcli ingest tickets.xlsx --text subject --text body --label queue
    tmcli ingest train.jsonl.gz --test test.jsonl.gz
    """
    with common.pipeline() as pipeline:
        common.report(flags.ingest(pipeline, name, force), render)


def render(out: Output, summary: Json) -> None:
    counts = {key: summary[key] or None for key in ("skipped", "dropped", "rejected", "empty")}
    is_labelled = summary["task"] != "unlabelled"
    out.facts(
        {
            "documents": summary["documents"],
            "added": summary["added"] if summary["added"] != summary["documents"] else None,
            **counts,
            "unlabelled": (is_labelled and summary["unlabelled"]) or None,
            "parts": summary["supplied"],
            "task": summary["task"],
            "format": summary["format"],
            "encoding": summary["encoding"],
            **{f"{role} column": column for role, column in summary["columns"].items()},
        }
    )
    render_labels(out, summary["labels"])


def render_labels(out: Output, labels: dict[str, int]) -> None:
    ranked = sorted(labels.items(), key=lambda pair: -pair[1])
    if len(rest := ranked[_MOST_LABELS_SHOWN:]) > 1:
        ranked[_MOST_LABELS_SHOWN:] = [(f"({len(rest):,} more; --json has all)", sum(count for _, count in rest))]
    out.table(["label", "documents"], ranked)
