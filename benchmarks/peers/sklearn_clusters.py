"""scikit-learn's recipe for clustering texts: TF-IDF, LSA, k-means. It stands alone on purpose."""

import argparse
import gzip
import json

from sklearn.cluster import KMeans
from sklearn.decomposition import TruncatedSVD
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.metrics import normalized_mutual_info_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import Normalizer


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("k", type=int)
    parser.add_argument("paths", nargs="+")
    arguments = parser.parse_args()
    rows = []
    for path in arguments.paths:
        with gzip.open(path, "rt", encoding="utf-8") as lines:
            rows += map(json.loads, lines)
    clusters = make_pipeline(
        TfidfVectorizer(max_df=0.5, min_df=5, stop_words="english"),
        TruncatedSVD(100, random_state=0),
        Normalizer(),
        KMeans(arguments.k, n_init=5, random_state=0),
    ).fit_predict([row["text"] for row in rows])
    print(json.dumps({"metrics": {"nmi": normalized_mutual_info_score([row["label"] for row in rows], clusters)}}))


if __name__ == "__main__":
    main()
