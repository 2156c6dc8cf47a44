"""The topic models by name. Imports none of their code."""

MOST_TOPICS = 500
# Each is a module of this package, with `fit(vectors, weighted, k, seed) -> Topics`.
METHODS = ("nmf", "lda", "lsa")
