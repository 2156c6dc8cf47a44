"""Latent semantic indexing with scikit-learn, from JSON Lines to a TREC run: sklearn_lsi.py CORPUS QUERIES RUN"""

import json
import sys

import numpy as np
from sklearn.decomposition import TruncatedSVD
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import Normalizer


def read(path):
    with open(path, "rb") as lines:
        return zip(*((row["id"], row["text"]) for row in map(json.loads, lines)), strict=True)


def main(corpus, queries, run):
    (ids, texts), (query_ids, query_texts) = read(corpus), read(queries)
    vectorizer = TfidfVectorizer(sublinear_tf=True, stop_words="english", max_features=100_000, dtype=np.float32)
    space = make_pipeline(vectorizer, TruncatedSVD(200, random_state=0), Normalizer())
    documents, vectors = space.fit_transform(texts), space.transform(query_texts)
    with open(run, "w") as file:
        for start in range(0, len(vectors), 256):
            for query, scores in zip(query_ids[start:], vectors[start : start + 256] @ documents.T, strict=False):
                best = np.argpartition(-scores, 10)[:10]
                for rank, row in enumerate(best[np.argsort(-scores[best])], 1):
                    print(query, "Q0", ids[row], rank, scores[row], "scikit-learn", file=file)


if __name__ == "__main__":
    main(*sys.argv[1:])
