"""Everything about a corpus's documents except their texts and metadata, small enough to hold at once."""

import io
from dataclasses import dataclass, field

import numpy as np
import polars as pl

from tmcli.arrays import Array, offsets_of, select_runs
from tmcli.parallel import Workers
from tmcli.parts import PARTS
from tmcli.project.array_files import write_arrays
from tmcli.project.draft import Draft
from tmcli.project.manifest import Json
from tmcli.stages.stored.corpus import FIELDS, Corpus, field_file, text_file
from tmcli.truth import Task

# `labelling` numbers a document's set of labels, and is null where its labels are not known.
SCHEMA = pl.Schema(
    {
        "id": pl.String(),
        "labelling": pl.UInt32(),
        "target": pl.Float64(),
        "date": pl.Datetime("us"),
        "part": pl.String(),
        "file": pl.String(),
        "line": pl.Int64(),
        "label_source": pl.String(),
        "fingerprint": pl.UInt64(),
        "empty": pl.Boolean(),
        "shard": pl.UInt32(),
    }
)


class Labellings:
    """The distinct sets of labels, numbered."""

    def __init__(self) -> None:
        self._numbers: dict[tuple[str, ...] | None, int | None] = {None: None}
        self.sets: list[tuple[str, ...]] = []

    def numbers(self, labels: list[tuple[str, ...] | None]) -> pl.Series:
        for distinct in dict.fromkeys(labels):
            if distinct is not None and distinct not in self._numbers:
                self._numbers[distinct] = len(self.sets)
                self.sets.append(distinct)
        return pl.Series("labelling", [*map(self._numbers.__getitem__, labels)], pl.UInt32)

    def sets_of(self, numbers: pl.Series) -> list[tuple[str, ...] | None]:
        return [None if number is None else self.sets[number] for number in numbers]

    def sizes(self, numbers: pl.Series) -> dict[str, int]:
        """The number of documents with each label, in order of first use."""
        sizes: dict[str, int] = {}
        for labels, count in zip(self.sets, np.bincount(numbers.drop_nulls().to_numpy()).tolist(), strict=False):
            for label in labels if count else ():
                sizes[label] = sizes.get(label, 0) + count
        return sizes


