"""Arrays packed in one memory-mapped file, with a checksum for each block, so that reading a little checks a little."""

import mmap
from collections.abc import Mapping
from pathlib import Path

import numpy as np
import xxhash

from tmcli.arrays import Array, Bytes, Longs, offsets_of
from tmcli.project.array_files import write_array
from tmcli.project.artifact import DamagedArtifactError
from tmcli.project.draft import Draft
from tmcli.project.manifest import Json
from tmcli.project.refs import Ref
from tmcli.retrieval.store import gathered

BLOCK_BYTES = 1 << 15
_ALIGNMENT = 64


def _checksum(data: Bytes, block: int) -> bytes:
    return xxhash.xxh3_64_digest(data[block * BLOCK_BYTES : (block + 1) * BLOCK_BYTES].data)


def write_checked(out: Draft, name: str, arrays: Mapping[str, Array]) -> Json:
    """Write flat arrays as one .npy file of bytes. Returns the contents, which the reader must be handed."""
    places, size = {}, 0
    for key, array in arrays.items():
        places[key] = (size, array.dtype.str, len(array))
        size += -(-array.nbytes // _ALIGNMENT) * _ALIGNMENT
    data = np.zeros(size, np.uint8)
    for key, array in arrays.items():
        data[places[key][0] :][: array.nbytes] = np.ascontiguousarray(array).view(np.uint8)
    write_array(out, name, data)
    checksums = b"".join([_checksum(data, block) for block in range(-(-size // BLOCK_BYTES))])
    return {"bytes": size, "arrays": places, "checksums": checksums.hex()}


class CheckedArrays:
    """No value is handed out before its block has been checked."""

    def __init__(self, ref: Ref, path: Path, contents: Json) -> None:
        self._ref, self._path, self._places = ref, path, contents["arrays"]
        with self._path.open("rb") as file:
            mapped = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)
        self._data = np.frombuffer(mapped, np.uint8)[len(mapped) - contents["bytes"] :]
        self._checksums = bytes.fromhex(contents["checksums"])
        self._checked: set[int] = set()

    def __contains__(self, name: str) -> bool:
        return name in self._places

    def whole(self, name: str) -> Array:
        return self.part(name, 0, self._places[name][2])

    def part(self, name: str, start: int, stop: int) -> Array:
        offset, array = self._unchecked(name)
        first, last = offset + start * array.itemsize, offset + stop * array.itemsize - 1
        for block in range(first // BLOCK_BYTES, last // BLOCK_BYTES + 1):
            self._check(block)
        return array[start:stop]

    def runs(self, names: list[str], offsets: Array, runs: Array) -> tuple[list[Array], Longs]:
        """From each of some parallel arrays, the given runs end to end; and those runs' new offsets."""
        starts, ends = offsets[runs], offsets[runs + 1]
        arrays = [self._unchecked(name)[1] for name in names]
        if len(runs) * BLOCK_BYTES > arrays[0].nbytes:
            arrays = [self.whole(name) for name in names]
        else:
            for start, stop in zip(starts.tolist(), ends.tolist(), strict=True):
                for name in names:
                    self.part(name, start, stop)
        return [gathered(array, starts, ends) for array in arrays], offsets_of(ends - starts)

    def _unchecked(self, name: str) -> tuple[int, Array]:
        offset, dtype, length = self._places[name]
        return offset, np.frombuffer(self._data, dtype, length, offset)

    def _check(self, block: int) -> None:
        if block not in self._checked:
            if _checksum(self._data, block) != self._checksums[8 * block : 8 * block + 8]:
                raise DamagedArtifactError(self._ref, f"{self._path} has been altered")
            self._checked.add(block)
