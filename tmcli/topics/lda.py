"""Latent Dirichlet allocation by variational Bayes (Blei, Ng and Jordan 2003), started from a rough NMF."""

import numpy as np
from scipy.special import digamma

from tmcli import feedback
from tmcli.arrays import Floats, Ints, Longs
from tmcli.clustering import matrices
from tmcli.clustering.matrices import Matrix
from tmcli.clustering.points import Points
from tmcli.features.weighting import Weighting
from tmcli.kernels import kernel
from tmcli.sparse import Csr
from tmcli.topics.nmf import factorize
from tmcli.topics.result import Topics, Weighted, as_shares

# The Dirichlet priors of a document's topics and of a topic's terms.
DOCUMENT_PRIOR, TERM_PRIOR = 0.1, 0.01
_PASSES, _STEPS_IN_A_PASS = 25, 2
# On raw counts, the commonest words lead every topic, and one text that repeats a word can make a topic of it.
_WEIGHTING = Weighting("log", scaling="none")


def fit(vectors: Points, weighted: Weighted, k: int, seed: int) -> Topics:
    documents, terms = variational(weighted(_WEIGHTING), *factorize(vectors, k, seed, tolerance=2e-3))
    return Topics(as_shares(terms, 0), as_shares(documents, 1))


def variational(counts: Points, mixtures: Floats, terms: Floats, passes: int = _PASSES) -> tuple[Floats, Floats]:
    """From rough weights, the Dirichlet parameters of each document's topics (γ) and each topic's terms (λ)."""
    k = terms.shape[1]
    # A weight of zero would stay so.
    term_odds = as_shares(terms, 0) + np.float32(0.1 / len(terms))
    lengths = counts.product(np.ones((counts.width, 1)))
    documents = DOCUMENT_PRIOR + lengths * as_shares(as_shares(mixtures, 1) + 0.3 / k, 1)

    def step(block: Matrix, rows: Longs) -> Floats:
        assert isinstance(block, Csr)
        ratios = block.with_data(np.empty_like(block.data))
        for _ in range(_STEPS_IN_A_PASS):
            odds = _odds(documents[rows], 1)
            _divide(block.indptr, block.indices, block.data, len(block), odds, term_odds, k, ratios.data)
            documents[rows] = DOCUMENT_PRIOR + odds * matrices.product(ratios, term_odds)
        return matrices.transposed_product(ratios, odds)

    with feedback.progress("Refining topics", passes) as advance:
        for done in range(passes):
            terms = TERM_PRIOR + term_odds * counts.total(step)
            term_odds = _odds(terms, 0)
            advance(done + 1)
    return documents, terms


def _odds(parameters: Floats, axis: int) -> Floats:
    """The exponential of the expected logarithm of a Dirichlet variable, kept within the range of normal floats."""
    expected = digamma(parameters) - digamma(parameters.sum(axis=axis, keepdims=True))
    return np.exp(np.maximum(expected, -35))  # type: ignore[no-any-return]


@kernel
def _divide(
    indptr: Longs, indices: Ints, data: Floats, rows: int, documents: Floats, terms: Floats, k: int, ratios: Floats
) -> None:
    """Each count over what the model expects there."""
    for row in range(rows):
        for at in range(indptr[row], indptr[row + 1]):
            expected = np.float32(0)
            for topic in range(k):
                expected += documents[row * k + topic] * terms[indices[at] * k + topic]
            ratios[at] = data[at] / expected
