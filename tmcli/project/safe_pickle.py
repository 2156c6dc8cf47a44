"""Pickles of built-in types only. Loading one cannot run code, and no library upgrade can break it.

A checksum follows the pickle, where other readers pass over it, since a model's file travels without its manifest.
"""

import io
import pickle
from typing import IO, Any, NoReturn

import numpy as np

from tmcli.project.hashing import Hasher, hash_bytes

_ARRAY = "__array__"
_SCALARS = (str, bytes, int, float, bool, type(None))
_CHECKSUM_MARK, _CHECKSUM_BYTES = b"\nxxh3 ", 32


def dump(value: Any, file: IO[bytes]) -> None:
    pickler = pickle.Pickler(hashed := _Hashed(file), protocol=5)
    pickler.fast = True  # Without the memo, equal values give equal bytes.
    pickler.dump(_plain(value))
    file.write(_CHECKSUM_MARK + hashed.hasher.hexdigest().encode())


def loads(data: Any) -> Any:
    """Raises ValueError where the data is not such a pickle."""
    end = len(data) - len(_CHECKSUM_MARK) - _CHECKSUM_BYTES
    has_checksum = data[end:-_CHECKSUM_BYTES] == _CHECKSUM_MARK
    if has_checksum and hash_bytes(memoryview(data)[:end]).encode() != data[-_CHECKSUM_BYTES:]:
        raise ValueError("it has been altered since it was written")
    try:
        return _restored(_Unpickler(io.BytesIO(data)).load(), set())
    except Exception as error:  # The pickle module documents no fixed set of errors.
        raise ValueError(str(error) or type(error).__name__) from None


class _Hashed:
    def __init__(self, file: IO[bytes]) -> None:
        self._file, self.hasher = file, Hasher()

    def write(self, data: Any) -> None:
        self.hasher.update(data)
        self._file.write(data)


class _Unpickler(pickle.Unpickler):
    def find_class(self, module: str, name: str) -> NoReturn:
        raise pickle.UnpicklingError(f"it names the Python object {module}.{name}, and only plain data is loaded")


def _plain(value: Any) -> Any:
    if isinstance(value, np.ndarray):
        content = np.ascontiguousarray(value).reshape(-1).view(np.uint8).data.toreadonly()
        return {_ARRAY: value.dtype.str, "shape": list(value.shape), "bytes": pickle.PickleBuffer(content)}
    if isinstance(value, dict):
        return {key: _plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return list(value) if set(map(type, value)) <= {str} else [_plain(item) for item in value]
    if isinstance(value, np.generic):
        return value.item()
    if type(value) not in _SCALARS:
        raise TypeError(f"a {type(value).__name__} is not plain data")
    return value


def _restored(value: Any, seen: set[int]) -> Any:
    if not isinstance(value, list | dict):
        return value
    # A few bytes that hold one list twice, at each of many levels, would unfold without end.
    if id(value) in seen:
        raise ValueError("it holds one part in two places")
    seen.add(id(value))
    if isinstance(value, list):
        return value if set(map(type, value)) <= {str} else [_restored(item, seen) for item in value]
    if _ARRAY not in value:
        return {key: _restored(item, seen) for key, item in value.items()}
    dtype = np.dtype(value[_ARRAY])
    if dtype.kind not in "biuf":
        raise ValueError(f"it holds an array of {dtype}, not of numbers")
    return np.frombuffer(value["bytes"], dtype).reshape(value["shape"])
