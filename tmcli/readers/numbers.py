"""Numbers as people write them: `3.5`, `3,5`, `1 234,5`, `n/a`."""

import math
import re
import unicodedata
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

from tmcli.readers.cells import MISSING, Faults, as_text, quoted

_SPELLINGS = {
    ".": re.compile(r"[-+]?(\d*|[1-9]\d{0,2}(,\d{2,3})*,\d{3})(\.\d*)?([eE][-+]?\d+)?"),
    ",": re.compile(r"[-+]?(\d*|[1-9]\d{0,2}(\.\d{3})+)(,\d*)?([eE][-+]?\d+)?"),
}
_GROUPING_SPACE = re.compile(r"(?<=\d)[\s'’](?=\d{3}(?!\d))")


def _readings(text: str) -> dict[str, float]:
    """The number under each decimal mark that can spell it."""
    text = _GROUPING_SPACE.sub("", unicodedata.normalize("NFKC", text).replace("−", "-"))
    found = {}
    for mark, spelling in _SPELLINGS.items():
        if spelling.fullmatch(text):
            with suppress(ValueError):
                found[mark] = float(text.replace("," if mark == "." else ".", "").replace(",", "."))
    return {mark: number for mark, number in found.items() if math.isfinite(number)}


class NumberParser:
    """Reads one column, batch after batch. The values that can be read only one way show how to read `1,234`."""

    def __init__(self, decimal: str | None = None) -> None:
        self._given = self._mark = decimal

    def parse(self, cells: Sequence[Any], faults: Faults) -> list[float | None]:
        if set(map(type, cells)) <= {int, float} and all(map(math.isfinite, cells)):
            return list(map(float, cells))
        texts = [as_text(cell).strip() for cell in cells]
        readings = {text: _readings(text) for text in set(texts)}
        shown = {next(iter(found)) for found in readings.values() if len(found) == 1}
        if self._mark is None and len(shown) == 1:
            self._mark = shown.pop()
        numbers: list[float | None] = []
        for position, (cell, text) in enumerate(zip(cells, texts, strict=True)):
            try:
                numbers.append(
                    cell if type(cell) is float and math.isfinite(cell) else self._pick(text, readings[text])
                )
            except ValueError as error:
                faults[position] = f"{quoted(text)} {error}"
                numbers.append(None)
        return numbers

    def _pick(self, text: str, readings: dict[str, float]) -> float | None:
        if text.lower() in MISSING:
            return None
        if not readings:
            raise ValueError("is not a number; if the column holds classes, give it as --label")
        if self._mark in readings:
            return readings[self._mark]
        if self._given:
            raise ValueError(f"is not a number with --decimal {self._given}")
        if len(set(readings.values())) > 1 and "," in text:
            raise ValueError(f"may be {readings['.']:g} or {readings[',']:g}; give --decimal . or --decimal ,")
        return next(iter(readings.values()))


def holds_measurements(cells: Sequence[Any]) -> bool:
    """Whether a column is mostly numbers, and these are fractions or too many to be classes."""
    texts = {text for cell in cells if (text := as_text(cell).strip()).lower() not in MISSING}
    numbers = [list(found.values()) for text in texts if (found := _readings(text))]
    if len(numbers) * 2 <= len(texts):
        return False
    return len(numbers) > 20 or any(not number.is_integer() for found in numbers for number in found)
