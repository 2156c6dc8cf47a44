"""A corpus: Parquet shards of texts and of fields, and arrays of what later stages need without Parquet."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
import orjson

from tmcli.arrays import Array, Longs, offsets_of
from tmcli.errors import unknown
from tmcli.project.array_files import read_arrays
from tmcli.project.artifact import Artifact
from tmcli.readers.documents import Choices
from tmcli.text.spans import PADDING, PackedTexts
from tmcli.truth import Task, Truth

if TYPE_CHECKING:
    import polars as pl

# A metadata column is stored under one of these prefixes: as it is where it holds only strings, or else as JSON.
PLAIN, ENCODED = "column:", "json:"
FIELDS = ("id", "label", "labels", "target", "date", "part", "file", "line", "label_source")


def text_file(shard: int) -> str:
    return f"texts/{shard:05}.parquet"


def field_file(shard: int) -> str:
    return f"fields/{shard:05}.parquet"


class Corpus:
    def __init__(self, artifact: Artifact) -> None:
        self.artifact = artifact
        self.facts = artifact.read_json("corpus.json")
        # The number of each shard's first document, and the number of documents.
        self.starts: Longs = offsets_of(self.facts["shard_sizes"])
        self.shards = range(len(self.starts) - 1)

    def __len__(self) -> int:
        return int(self.starts[-1])

    @cached_property
    def arrays(self) -> dict[str, Array]:
        return read_arrays(self.artifact, "documents.npz")

    @cached_property
    def truth(self) -> Truth:
        arrays, task, classes = self.arrays, Task(self.facts["task"]), self.facts["classes"]
        return Truth(task, classes, arrays["label_offsets"], arrays["label_ids"], arrays["targets"], arrays["known"])

    @property
    def choices(self) -> Choices:
        return Choices.from_state(self.facts["choices"])

    def locate(self, rows: Array) -> Iterator[tuple[int, Longs]]:
        """For some ascending document numbers: each shard that holds any, and their rows in it."""
        if (np.diff(rows) < 0).any():
            raise ValueError("the document numbers do not ascend")
        for shard, piece in enumerate(np.split(rows, np.searchsorted(rows, self.starts[1:-1]))):
            if len(piece):
                yield shard, piece - self.starts[shard]

    def read(self, name: str, columns: Sequence[str] | None = None) -> "pl.DataFrame":
        import polars as pl

        return pl.read_parquet(self.artifact.verified_path(name), columns=list(columns or ()) or None, glob=False)

    def texts(self, shard: int) -> list[str]:
        return self.read(text_file(shard), ["text"])["text"].to_list()

    def packed_texts(self, shard: int) -> PackedTexts:
        return packed(self.read(text_file(shard), ["text"])["text"])

    def metadata(self, shard: int) -> dict[str, list[Any]]:
        return decoded_columns(self.read(text_file(shard)).drop("text"))

    def column(self, shard: int, name: str) -> list[Any]:
        """A column of the input or, failing that, one of the corpus's own fields."""
        name = self.column_named(name)
        size = int(self.starts[shard + 1] - self.starts[shard])
        if name in self.facts["columns"]:
            import polars as pl

            stored = pl.read_parquet_schema(self.artifact.verified_path(text_file(shard)))
            names = [prefix + name for prefix in (PLAIN, ENCODED) if prefix + name in stored]
            return decoded_columns(self.read(text_file(shard), names))[name] if names else [None] * size
        return self.read(field_file(shard), [name])[name].to_list()

    def column_named(self, name: str) -> str:
        names = list(dict.fromkeys([*self.facts["columns"], *FIELDS]))
        for candidate in sorted(names, key=lambda candidate: candidate != name):
            if candidate.casefold() == name.casefold():
                return str(candidate)
        raise unknown("column", name, names)

    def ids_and_texts(self, rows: Array) -> list[tuple[str, str]]:
        return list(zip(self.values_at("id", rows), self.values_at("text", rows), strict=True))

    def values_at(self, name: str, rows: Array) -> list[Any]:
        """A column's values, or the texts, of any documents in the order given."""
        order = np.argsort(rows, kind="stable")
        values: list[Any] = [None] * len(rows)
        places = iter(order.tolist())
        for shard, local in self.locate(np.asarray(rows)[order]):
            if name in ("text", "id"):
                found = self.read((text_file if name == "text" else field_file)(shard), [name])[name][local].to_list()
            else:
                column = self.column(shard, name)
                found = [column[row] for row in local.tolist()]
            for value in found:
                values[next(places)] = value
        return values


def packed(texts: "pl.Series") -> PackedTexts:
    import polars as pl

    joined = pl.concat([texts, pl.Series([PADDING])]).str.join("\n").cast(pl.Binary)[0]
    return PackedTexts.from_joined(joined, texts.str.len_bytes().to_numpy())


def encoded_columns(columns: dict[str, list[Any]]) -> dict[str, list[str | None]]:
    encoded: dict[str, list[str | None]] = {}
    for name, cells in columns.items():
        if set(map(type, cells)) <= {str, type(None)}:
            encoded[PLAIN + name] = cells
        else:
            encoded[ENCODED + name] = [None if cell is None else _as_json(cell) for cell in cells]
    return encoded


def _as_json(cell: Any) -> str:
    return str(cell) if type(cell) is int else orjson.dumps(cell, default=str).decode()


def decoded_columns(frame: "pl.DataFrame") -> dict[str, list[Any]]:
    columns = {}
    for stored in frame.columns:
        cells = frame[stored].to_list()
        if stored.startswith(ENCODED):
            cells = [None if cell is None else orjson.loads(cell) for cell in cells]
        columns[stored.partition(":")[2]] = cells
    return columns
