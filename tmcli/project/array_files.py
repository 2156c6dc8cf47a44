"""NumPy's file formats inside artifacts, read in place from memory maps."""

import io
import math
import struct
import zipfile
from collections.abc import Mapping
from typing import Any

import numpy as np

from tmcli.arrays import Array
from tmcli.project.artifact import Artifact
from tmcli.project.draft import Draft

_LONGEST_HEADER = 512


def write_array(draft: Draft, name: str, array: Array) -> None:
    with draft.create(name) as file:
        np.save(file, array, allow_pickle=False)


def write_arrays(draft: Draft, name: str, arrays: Mapping[str, Any]) -> None:
    with draft.create(name) as file:
        np.savez(file, **arrays)


def read_array(artifact: Artifact, name: str) -> Array:
    return _view(artifact.read(name), 0)


def read_arrays(artifact: Artifact, name: str) -> dict[str, Array]:
    """The members of an .npz file. `np.load` would copy each one twice, and check a second checksum."""
    data = artifact.read(name)
    arrays = {}
    with zipfile.ZipFile(artifact.folder / name) as archive:
        for member in archive.infolist():
            name_length, extra_length = struct.unpack_from("<HH", data, member.header_offset + 26)
            view = _view(data, member.header_offset + 30 + name_length + extra_length)
            arrays[member.filename.removesuffix(".npy")] = np.require(view, requirements="A")
    return arrays


def _view(data: Any, start: int) -> Array:
    header = io.BytesIO(data[start : start + _LONGEST_HEADER])
    np.lib.format.read_magic(header)
    shape, fortran_order, dtype = np.lib.format.read_array_header_1_0(header)
    flat = np.frombuffer(data, dtype, math.prod(shape), start + header.tell())
    return flat.reshape(shape, order="F" if fortran_order else "C")
