"""A labelled corpus of any size, made of runs of words from 20 Newsgroups and IMDB.

Some words are replaced by new ones from an unbounded Zipf distribution, so the vocabulary keeps growing.
"""

from pathlib import Path

from benchmarks.inputs import read_rows

_RUN, _BATCH_WORDS = 6, 4_000_000
_OWN_SHARE, _NEW_SHARE = 0.2, 0.03


def write_corpus(corpora: Path, path: Path, documents: int, words: int) -> None:
    """`words` is the mean length of a document. A fifth of its runs come from its own newsgroup."""
    import numpy as np
    import polars as pl

    rows = sorted(read_rows(corpora / "20newsgroups/train.jsonl.gz"), key=lambda row: row["label"])
    rows += [{**row, "label": ""} for row in read_rows(corpora / "imdb/train.jsonl.gz")]
    texts = pl.DataFrame(rows).select("label", word=pl.col("text").str.extract_all(r"[^\s]{1,20}")).explode("word")
    stream, sizes = texts["word"], texts["label"].rle().struct.unnest()
    names, ends = sizes["value"][:-1], np.cumsum(sizes["len"].to_numpy().astype(np.int64))
    starts, generator, step = np.append(0, ends), np.random.default_rng(0), _BATCH_WORDS // words
    with path.open("wb") as file:
        for first in range(0, documents, step):
            count = min(step, documents - first)
            labels = generator.integers(0, len(names), count)
            owners = np.repeat(np.arange(count), 1 + generator.geometric(1 / (words / _RUN - 1), count))
            is_own, own = generator.random(len(owners)) < _OWN_SHARE, labels[owners]
            runs = generator.integers(np.where(is_own, starts[own], 0), np.where(is_own, ends[own], ends[-1]) - _RUN)
            drawn = stream.gather((runs[:, None] + np.arange(_RUN)).ravel())
            places = np.flatnonzero(generator.random(len(drawn)) < _NEW_SHARE)
            drawn = drawn.scatter(places, "q" + pl.Series(generator.zipf(1.15, len(places))).cast(pl.String))
            frame = pl.DataFrame({"owner": pl.Series(np.repeat(owners, _RUN)).set_sorted(), "text": drawn})
            joined = frame.group_by("owner", maintain_order=True).agg(pl.col("text").str.join(" "))
            joined.select("text", label=names.gather(labels)).write_ndjson(file)
