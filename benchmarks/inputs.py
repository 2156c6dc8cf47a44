"""Rewrite a corpus in the forms that a benchmark needs, before any timing."""

import csv
import gzip
import json
import multiprocessing
import random
import re
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import Any, TypeVar

T = TypeVar("T")

COLUMNS = ["id", "text", "label"]


def in_child_process(function: Callable[..., T], *arguments: Any) -> T:
    """Keep the harness small: on Linux its own peak memory is the floor of every process that it starts."""
    with ProcessPoolExecutor(1, mp_context=multiprocessing.get_context("spawn")) as pool:
        return pool.submit(function, *arguments).result()


def read_rows(source: Path) -> list[dict[str, str]]:
    with gzip.open(source, "rb") as lines:
        return [{column: row[column] for column in COLUMNS} for row in map(json.loads, lines)]


def write_for_fasttext(source: Path, path: Path) -> None:
    """Lower-cased with punctuation split off, and shuffled because fastText learns in file order."""
    rows = read_rows(source)
    random.Random(0).shuffle(rows)
    with path.open("w", encoding="utf-8") as file:
        for row in rows:
            print(f"__label__{row['label']}", *re.findall(r"\w+|[^\w\s]", row["text"].lower()), file=file)


def write_rows(rows: list[dict[str, str]], path: Path) -> None:
    if path.suffix == ".parquet":
        import polars  # here, so that only the child process pays for it

        polars.DataFrame(rows).write_parquet(path)
        return
    with path.open("w", encoding="utf-8", newline="") as file:
        if path.suffix == ".json":
            json.dump(rows, file, ensure_ascii=False)
        elif path.suffix == ".jsonl":
            file.writelines(json.dumps(row, ensure_ascii=False) + "\n" for row in rows)
        else:
            writer = csv.DictWriter(file, COLUMNS, delimiter={".csv": ",", ".tsv": "\t"}[path.suffix])
            writer.writeheader()
            writer.writerows(rows)
