"""Tells when a corpus's files annotate different things, such as entities in one and phrases in another."""

import polars as pl

from tmcli.errors import InputError
from tmcli.phrasing import listed
from tmcli.stages.intake.table import Table

# Fewer annotated documents than this may well have no type in common with the others by chance.
_LEAST_DOCUMENTS = 5


def refuse_mixed_layers(table: Table, paths: pl.Series) -> None:
    """Each layer would teach that the spans of the other are no spans.

    `paths` are those of the last rows; the corpus had the others before.
    """
    sets = table.labellings.sets
    held = pl.repeat("the corpus", len(table.frame) - len(paths), eager=True)
    rows = table.frame.with_columns(file=pl.concat([held, paths]))
    rows = rows.filter(pl.col("labelling").is_in([number for number, types in enumerate(sets) if types]))
    files = rows.group_by("file", maintain_order=True).agg(pl.col("labelling").unique(), "fingerprint")
    # Files that share a type are of one layer: its types, its first file, and the fingerprints of its texts.
    layers: list[tuple[set[str], str, list[int]]] = []
    for file, numbers, texts in files.iter_rows():
        types = {kind for number in numbers for kind in sets[number]}
        layers.append((types, file, texts))
        first, *others = (layer for layer in layers if not types.isdisjoint(layer[0]))
        for other in others:
            first[0].update(other[0])
            first[2].extend(other[2])
        layers = [layer for layer in layers if layer is first or types.isdisjoint(layer[0])]
    for at, (types, file, texts) in enumerate(layers):
        own = set(texts)
        for earlier_types, earlier_file, earlier_texts in layers[:at]:
            if min(len(texts), len(earlier_texts)) >= _LEAST_DOCUMENTS or not own.isdisjoint(earlier_texts):
                raise InputError(
                    f"{earlier_file} marks {listed(sorted(earlier_types))} and {file} marks {listed(sorted(types))}."
                    " With no type in common they are two sets of annotations, and each would count the other's as"
                    " mistakes; ingest each under its own --name or, if they are one set, join the files"
                )
