"""Writes hits as the lines of a TREC run."""

from collections.abc import Sequence

import numpy as np
import orjson

from tmcli.arrays import Bytes, Floats, Ints, Longs, offsets_of
from tmcli.kernels import kernel
from tmcli.retrieval.trec_files import spaceless
from tmcli.text.spans import Spans

_WORD, _COMMA, _BRACKET = 8, ord(","), ord("]")


def run_lines(
    queries: Sequence[str], sizes: Sequence[int], ids: Sequence[str], places: Ints, scores: Floats, tag: str
) -> memoryview:
    """`sizes` gives each query's number of hits, and `places` each hit's id.

    A score gets just the digits that tell it from any other.
    """
    if not len(scores):
        return memoryview(b"")
    starts = [f"{query} Q0 " for query in spaceless(queries)]
    ranks = [f" {rank} " for rank in range(1, max(sizes) + 1)]
    pieces = Spans.of_lines("\n".join([*starts, *spaceless(ids), *ranks, f" {tag}", ""]).encode())
    digits = orjson.dumps(np.ascontiguousarray(scores), option=orjson.OPT_SERIALIZE_NUMPY)
    offsets, lengths = offsets_of(sizes), np.diff(pieces.bounds).ravel().astype(np.int64)
    room = lengths[: len(starts)] @ np.diff(offsets) + lengths[len(starts) :].take(places).sum() + len(digits)
    lines = np.empty(room + len(scores) * (lengths[-2] + lengths[-1]) + _WORD, np.uint8)
    size = _join_lines(
        len(starts), offsets, places, len(ids), len(lengths) - 1, pieces.data, pieces.bounds,
        np.frombuffer(digits, np.uint8), lines,
    )  # fmt: skip
    return lines[:size].data


def _append(data: Bytes, start: int, end: int, lines: Bytes, size: int) -> int:
    """Copies whole words, so up to seven bytes too many. Compilers turn each inner loop into a single move."""
    at = 0
    while at < end - start:
        word = np.int64(0)
        for byte in range(_WORD):
            word |= np.int64(data[start + at + byte]) << 8 * byte
        for byte in range(_WORD):
            lines[size + at + byte] = word >> 8 * byte
        at += _WORD
    return size + end - start


@kernel
def _join_lines(
    queries: int, offsets: Longs, places: Ints, ids: int, tag: int, data: Bytes, bounds: Ints, scores: Bytes,
    lines: Bytes,
) -> int:  # fmt: skip
    """`bounds` has the queries' pieces, the ids', the ranks' and the tag's. `scores` is a JSON array."""
    size, at = 0, 1
    for query in range(queries):
        for hit in range(offsets[query], offsets[query + 1]):
            id, rank = queries + places[hit], queries + ids + hit - offsets[query]
            size = _append(data, bounds[2 * query], bounds[2 * query + 1], lines, size)
            size = _append(data, bounds[2 * id], bounds[2 * id + 1], lines, size)
            size = _append(data, bounds[2 * rank], bounds[2 * rank + 1], lines, size)
            while scores[at] != _COMMA and scores[at] != _BRACKET:
                lines[size] = scores[at]
                size, at = size + 1, at + 1
            size, at = _append(data, bounds[2 * tag], bounds[2 * tag + 1] + 1, lines, size), at + 1
    return size