@dataclass
class Table:
    """The texts and metadata of its rows are in the draft's shards, in the same order."""

    out: Draft
    frame: pl.DataFrame = field(default_factory=lambda: pl.DataFrame(schema=SCHEMA))
    labellings: Labellings = field(default_factory=Labellings)
    # A row for each (document, hash of a thread that it belongs to).
    threads: Array = field(default_factory=lambda: np.empty((0, 2), np.int64))

    @classmethod
    def copy_of(cls, corpus: Corpus, out: Draft) -> "Table":
        for shard in corpus.shards:
            out.reuse(corpus.artifact, text_file(shard))
        fields = pl.concat(corpus.read(field_file(n)) for n in corpus.shards)
        arrays, labellings = corpus.arrays, Labellings()
        distinct = fields.select("labels").unique(maintain_order=True)
        numbers = labellings.numbers([own if own is None else tuple(own) for own in distinct["labels"].to_list()])
        frame = fields.join(distinct.with_columns(numbers), "labels", "left", maintain_order="left").with_columns(
            fingerprint=arrays["fingerprints"],
            empty=arrays["empty"],
            shard=np.repeat(np.array(corpus.shards, np.uint32), np.diff(corpus.starts)),
        )
        threads = np.column_stack([arrays["thread_documents"], arrays["thread_keys"]])
        return cls(out, frame.select(SCHEMA.names()), labellings, threads)

    @property
    def shard_count(self) -> int:
        return int(self.frame["shard"][-1]) + 1 if len(self.frame) else 0

    def read_shard(self, shard: int, columns: list[str] | None = None) -> pl.DataFrame:
        return pl.read_parquet(self.out.folder / text_file(shard), columns=columns, glob=False)

    def keep(self, kept: Array) -> None:
        """Drop the other documents. A shard that loses none, and keeps its number, stays the same file."""
        shards = self.frame["shard"].to_numpy()
        sizes, left = np.bincount(shards), np.bincount(shards, kept).astype(np.int64)
        numbers = np.cumsum(left > 0) - 1
        for shard, (start, size) in enumerate(zip(offsets_of(sizes).tolist(), sizes.tolist(), strict=False)):
            if 0 < left[shard] < size:
                write_parquet(self.out, text_file(shard), self.read_shard(shard).filter(kept[start : start + size]))
            if not left[shard]:
                self.out.remove(text_file(shard))
            elif numbers[shard] != shard:
                self.out.rename(text_file(shard), text_file(numbers[shard]))
        self.frame = self.frame.filter(kept).with_columns(shard=numbers[shards[kept]].astype(np.uint32))
        self.threads = self.threads[kept[self.threads[:, 0]]]
        self.threads[:, 0] = (np.cumsum(kept) - 1)[self.threads[:, 0]]

    def write(self, facts: Json, workers: Workers) -> Json:
        """Write all but the texts, and sum the corpus up. `facts` go into corpus.json."""
        frame, sets = self.frame, self.labellings.sets
        sizes = dict(sorted(self.labellings.sizes(frame["labelling"]).items()))
        numbers = {label: number for number, label in enumerate(sizes)}
        # Sets that no document uses any more may hold labels that are gone. The last set stands for "not known".
        coded = [sorted(numbers[label] for label in labels if label in numbers) for labels in (*sets, ())]
        labelling = frame["labelling"].fill_null(len(sets)).to_numpy().astype(np.int64)
        positions, label_offsets = select_runs(offsets_of([*map(len, coded)]), labelling)
        task = _task(frame, len(sizes), facts["choices"]["multi_label"] or np.diff(label_offsets).max() > 1)
        if sizes and facts["choices"].get("tagged"):
            task = Task.SPAN_TAGGING if facts["choices"]["spans"] else Task.TAGGING
        known = frame["target" if task is Task.REGRESSION else "labelling"].is_not_null().to_numpy()
        if task.is_single_label:
            known = np.diff(label_offsets) > 0

        shard_sizes = np.bincount(frame["shard"].to_numpy())
        names = list(sizes)
        labels = pl.Series([[names[n] for n in ids] for ids in coded], dtype=pl.List(pl.String)).gather(
            frame["labelling"]
        )
        label = pl.lit(None, pl.String) if task is Task.MULTI_LABEL or task.is_tagging else labels.list.first()
        fields = frame.with_columns(labels=labels, label=label).select(FIELDS)
        starts = offsets_of(shard_sizes).tolist()
        workers.each(
            lambda n: write_parquet(self.out, field_file(n), fields[starts[n] : starts[n + 1]]), range(len(shard_sizes))
        )
        arrays: dict[str, Array] = {
            "label_offsets": label_offsets,
            "label_ids": np.array([number for ids in coded for number in ids], np.int32)[positions],
            "targets": frame["target"].to_numpy(),
            "known": known,
            "dates": frame["date"].to_numpy(),
            "parts": frame["part"]
            .replace_strict(PARTS, range(len(PARTS)), default=-1, return_dtype=pl.Int8)
            .to_numpy(),
            "fingerprints": frame["fingerprint"].to_numpy(),
            "empty": frame["empty"].to_numpy(),
            "thread_documents": self.threads[:, 0],
            "thread_keys": self.threads[:, 1],
        }
        write_arrays(self.out, "documents.npz", arrays)
        self.out.write_json("corpus.json", {**facts, "task": task, "classes": names, "shard_sizes": shard_sizes})
        supplied = np.bincount(arrays["parts"] + 1, minlength=len(PARTS) + 1)[1:].tolist()
        return {
            "documents": len(frame),
            "task": task.value,
            "labels": sizes,
            "unlabelled": int((~known).sum()),
            "empty": int(arrays["empty"].sum()),
            "labelled_by_clusters": int(frame["label_source"].str.starts_with("clusters ").sum()),
            "dated": frame["date"].count(),
            "supplied": {part: count for part, count in zip(PARTS, supplied, strict=True) if count},
            "format": facts["choices"]["format"],
            "encoding": facts["choices"]["encoding"],
            "columns": {role: facts["choices"][role] for role in ("text", "label", "target", "id", "date")},
            "metadata": facts["columns"],
        }


def write_parquet(out: Draft, name: str, frame: pl.DataFrame) -> None:
    data = io.BytesIO()  # Polars would report a full disk as an error of its own.
    frame.rechunk().write_parquet(data, compression="lz4", statistics=False, row_group_size=len(frame))
    with out.create(name) as file:
        file.write(data.getbuffer())


def _task(frame: pl.DataFrame, classes: int, multi_label: bool) -> Task:
    if frame["target"].count():
        return Task.REGRESSION
    if not classes:
        return Task.UNLABELLED
    return Task.MULTI_LABEL if multi_label else Task.BINARY if classes == 2 else Task.MULTI_CLASS
