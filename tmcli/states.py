"""Checks what has been restored from a file against the types that its classes declare."""

from dataclasses import fields, is_dataclass
from types import UnionType
from typing import Any, TypeVar, Union, get_args, get_origin

T = TypeVar("T")
_ACCEPTED: dict[Any, tuple[type, ...]] = {float: (int, float), int: (int,), bool: (bool,), str: (str,)}


def well_typed(restored: T) -> T:
    """A dataclass, unless a field of it, or of one within it, is of another type; then it raises ValueError."""
    assert is_dataclass(restored)
    for field in fields(restored):
        if not _fits(getattr(restored, field.name), field.type):
            raise ValueError(f"its {field.name} part is of the wrong kind")
    return restored


def _fits(value: Any, wanted: Any) -> bool:
    kind, parts = get_origin(wanted) or wanted, get_args(wanted)
    if kind in (Union, UnionType):
        return any(_fits(value, part) for part in parts)
    if kind in _ACCEPTED:
        return isinstance(value, _ACCEPTED[kind]) and (type(value) is not int or abs(value) < 2**63)
    if is_dataclass(value):
        return isinstance(kind, type) and (kind is Any or isinstance(value, kind)) and well_typed(value) is value
    if getattr(kind, "__name__", "") in ("ndarray", "NDArray"):
        return _is_array_of(value, next(iter(get_args(parts[-1])), parts[-1]))
    if kind is dict:
        return isinstance(value, dict) and _all_fit(value, parts[0]) and _all_fit(value.values(), parts[1])
    # A tuple is stored as a list, and either will do for the other.
    if kind is tuple and parts[-1] is not ...:
        return isinstance(value, list | tuple) and len(value) == len(parts) and all(map(_fits, value, parts))
    if kind in (list, tuple, frozenset):
        return isinstance(value, list | tuple | frozenset) and _all_fit(value, parts[0])
    return kind is Any or not isinstance(kind, type) or isinstance(value, kind)


def _all_fit(values: Any, wanted: Any) -> bool:
    return set(map(type, values)) <= {str} if wanted is str else all(_fits(value, wanted) for value in values)


def _is_array_of(value: Any, scalar: Any) -> bool:
    """Of any width: what needs one very width says so itself."""
    import numpy as np

    families = [family for family in (np.floating, np.integer, np.bool_) if issubclass(scalar, family)]
    return isinstance(value, np.ndarray) and value.ndim > 0 and all(np.issubdtype(value.dtype, f) for f in families)
