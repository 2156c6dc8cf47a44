from tmcli.cli.commands.ingest import render_labels
from tmcli.cli.common import Common, CorpusRef, NameAfterInput
from tmcli.cli.output import Output
from tmcli.cli.reading import Paths, ReadFlags
from tmcli.project.manifest import Json
from tmcli.project.refs import DEFAULT, Ref


def command(
    paths: Paths, reading: ReadFlags, *, corpus: CorpusRef = None, name: NameAfterInput = None, common: Common
) -> None:
    """Add or correct labels, from a table of ids and labels. The new corpus version records where each came from.

    \b
    tmcli label corrections.csv
    """
    from tmcli.stages.label import label

    ref = Ref.parse("corpus", corpus or DEFAULT)
    with common.pipeline() as pipeline:
        common.report(
            label(pipeline.project, ref, name or ref.name, paths, reading.options(), pipeline.workers), render
        )


def render(out: Output, summary: Json) -> None:
    out.facts({key: summary[key] for key in ("labelled", "corrected", "unchanged", "documents", "unlabelled", "task")})
    render_labels(out, summary["labels"])
