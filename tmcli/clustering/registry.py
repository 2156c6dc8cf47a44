"""The clustering methods and reductions by name, and the flags that each takes. Imports none of their code."""

from tmcli.frozen import frozen

MOST_CLUSTERS = 1000
# A divisive tree is grown this far whatever k is, so that it can be cut again.
DIVISIVE_LEAVES = 64
LINKAGES = ("ward", "average", "complete", "single")
METRICS = ("cosine", "euclidean")
# Each with its usual number of dimensions, if it has a choice.
REDUCTIONS = {"none": 0, "standard": 0, "lsa": 100, "pca": 100, "autoencoder": 32, "spectral": 64}


@frozen
class Method:
    # In tmcli.clustering.methods.
    location: str
    # What is done to sparse vectors first, unless `--reduce` says otherwise.
    reduction: str
    flags: tuple[str, ...]


METHODS = {
    "auto": Method("auto:fit", "none", ("k",)),
    "kmeans": Method("kmeans:fit", "none", ("k", "metric")),
    "mixture": Method("auto:fit_soft", "none", ("k",)),
    "agglomerative": Method("agglomerative:fit", "spectral", ("k", "linkage")),
    "divisive": Method("divisive:fit", "spectral", ("k",)),
    "dbscan": Method("density:fit_dbscan", "spectral", ("eps", "min_size")),
    "hdbscan": Method("density:fit_hdbscan", "spectral", ("min_size",)),
    "som": Method("som:fit", "spectral", ("k", "grid")),
}
