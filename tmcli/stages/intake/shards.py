"""Cuts a stream of documents into shards by size, and writes their texts."""

from collections.abc import Callable, Iterable, Iterator
from itertools import groupby
from typing import Any

import numpy as np
import polars as pl
import xxhash

from tmcli.arrays import Array
from tmcli.frozen import frozen
from tmcli.project.draft import Draft
from tmcli.readers import batches
from tmcli.readers.documents import Choices, Documents, known_labels
from tmcli.stages.intake.identity import content_ids
from tmcli.stages.intake.table import SCHEMA, write_parquet
from tmcli.stages.stored.corpus import encoded_columns, text_file
from tmcli.text.scanner import fingerprints
from tmcli.text.spans import PADDING, PackedTexts

SHARD_CHARACTERS = 6_000_000
SHARD_DOCUMENTS = 60_000
_SAMPLE_CHARACTERS = 20_000


@frozen
class Written:
    frame: pl.DataFrame
    labels: list[tuple[str, ...] | None]
    # A row for each (document in this shard, hash of a thread).
    threads: Array
    columns: list[str]
    sample: str
    # Of each document's file, before it was shortened.
    paths: pl.Series
    # Made while the texts are at hand, if they are sure to be needed.
    content_ids: pl.Series | None


def in_shards(stream: Iterable[Documents]) -> Iterator[Documents]:
    """The same shards however the stream was batched."""
    waiting: list[Documents] = []
    characters = count = 0
    for batch in stream:
        ends = np.cumsum(np.fromiter(map(len, batch.text), np.int64, len(batch.text)))
        start = 0
        while start < len(ends):
            before = int(ends[start - 1]) if start else 0
            by_size = int(np.searchsorted(ends, before + SHARD_CHARACTERS - characters)) + 1
            end = min(by_size, start + SHARD_DOCUMENTS - count, len(ends))
            waiting.append(batch if end - start == len(ends) else batches.take(batch, range(start, end)))
            characters, count, start = characters + int(ends[end - 1]) - before, count + end - start, end
            if characters >= SHARD_CHARACTERS or count >= SHARD_DOCUMENTS:
                yield batches.concatenate(waiting)
                waiting, characters, count = [], 0, 0
    if waiting:
        yield batches.concatenate(waiting)


def write_shard(
    out: Draft, shard: int, documents: Documents, choices: Choices, part: str | None, shorten: Callable[[str], str]
) -> Written:
    """`part` overrides what the documents say of themselves, and `shorten` gives a file's stored name."""
    metadata = {name: cells for name, cells in documents.columns.items() if (name,) != choices.text}
    encoded = list(map(str.encode, documents.text))
    files, (hashes, empty) = out.step(str(shard), lambda: _write_texts(out, shard, documents.text, encoded, metadata))
    out.include(files)

    count, runs = len(encoded), [(file, len([*run])) for file, run in groupby(documents.file)]
    file_numbers = np.repeat(np.arange(len(runs)), [size for _, size in runs])
    fields = {
        "id": documents.id,
        "target": documents.target,
        "date": documents.date,
        "part": [part] * count if part else documents.part,
        "file": pl.Series([shorten(file) for file, _ in runs]).gather(file_numbers),
        "line": documents.line,
        "fingerprint": hashes,
        "empty": empty,
        "shard": np.full(count, shard, np.uint32),
    }
    frame = pl.DataFrame(
        pl.Series(name, dtype=dtype).extend_constant(None, count)
        if fields.get(name) is None
        else pl.Series(name, fields[name], dtype)
        for name, dtype in SCHEMA.items()
    )
    threads = [
        (row, xxhash.xxh3_64_intdigest(name.encode(errors="replace")) >> 1)
        for row, names in enumerate(documents.threads or ())
        for name in names
    ]
    labels = known_labels(documents, choices)
    return Written(
        frame,
        labels,
        np.array(threads, np.int64).reshape(-1, 2),
        list(metadata),
        sample_of(documents.text),
        pl.Series([file for file, _ in runs]).gather(file_numbers),
        content_ids(encoded) if documents.id is None else None,
    )


def _write_texts(
    out: Draft, shard: int, texts: list[str], encoded: list[bytes], metadata: dict[str, list[Any]]
) -> tuple[Array, Array]:
    """Returns each text's fingerprint, and whether it is empty."""
    column = pl.Series("text", texts, pl.String)
    stored = [pl.Series(name, cells, pl.String) for name, cells in encoded_columns(metadata).items()]
    write_parquet(out, text_file(shard), pl.DataFrame([column, *stored]))
    joined = PackedTexts.from_joined(b"\n".join([*encoded, PADDING.encode()]), column.str.len_bytes().to_numpy())
    return fingerprints(joined), ~column.str.contains(r"\S").to_numpy()


def sample_of(texts: list[str]) -> str:
    """Passages from all over some texts, to detect their language from."""
    spread = texts[:: max(len(texts) // 400, 1)]
    length = max(_SAMPLE_CHARACTERS // len(spread), 500)
    passages = [text[max(len(text) - length, 0) // 2 :][:length] for text in spread]
    return "\n".join(passages[:: max(sum(map(len, passages)) // _SAMPLE_CHARACTERS, 1)])
