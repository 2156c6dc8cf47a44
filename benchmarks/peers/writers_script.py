"""What a user would write in place of `export`, `split`, `preprocess` and `label`, given a table saved as Parquet.

Usage: writers_script.py JOB TABLE [FILE]
"""

import sys


def table(path):
    import polars as pl

    return pl.read_parquet(path)


def convert(path, target):
    frame = table(path)
    writers = {
        "csv": frame.write_csv,
        "tsv": lambda file: frame.write_csv(file, separator="\t"),
        "jsonl": frame.write_ndjson,
        "json": frame.write_json,
        "parquet": frame.write_parquet,
        "xlsx": frame.write_excel,
    }
    writers[target.rpartition(".")[2]](target)


def convert_by_rows(path, target):
    import csv
    import json

    frame, suffix = table(path), target.rpartition(".")[2]
    with open(target, "w", encoding="utf-8", newline="") as file:
        if suffix == "jsonl":
            file.writelines(json.dumps(row, ensure_ascii=False) + "\n" for row in frame.iter_rows(named=True))
        elif suffix == "ft":
            rows = frame.select("label", "text").iter_rows()
            file.writelines(f"__label__{label} {' '.join(text.splitlines())}\n" for label, text in rows)
        else:
            csv.writer(file).writerows([frame.columns, *frame.iter_rows()])


def split(path):
    import numpy as np
    from sklearn.model_selection import train_test_split

    labels = table(path)["label"].to_numpy()
    np.savez("parts.npz", *train_test_split(np.arange(len(labels)), test_size=0.2, stratify=labels, random_state=0))


def tokenize(path, target="tokens.parquet"):
    import polars as pl

    tokens = pl.col("text").str.to_lowercase().str.extract_all(r"\w+")
    frame = table(path).select("id", tokens=tokens)
    frame.write_ndjson(target) if target.endswith(".jsonl") else frame.write_parquet(target, compression="lz4")


def label(path, corrections):
    import polars as pl

    table(path).update(pl.read_csv(corrections), on="id").write_parquet("labelled.parquet", compression="lz4")


def matrix(path, target):
    """`path` is a matrix that is weighted already."""
    import numpy as np
    from scipy import io, sparse

    found = sparse.load_npz(path)
    if target.endswith(".svm"):
        from sklearn.datasets import dump_svmlight_file

        dump_svmlight_file(found, np.zeros(found.shape[0], int), target)
    elif target.endswith(".mtx"):
        io.mmwrite(target, found)
    else:
        sparse.save_npz(target, found)


if __name__ == "__main__":
    globals()[sys.argv[1]](*sys.argv[2:])
