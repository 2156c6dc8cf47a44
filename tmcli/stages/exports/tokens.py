"""Each document's terms, as a classifier sees them."""

from collections.abc import Iterator
from itertools import pairwise

import numpy as np

from tmcli.stages.exports.request import Request
from tmcli.stages.stored.tokens import StoredTokens
from tmcli.writers.batches import Batch


def rows(request: Request) -> Iterator[Batch]:
    stored = StoredTokens(request.artifact)
    terms = stored.wording.terms
    names = np.array(terms.names, object)
    for shard, local in request.corpus.locate(request.documents):
        sequences = stored.tokens(shard).take(local).spelled(terms.spelling)
        flat = names[sequences.ids].tolist()
        tokens = [flat[start:end] for start, end in pairwise(sequences.offsets.tolist())]
        yield {"id": request.ids(shard, local), "tokens": tokens}
