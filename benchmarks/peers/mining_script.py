"""What one would write in place of each miner: reads a JSON Lines file, and prints the twenty best rows."""

import gzip
import json
import re
import sys

TOP = 20


def counted(rows, **options):
    from sklearn.feature_extraction.text import CountVectorizer

    vectorizer = CountVectorizer(**{"stop_words": "english", "min_df": 2, **options})
    return vectorizer.fit_transform(row["text"] for row in rows), vectorizer.get_feature_names_out()


def weighted(rows):
    from sklearn.feature_extraction.text import TfidfTransformer

    counts, words = counted(rows)
    return TfidfTransformer(sublinear_tf=True).fit_transform(counts), words


def best(scores):
    return (-scores).argsort()[:TOP]


def keywords(rows):
    weights, words = weighted(rows)
    return words[best(weights.power(2).sum(axis=0).A1)]


def phrases(rows):
    import numpy as np

    counts, grams = counted(rows, ngram_range=(1, 3), min_df=3)
    uses, total = dict(zip(grams, counts.sum(axis=0).A1.tolist(), strict=True)), counts.sum()
    cuts = [(gram, *gram.split(" ", 1)) for gram in grams if " " in gram]
    both, first, second = (np.array([uses[gram] for gram in side], float) for side in zip(*cuts, strict=True))
    return [cuts[n][0] for n in best(both * np.log(both * total / first / second))]


def rules(rows):
    import fim

    counts, _ = counted(rows, binary=True, max_df=0.6, max_features=300)
    size = 3 if len(rows) > 1000 else 2  # In a few long documents, nearly every three terms are frequent.
    found = fim.arules(counts.tolil().rows.tolist(), supp=0.2, conf=50, zmin=2, zmax=size, report="l")
    return sorted(found, key=lambda rule: -rule[2])[:TOP]


def links(rows):
    import numpy as np

    counts, words = counted(rows, binary=True, max_df=0.6, max_features=3000)
    both, sizes = (counts.T @ counts).tocoo(), counts.sum(axis=0).A1
    kept = (both.row < both.col) & (both.data >= 3)
    first, second, shared = both.row[kept], both.col[kept], both.data[kept]
    npmi = np.log(shared * len(rows) / sizes[first] / sizes[second]) / np.log(len(rows) / shared)
    return [words[[first[n], second[n]]] for n in best(npmi * np.log1p(shared))]


def outliers(rows):
    import numpy as np
    from sklearn.neighbors import NearestNeighbors

    weights, _ = weighted(rows)
    references = weights[np.random.default_rng(0).permutation(len(rows))[:4000]]
    distances, _ = NearestNeighbors(n_neighbors=21, metric="cosine").fit(references).kneighbors(weights)
    return [rows[n]["id"] for n in best(distances[:, 1:].mean(axis=1))]


def trends(rows):
    import numpy as np

    counts, words = counted(rows, max_features=3000)
    years, places = np.unique([int(row["date"][:4]) for row in rows], return_inverse=True)
    table = (places == np.arange(len(years))[:, None]) @ counts
    shares = table / table.sum(axis=1, keepdims=True)
    return words[best(np.polyfit(years, shares / shares.mean(axis=0), 1)[0])]


def concordance(rows):
    pattern = re.compile(r"\bpeople\b", re.IGNORECASE)
    hits = [(row["text"], found.start()) for row in rows for found in pattern.finditer(row["text"])]
    return [text[max(at - 40, 0) : at + 46] for text, at in hits[:TOP]]


if __name__ == "__main__":
    miner, path = sys.argv[1:]
    with gzip.open(path, "rt", encoding="utf-8") as lines:
        print(*globals()[miner]([json.loads(line) for line in lines]), sep="\n")
