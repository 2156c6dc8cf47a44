"""bm25s with its English stop list and the Snowball stemmer: bm25s_script.py CORPUS QUERIES RUN BACKEND

Writes the top 10 as a TREC run, and prints its queries a second once the index is built and the kernels are compiled.
"""

import gzip
import json
import os
import sys
import time

import bm25s
import Stemmer


def read(path):
    with (gzip.open if path.endswith(".gz") else open)(path, "rb") as lines:
        rows = [json.loads(line) for line in lines]
    return [row.get("_id") or row["id"] for row in rows], [f"{row.get('title', '')} {row['text']}" for row in rows]


def main(corpus, queries, run, backend):
    options = {"stopwords": "en", "stemmer": Stemmer.Stemmer("english"), "show_progress": False}
    ids, texts = read(corpus)
    engine = bm25s.BM25(backend=backend)
    engine.index(bm25s.tokenize(texts, **options), show_progress=False)
    query_ids, texts = read(queries)
    threads = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()

    def search(batch):
        return engine.retrieve(bm25s.tokenize(batch, **options), k=10, n_threads=threads, show_progress=False)

    search(texts[:10])
    start = time.perf_counter()
    documents, scores = search(texts)
    print(json.dumps({"metrics": {"queries/s": len(texts) / (time.perf_counter() - start)}}))
    with open(run, "w") as file:
        for query, *hits in zip(query_ids, documents.tolist(), scores.tolist(), strict=True):
            for rank, (document, score) in enumerate(zip(*hits, strict=True), 1):
                print(query, "Q0", ids[document], rank, score, "bm25s", file=file)


if __name__ == "__main__":
    main(*sys.argv[1:])
