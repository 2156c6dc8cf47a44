"""NumPy's file formats inside artifacts, read in place from memory maps."""

import io
import math
import struct
import threading
import zipfile
from collections.abc import Mapping
from typing import Any

import numpy as np

from tmcli.arrays import Array
from tmcli.project.artifact import Artifact
from tmcli.project.draft import Draft

_LONGEST_HEADER = 512
# Sizes in a zip file, and the id of an extra field that readers pass over.
_LOCAL_HEADER, _ZIP64_FIELD, _PADDING_FIELD = 30, 20, 0xA220
# NumPy parses a header with `ast`, which in Python 3.11 can fail when two threads are in it.
_parsing_lock = threading.Lock()


def write_array(draft: Draft, name: str, array: Array) -> None:
    with draft.create(name) as file:
        np.save(file, array, allow_pickle=False)


def write_arrays(draft: Draft, name: str, arrays: Mapping[str, Any]) -> None:
    """As `np.savez`, but with each member aligned, so that it can be used where it lies."""
    with draft.create(name) as file, zipfile.ZipFile(file, "w") as archive:
        for key, value in arrays.items():
            array, member = np.asarray(value, order="C"), zipfile.ZipInfo(f"{key}.npy")
            padding = -(file.tell() + _LOCAL_HEADER + len(member.filename) + _ZIP64_FIELD + 4) % 64
            member.extra = struct.pack("<HH", _PADDING_FIELD, padding) + bytes(padding)
            with archive.open(member, "w", force_zip64=True) as stream:
                np.lib.format.write_array_header_1_0(stream, np.lib.format.header_data_from_array_1_0(array))
                stream.write(array.reshape(-1).view(np.uint8).data)


def read_array(artifact: Artifact, name: str) -> Array:
    return _view(artifact.read(name), 0)


def read_arrays(artifact: Artifact, name: str) -> dict[str, Array]:
    """The members of an .npz file. `np.load` would copy each one twice, and check a second checksum."""
    data = artifact.read(name)
    arrays = {}
    with zipfile.ZipFile(artifact.folder / name) as archive:
        for member in archive.infolist():
            name_length, extra_length = struct.unpack_from("<HH", data, member.header_offset + 26)
            view = _view(data, member.header_offset + _LOCAL_HEADER + name_length + extra_length)
            arrays[member.filename.removesuffix(".npy")] = np.require(view, requirements="A")
    return arrays


def _view(data: Any, start: int) -> Array:
    header = io.BytesIO(data[start : start + _LONGEST_HEADER])
    np.lib.format.read_magic(header)
    with _parsing_lock:
        shape, fortran_order, dtype = np.lib.format.read_array_header_1_0(header)
    flat = np.frombuffer(data, dtype, math.prod(shape), start + header.tell())
    return flat.reshape(shape, order="F" if fortran_order else "C")
