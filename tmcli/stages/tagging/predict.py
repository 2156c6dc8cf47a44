"""Applies a tagger to documents as they are read."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from tmcli.errors import InputError, unknown
from tmcli.parallel import Workers
from tmcli.project.store import Project
from tmcli.readers.documents import Choices, Documents
from tmcli.readers.options import ReadOptions
from tmcli.readers.roles import NONE
from tmcli.stages.predict import applied
from tmcli.stages.tagging.material import open_tagger
from tmcli.tagging.tagger import Tagged, Tagger


def suppliers_for(project: Project, tagger: Tagger, choices: Sequence[str]) -> dict[str, Tagger]:
    """By the column that each supplies. A choice is `COLUMN=MODEL`, or a model alone for the next column."""
    columns, found = tagger.features.columns, dict[str, Tagger]()
    for choice in choices:
        column, equals, model = choice.partition("=")
        if not equals:
            column, model = next((name for name in columns if name not in found), ""), choice
        if not column:
            raise InputError(f"--tagger {choice}: the model reads no other column that a tagger could supply")
        if column not in columns:
            raise unknown("column of the model called", column, columns)
        found[column] = supplier = open_tagger(project, model)
        wanted = tagger.features.values[f"column:{column}"]
        if not supplier.has_spans and 2 * len(set(supplier.classes) & set(wanted)) < min(
            len(supplier.classes), len(wanted)
        ):
            raise InputError(
                f"--tagger {choice} gives tags such as {', '.join(supplier.classes[::-1][:4])}, and the column"
                f" {column!r} holds others, such as {', '.join(wanted[::-1][:4])}; train it on that column"
            )
    return found


def tagged_batches(
    tagger: Tagger, suppliers: dict[str, Tagger], paths: Sequence[str], options: ReadOptions, workers: Workers
) -> Iterator[tuple[Documents, Tagged]]:
    def tag(batch: Documents) -> Tagged:
        passages = tagger.passages(batch.text, batch.columns)
        for column, supplier in suppliers.items():
            passages = replace(passages, columns={**passages.columns, column: supplier.tag(passages).marks.tags})
        return tagger.tag(passages)

    return applied(tag, paths, replace(options, label=(NONE,)), Choices.from_state(tagger.reading), workers)
