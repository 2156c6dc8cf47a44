import sys
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from tmcli import feedback
from tmcli.cli.commands.show import Which
from tmcli.cli.common import Common
from tmcli.cli.completion import among
from tmcli.cli.output import Output
from tmcli.errors import InputError
from tmcli.project.refs import DEFAULT, Ref
from tmcli.stages.catalog import STAGES, kind_named

if TYPE_CHECKING:
    from collections.abc import Iterator

    from tmcli.writers.batches import Columns

_ROWS_ON_A_TERMINAL = 50


def command(
    kind: Annotated[
        str,
        Argument(
            metavar="KIND", help="corpus, split, tokens, features, model, and so on.", autocompletion=among(STAGES)
        ),
    ],
    ref: Which = DEFAULT,
    *,
    output: Annotated[Path | None, Option("--output", "-o", metavar="FILE", help="Where to write it.")] = None,
    format: Annotated[str | None, Option(metavar="NAME", help="By default, the file's suffix decides.")] = None,
    part: Annotated[str | None, Option(metavar="NAME", help="Only this part: train, validation or test.")] = None,
    split: Annotated[str | None, Option(metavar="REF", help="The split that --part refers to.")] = None,
    provenance: Annotated[bool, Option("--provenance", help="Add where each text and label came from.")] = False,
    verbatim: Annotated[bool, Option("--verbatim", help="In CSV and TSV, do not escape formulas.")] = False,
    common: Common,
) -> None:
    """Write an artifact out for other tools, as it is: nothing is rebuilt.

    Rows go to csv, tsv, jsonl, json, xlsx or parquet; a corpus also to fasttext. Features go to svmlight, mtx or npz
    as a weighted matrix, and to a table as the names of its columns. A name that ends in .gz is compressed.

    \b
    tmcli export corpus -o corpus.parquet
    tmcli export features --part train -o train.svm
    tmcli export model production -o model.pkl
    """
    from tmcli.stages import export
    from tmcli.stages.exports.request import ExportOptions
    from tmcli.writers.files import STDOUT, is_stream

    kind = kind_named(kind)
    exporter, path = export.exporter_of(kind), output or STDOUT
    as_rows = not (output or format) and exporter.rows and (common.json or not exporter.usual)
    chosen = None if as_rows else export.format_for(kind, path, format)
    if chosen in export.BINARY_FORMATS and output is None and (format is None or sys.stdout.isatty()):
        raise InputError(f"name the file to write: tmcli export {kind} -o {kind}.{chosen}")
    with common.pipeline() as pipeline:
        options = ExportOptions(part, split, provenance)
        request = export.request_for(pipeline.project, Ref.parse(kind, ref), options, pipeline.workers)
        if chosen is None:
            _print_rows(common.out, export.batches_of(request))
            return
        facts = export.write(request, path, chosen, verbatim)
    if is_stream(path):
        return
    if common.json:
        common.out.record(facts)
    else:
        common.out.facts(facts)


def _print_rows(out: Output, batches: "Iterator[Columns]") -> None:
    from tmcli.writers.batches import height, rows_of
    from tmcli.writers.files import STDOUT
    from tmcli.writers.tables import write_table

    for batch in batches:
        if out.json:
            write_table(STDOUT, [batch])
            continue
        if not out.is_terminal:
            out.rows(rows_of(batch), list(batch))
            continue
        out.rows(islice(rows_of(batch), _ROWS_ON_A_TERMINAL), list(batch))
        if height(batch) > _ROWS_ON_A_TERMINAL or next(batches, None):
            feedback.note("these are the first rows; -o FILE, --json or a pipe gets them all")
        return
