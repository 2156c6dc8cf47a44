import os
import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

from tmcli import feedback
from tmcli.cli.common import Common
from tmcli.cli.completion import ModelOrFile
from tmcli.cli.reading import ReadFlags
from tmcli.errors import InputError
from tmcli.phrasing import counted
from tmcli.project.refs import Ref
from tmcli.stages.pipeline import Pipeline

if TYPE_CHECKING:
    from tmcli.model import Model
    from tmcli.readers.documents import Documents

Table = dict[str, list[Any]]
_SHOWN_CHARACTERS = 60


def command(
    paths: Annotated[
        list[str] | None, Argument(metavar="PATH...", help="Files, folders, or - for standard input.")
    ] = None,
    *,
    model: ModelOrFile = None,
    clusters: Annotated[str | None, Option(metavar="REF", help="Place them in these clusters instead.")] = None,
    output: Annotated[
        Path | None,
        Option(
            "--output",
            "-o",
            metavar="FILE",
            help="Write the input with the predictions: .csv, .xlsx, .jsonl, .parquet; .conll, .conllu.",
        ),
    ] = None,
    top: Annotated[int | None, Option(min=1, metavar="K", help="Also list the K likeliest labels.")] = None,
    threshold: Annotated[
        float | None, Option(min=0, max=1, metavar="P", help="Give no label whose probability is lower.")
    ] = None,
    uncertain: Annotated[
        int | None,
        Option(min=1, metavar="N", help="List the N documents most worth labelling; with no PATH, the corpus's."),
    ] = None,
    verbatim: Annotated[
        bool, Option("--verbatim", help="In a .csv file, leave formula-like cells as they are.")
    ] = False,
    conll: Annotated[bool, Option("--conll", help="Print a tagger's result as CoNLL columns.")] = False,
    tagger: Annotated[
        list[str] | None, Option(metavar="[COL=]MODEL", help="Supplies a column that the model reads; repeatable.")
    ] = None,
    reading: ReadFlags,
    common: Common,
) -> None:
    """Apply a model to new documents, in input order. A pipe is answered line by line.

    \b
    tmcli predict inbox.xlsx -o routed.xlsx --threshold 0.7
    tail -f inbox.txt | tmcli predict - --json
    tmcli predict notes.txt --model chunks --tagger pos -o notes.conll
    """
    from tmcli.model import Model
    from tmcli.stages.predict import open_any_model, predictions_for

    if not paths and not uncertain:
        raise InputError("name the documents to predict: a file, a folder, or - for standard input")
    for path in paths or ():
        if " " in path and not re.search(r"[/\\*]|\.\w+$", path) and not os.path.exists(path):
            raise InputError(f"there is no file {path!r}; give a text on standard input: echo TEXT | tmcli predict -")
    if clusters and (model or top or uncertain or threshold is not None):
        raise InputError("--clusters takes the place of a model; drop --model, --top, --threshold and --uncertain")
    with common.pipeline() as pipeline:
        if clusters:
            from tmcli.stages.clusters.placing import placements

            ref = Ref.parse("clusters", clusters)
            placed = placements(pipeline.project, ref, paths or [], reading.options(), pipeline.workers)
            deliver(placed, output, verbatim, common)
            return
        opened = open_any_model(pipeline.project, model)
        if not isinstance(opened, Model):
            from tmcli.cli.tagging import deliver_tags
            from tmcli.stages.tagging.predict import suppliers_for, tagged_batches

            if top or uncertain or threshold is not None:
                raise InputError("--top, --threshold and --uncertain are for models of whole documents, not taggers")
            suppliers = suppliers_for(pipeline.project, opened, tagger or ())
            tagged = tagged_batches(opened, suppliers, paths or [], reading.options(), pipeline.workers)
            deliver_tags(opened, tagged, output, conll, verbatim, common.out)
            return
        if tagger or conll:
            raise InputError("--tagger and --conll are for taggers, and this model labels whole documents")
        if uncertain:
            _list_uncertain(pipeline, opened, model, paths, reading, uncertain, output, verbatim, common)
            return
        if not opened.classes and (top or threshold is not None):
            raise InputError("--top and --threshold need probabilities, and a regression model has none")
        predicted = predictions_for(opened, paths or [], reading.options(), pipeline.workers)
        deliver(((batch, found.columns(top, threshold)) for batch, found in predicted), output, verbatim, common)


def deliver(results: Iterable[tuple["Documents", Table]], output: Path | None, verbatim: bool, common: Common) -> None:
    """Print each batch's results, or write them to a file beside the input's columns."""
    from tmcli.stages.predict import Beside, ids_of

    documents = blind = 0

    def tallied() -> Iterator[tuple["Documents", Table]]:
        nonlocal documents, blind
        for batch, table in results:
            documents, blind = documents + len(batch.text), blind + sum(table.get("no_evidence", ()))
            yield batch, table

    if output:
        from tmcli.writers.tables import write_table

        beside = Beside()
        write_table(output, (beside(batch, table) for batch, table in tallied()), verbatim=verbatim)
        feedback.note(f"wrote {counted(documents, 'row')} to {output}")
    else:
        for batch, table in tallied():
            _print({"id": ids_of(batch), **table}, batch.text, common)
    if blind:
        feedback.note(f"{counted(blind, 'prediction')} of {documents:,} had no known term to rest on")


def _print(table: Table, texts: list[str], common: Common) -> None:
    if not common.json and "no_evidence" in table:
        table["no_evidence"] = ["no evidence" if flag else "" for flag in table["no_evidence"]]
    if common.out.is_terminal:
        table["text"] = [" ".join(text[: 4 * _SHOWN_CHARACTERS].split())[:_SHOWN_CHARACTERS] for text in texts]
        if not any(table.get("no_evidence", ())):
            table.pop("no_evidence", None)
    common.out.rows((dict(zip(table, row, strict=True)) for row in zip(*table.values(), strict=True)), list(table))


def _list_uncertain(
    pipeline: Pipeline, model: "Model", choice: str | None, paths: list[str] | None, reading: ReadFlags, count: int,
    output: Path | None, verbatim: bool, common: Common,
) -> None:  # fmt: skip
    from tmcli.stages.predict import ids_of, predictions_for
    from tmcli.stages.uncertain import most_uncertain, unlabelled_batches

    if paths:
        predicted = predictions_for(model, paths, reading.options(), pipeline.workers)
        sheet = most_uncertain(model, ((ids_of(batch), batch.text, found) for batch, found in predicted), count)
    else:
        sheet = most_uncertain(model, unlabelled_batches(pipeline, model, choice), count)
    if output:
        from tmcli.writers.tables import write_table

        write_table(output, [sheet], verbatim=verbatim)
        feedback.note(f"fill in the label column of {output}, then run `tmcli label {output}`")
    else:
        common.out.rows((dict(zip(sheet, row, strict=True)) for row in zip(*sheet.values(), strict=True)), list(sheet))
