"""Each document's terms, as a classifier sees them."""

from collections.abc import Iterator

import numpy as np
import polars as pl

from tmcli.arrays import Longs, owners
from tmcli.stages.exports.request import Request
from tmcli.stages.stored.tokens import StoredTokens
from tmcli.writers.batches import Columns


def rows(request: Request) -> Iterator[Columns]:
    stored = StoredTokens(request.artifact)
    terms = stored.wording.terms
    names = pl.Series("tokens", terms.names, pl.String)

    def batch(shard: int, local: Longs) -> Columns:
        sequences = stored.tokens(shard).take(local).spelled(terms.spelling)
        flat = pl.DataFrame({"row": owners(sequences.offsets), "tokens": names[sequences.ids]}).set_sorted("row")
        tokens = flat.group_by("row", maintain_order=True).agg("tokens")["tokens"]
        if (is_empty := np.diff(sequences.offsets) == 0).any():
            places = np.where(is_empty, len(tokens), np.cumsum(~is_empty) - 1)
            tokens = tokens.append(pl.Series([[]], dtype=tokens.dtype))[places]
        return {"id": request.ids(shard, local), "tokens": tokens}

    return request.by_shard(batch)
