"""The registry of suites.

A suite is a module with `CORPORA`, the names of the corpora it runs on, and `plan(corpus, scratch) -> Race`.
The folder `scratch` lasts for the whole race, for prepared inputs and shared projects.
"""

from benchmarks.suites import (
    accuracy,
    cluster_methods,
    clustering,
    pipeline,
    predict,
    ranking,
    reading,
    search,
    startup,
    topics,
)

SUITES = {
    "pipeline": pipeline,
    "startup": startup,
    "reading": reading,
    "accuracy": accuracy,
    "predict": predict,
    "search": search,
    "ranking": ranking,
    "clustering": clustering,
    "cluster-methods": cluster_methods,
    "topics": topics,
}
