"""Matrix Market's coordinate format, a piece at a time. SciPy writes the same bytes, but only of a whole matrix."""

import numpy as np
import orjson

from tmcli.arrays import Bytes, Ints, Longs
from tmcli.kernels import kernel
from tmcli.sparse import Csr

_ZERO, _POINT, _MINUS, _PLUS, _COMMA, _SPACE, _LINE_END, _SMALL_E, _CAPITAL_E = b"0.-+, \neE"
# Of a value such as -1.23456789E-10, with two spaces and the line's end.
_LONGEST_VALUE = 18


def header(rows: int, columns: int, entries: int) -> bytes:
    return f"%%MatrixMarket matrix coordinate real general\n%\n{rows} {columns} {entries}\n".encode()


def lines(matrix: Csr, rows_before: int) -> bytes:
    """One for each entry but zeros, in order."""
    if not np.isfinite(matrix.data).all():
        raise ValueError("a value is not finite")
    matrix = matrix.transposed().transposed()  # This sorts each row.
    # The fewest digits that tell each value, and a comma after it.
    values = np.frombuffer(orjson.dumps(matrix.data, option=orjson.OPT_SERIALIZE_NUMPY)[1:-1] + b",", np.uint8)
    text = np.empty(len(matrix.data) * (len(f"{rows_before + len(matrix)}{matrix.width}") + _LONGEST_VALUE), np.uint8)
    return text[: _spell(matrix.indptr, matrix.indices, len(matrix), rows_before, values, text)].tobytes()


def _length(number: int) -> int:
    length, limit = 1, 10
    while number >= limit:
        length, limit = length + 1, limit * 10
    return length


def _put(number: int, text: Bytes, at: int) -> int:
    end, left = at + _length(number), np.uint64(number)
    for place in range(end - 1, at - 1, -1):
        text[place], left = np.uint64(_ZERO) + left % np.uint64(10), left // np.uint64(10)
    return end


def _parsed(values: Bytes, at: int) -> tuple[int, int, int]:
    """A decimal without its sign: the digits but trailing zeros, their power of ten, and where the next one starts."""
    digits, power, is_fraction = 0, 0, False
    while values[at] != _COMMA and values[at] != _SMALL_E:
        if values[at] == _POINT:
            is_fraction = True
        else:
            digits, power = digits * 10 + values[at] - _ZERO, power - is_fraction
        at += 1
    exponent, sign = 0, 1
    while values[at] != _COMMA:
        if values[at] == _MINUS:
            sign = -1
        elif values[at] != _SMALL_E and values[at] != _PLUS:
            exponent = exponent * 10 + values[at] - _ZERO
        at += 1
    while digits and digits % 10 == 0:
        digits, power = digits // 10, power + 1
    return digits, power + sign * exponent, at + 1


@kernel
def _spell(indptr: Longs, indices: Ints, rows: int, rows_before: int, values: Bytes, text: Bytes) -> int:
    read = size = 0
    for row in range(rows):
        for entry in range(indptr[row], indptr[row + 1]):
            is_negative = values[read] == _MINUS
            digits, power, read = _parsed(values, read + is_negative)
            if not digits:
                continue
            size = _put(rows_before + row + 1, text, size)
            text[size] = _SPACE
            size = _put(indices[entry] + 1, text, size + 1)
            text[size], text[size + 1] = _SPACE, _MINUS
            start = size + 1 + is_negative
            # The first digit steps aside for the point.
            size = _put(digits, text, start + 1)
            power += size - start - 2
            text[start], text[start + 1] = text[start + 1], _POINT
            size -= digits < 10
            if power:
                text[size], text[size + 1] = _CAPITAL_E, _MINUS
                size = _put(abs(power), text, size + 1 + (power < 0))
            text[size] = _LINE_END
            size += 1
    return size
