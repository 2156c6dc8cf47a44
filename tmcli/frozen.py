"""Frozen dataclasses that are quick to define.

`dataclass(frozen=True)` compiles six methods for each class, which would be a fifth of a short command's time.
Here only `__init__` is compiled, the other methods are shared, and it is mypy that refuses an assignment.
"""

from dataclasses import dataclass, field, fields
from typing import Any, TypeVar, dataclass_transform

T = TypeVar("T")


@dataclass_transform(frozen_default=True, field_specifiers=(field,))
def frozen(cls: type[T]) -> type[T]:
    # Without a docstring, `dataclass` would inspect the signature to make one.
    given = {"__doc__": cls.__doc__ or cls.__name__, "__eq__": _equals, "__hash__": _hash, "__repr__": _repr}
    for name, member in given.items():
        setattr(cls, name, member)
    return dataclass(cls, repr=False, eq=False)


def _values(record: Any) -> dict[str, Any]:
    return {each.name: getattr(record, each.name) for each in fields(record)}


def _equals(record: Any, other: Any) -> Any:
    return _values(record) == _values(other) if type(other) is type(record) else NotImplemented


def _hash(record: Any) -> int:
    return hash(tuple(_values(record).values()))


def _repr(record: Any) -> str:
    return f"{type(record).__qualname__}({', '.join(f'{name}={value!r}' for name, value in _values(record).items())})"
