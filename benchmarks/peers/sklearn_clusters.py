"""scikit-learn's recipe for clustering texts: TF-IDF, LSA, then k-means or the like. It stands alone on purpose."""

import argparse
import gzip
import json

from sklearn import cluster
from sklearn.decomposition import TruncatedSVD
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.metrics import normalized_mutual_info_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import Normalizer


def gaussian_mixture(k):
    from sklearn.mixture import GaussianMixture

    return GaussianMixture(k, covariance_type="diag", random_state=0)


# By the names of tmcli's methods. scikit-learn has no self-organising map.
METHODS = {
    "kmeans": lambda k: cluster.KMeans(k, n_init=5, random_state=0),
    "mixture": gaussian_mixture,
    "agglomerative": cluster.AgglomerativeClustering,
    "divisive": lambda k: cluster.BisectingKMeans(k, n_init=4, random_state=0),
    "dbscan": lambda _: cluster.DBSCAN(0.7, min_samples=10),
    "hdbscan": lambda _: cluster.HDBSCAN(20, min_samples=10, algorithm="brute", copy=False),
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--method", choices=METHODS, default="kmeans")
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
        METHODS[arguments.method](arguments.k),
    ).fit_predict([row["text"] for row in rows])
    labels = [str(row.get("label", row.get("labels"))) for row in rows]
    print(json.dumps({"metrics": {"nmi": normalized_mutual_info_score(labels, clusters)}}))


if __name__ == "__main__":
    main()
