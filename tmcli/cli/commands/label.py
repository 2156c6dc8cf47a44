from typing import Annotated

from typer import Argument, Option

from tmcli.cli.commands.ingest import render_labels
from tmcli.cli.common import Common, CorpusRef, NameAfterInput
from tmcli.cli.output import Output
from tmcli.cli.reading import ReadFlags
from tmcli.errors import InputError
from tmcli.project.manifest import Json
from tmcli.project.refs import DEFAULT, Ref


def command(
    paths: Annotated[list[str] | None, Argument(metavar="PATH...", help="Tables of ids and labels.")] = None,
    *,
    clusters: Annotated[str | None, Option(metavar="REF", help="Take the labels from these clusters.")] = None,
    rename: Annotated[
        list[str] | None, Option(metavar="N,M=LABEL", help="Name or merge clusters; N= gives no label. Repeatable.")
    ] = None,
    overwrite: Annotated[bool, Option("--overwrite", help="Let clusters replace labels from elsewhere.")] = False,
    reading: ReadFlags,
    corpus: CorpusRef = None,
    name: NameAfterInput = None,
    common: Common,
) -> None:
    """Add or correct labels, from a table of ids and labels or from clusters. The new corpus version records where
    each came from.

    \b
    tmcli label corrections.csv
    tmcli label --clusters default --rename 1=billing --rename 2,4=delivery
    """
    from tmcli.stages.label import label

    if bool(paths) == bool(clusters):
        raise InputError("give either a table of ids and labels, or --clusters REF")
    if (rename or overwrite) and not clusters:
        raise InputError("--rename and --overwrite go with --clusters REF")
    ref = Ref.parse("corpus", corpus or DEFAULT)
    with common.pipeline() as pipeline:
        project, workers = pipeline.project, pipeline.workers
        if clusters:
            from tmcli.stages.clusters.labelling import label_from_clusters

            source, target = Ref.parse("clusters", clusters), ref if corpus else None
            outcome = label_from_clusters(project, source, rename or (), target, name, overwrite, workers)
        else:
            outcome = label(project, ref, name or ref.name, paths or [], reading.options(), workers)
        common.report(outcome, render)


def render(out: Output, summary: Json) -> None:
    out.facts({key: summary[key] for key in ("labelled", "corrected", "unchanged", "documents", "unlabelled", "task")})
    render_labels(out, summary["labels"])
