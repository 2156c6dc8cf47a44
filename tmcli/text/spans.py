"""Texts laid end to end as UTF-8, and stretches of those bytes."""

from collections.abc import Sequence

import numpy as np

from tmcli.arrays import Array, Bytes, Ints, Longs, offsets_of
from tmcli.frozen import frozen

# Kernels read a few bytes past the end of a token, so this follows the last text.
PADDING = "\n" * 16


@frozen
class PackedTexts:
    """Text `i` starts at byte `offsets[i]`, and a line feed follows it."""

    data: Bytes
    offsets: Longs

    @classmethod
    def of(cls, texts: Sequence[str]) -> "PackedTexts":
        encoded = [text.encode(errors="replace") for text in texts]
        return cls.from_joined(b"\n".join([*encoded, PADDING.encode()]), np.fromiter(map(len, encoded), np.int64))

    @classmethod
    def from_joined(cls, data: bytes, lengths: Array) -> "PackedTexts":
        """From texts, and then PADDING, joined by line feeds."""
        return cls(np.frombuffer(data, np.uint8), offsets_of(lengths.astype(np.int64) + 1))

    def __len__(self) -> int:
        return len(self.offsets) - 1


@frozen
class Spans:
    """Stretches of `data`, each a row (start, end) of `bounds`. Text `i` owns rows `offsets[i]:offsets[i + 1]`."""

    data: Bytes
    bounds: Ints
    offsets: Longs

    @classmethod
    def of_lines(cls, lines: bytes) -> "Spans":
        """One span for each line; every line ends with a line feed."""
        data = np.frombuffer(lines + PADDING.encode(), np.uint8)
        ends = np.flatnonzero(data[: len(lines)] == ord("\n"))
        bounds = np.zeros((len(ends), 2), np.int32)
        bounds[1:, 0], bounds[:, 1] = ends[:-1] + 1, ends
        return cls(data, bounds, np.array([0, len(ends)]))

    def strings(self) -> list[str]:
        data = self.data.tobytes()
        return [data[start:end].decode() for start, end in self.bounds.tolist()]
