"""Frequent term sets from raw files, by mlxtend or pyfim; or by tmcli's miner alone, on the same transactions."""

import argparse
import gzip
import json
import math
import os
import time

from sklearn.feature_extraction.text import CountVectorizer

SUPPORT, MAX_SIZE = 0.005, 3


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("miner", choices=["mlxtend", "pyfim", "tmcli"])
    parser.add_argument("paths", nargs="+")
    arguments = parser.parse_args()
    texts = []
    for path in arguments.paths:
        with gzip.open(path, "rt", encoding="utf-8") as lines:
            texts += [json.loads(line)["text"] for line in lines]
    count = math.ceil(SUPPORT * len(texts))
    matrix = CountVectorizer(stop_words="english", binary=True, min_df=count).fit_transform(texts)
    mine = {"mlxtend": by_mlxtend, "pyfim": by_pyfim, "tmcli": by_tmcli}[arguments.miner](matrix, count)
    start = time.perf_counter()
    sets = len(mine())
    print(json.dumps({"metrics": {"mining seconds": time.perf_counter() - start, "sets": sets}}))


def by_mlxtend(matrix, count):
    import pandas
    from mlxtend.frequent_patterns import fpgrowth

    frame = pandas.DataFrame(matrix.toarray().astype(bool))
    return lambda: fpgrowth(frame, SUPPORT, max_len=MAX_SIZE)


def by_pyfim(matrix, count):
    import fim

    transactions = matrix.tolil().rows.tolist()
    return lambda: fim.eclat(transactions, supp=-count, zmax=MAX_SIZE)


def by_tmcli(matrix, count):
    from tmcli.mining.itemsets import mine_itemsets
    from tmcli.parallel import Workers
    from tmcli.sparse import Csr

    ours, workers = Csr.of(matrix.indptr, matrix.indices, matrix.data, matrix.shape[1]), Workers(os.cpu_count())
    mine_itemsets(ours, count, 1, "frequent", 10**6)  # Loads the machine code, as the others' imports do.
    return lambda: mine_itemsets(ours, count, MAX_SIZE, "frequent", 10**6, workers).counts


if __name__ == "__main__":
    main()
