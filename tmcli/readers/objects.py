"""JSON objects as columns, nested fields named by their dotted path."""

import re
from collections.abc import Sequence
from itertools import chain
from operator import itemgetter
from typing import Any

from tmcli.readers import limits
from tmcli.readers.records import Rows
from tmcli.readers.source import Source

# An object with more keys than this is a mapping, such as word counts, and stays one column.
_MOST_NESTED_KEYS = 200
_CHECKED_ROWS = 100
_SURROGATE = re.compile("[\ud800-\udfff]")


def as_rows(source: Source, values: list[Any], lines: list[int]) -> Rows:
    if (kinds := set(map(type, values))) == {str}:
        return Rows({"text": values}, lines)
    if kinds != {dict}:
        kept = [at for at, value in enumerate(values) if _is_object(source, value, lines[at])]
        values, lines = [values[at] for at in kept], [lines[at] for at in kept]
    columns = _columns(values)
    nested = [cells for cells in columns.values() if {dict, list} & set(map(type, cells))]
    if not nested:
        return Rows(columns, lines)
    if any(_too_deep(cells) for cells in nested):
        deep = {at for at, value in enumerate(values) if _too_deep(list(value.values()))}
        for at in sorted(deep):
            source.reject(lines[at], limits.TOO_DEEP)
        kept = [at for at in range(len(values)) if at not in deep]
        return as_rows(source, [values[at] for at in kept], [lines[at] for at in kept])
    return Rows(flattened(columns), lines)


def flattened(columns: dict[str, list[Any]]) -> dict[str, list[Any]]:
    flat = {}
    for name, cells in columns.items():
        kinds = set(map(type, cells))
        objects = [cell if type(cell) is dict else {} for cell in cells] if dict in kinds else []
        if not objects or len(set(chain.from_iterable(objects))) > _MOST_NESTED_KEYS:
            flat[name] = cells
            continue
        if not kinds <= {dict, type(None)}:
            flat[name] = [None if type(cell) is dict else cell for cell in cells]
        flat |= flattened({f"{name}.{key}": inner for key, inner in _columns(objects).items()})
    return flat


def without_surrogates(value: Any) -> Any:
    """Half of a surrogate pair, left where a tweet was cut within an emoji, becomes U+FFFD so that it can be stored."""
    if isinstance(value, str):
        return _SURROGATE.sub("\ufffd", value)
    if isinstance(value, list):
        return list(map(without_surrogates, value))
    if isinstance(value, dict):
        return {without_surrogates(key): without_surrogates(item) for key, item in value.items()}
    return value


def may_be_rounded(objects: list[Any]) -> bool:
    """orjson makes a float of a whole number beyond 64 bits, which a column of ids shows in its first rows."""
    cells = (cell for own in objects[:_CHECKED_ROWS] if type(own) is dict for cell in own.values())
    return any(type(cell) is float and abs(cell) >= 2**63 for cell in cells)


def _is_object(source: Source, value: Any, line: int) -> bool:
    if not isinstance(value, dict):
        source.reject(line, 'the record is not a JSON object, such as {"text": "…"}', str(value)[:2000])
    return isinstance(value, dict)


def _columns(objects: Sequence[dict[str, Any]]) -> dict[str, list[Any]]:
    if len(set(map(len, objects))) == 1:
        try:
            return {key: list(map(itemgetter(key), objects)) for key in objects[0]}
        except KeyError:
            pass
    return {key: [item.get(key) for item in objects] for key in dict.fromkeys(chain.from_iterable(objects))}


def _too_deep(level: list[Any]) -> bool:
    for _ in range(limits.NESTING):
        inner = [value.values() if type(value) is dict else value for value in level if type(value) in (dict, list)]
        if not inner:
            return False
        level = list(chain.from_iterable(inner))
    return True
