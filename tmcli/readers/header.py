"""Where a table's header is, if it has one, and what its columns are then called."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

from tmcli.readers import cells, names

Row = Sequence[Any]

_MOST_TITLE_ROWS = 20
_SAMPLE_ROWS = 2000
_TOTALS = ("total", "totals", "grand total", "sum")


def count_filled(row: Row) -> int:
    return len(cells.filled(row))


def locate(rows: Sequence[Row], header: bool | None, wanted: frozenset[str]) -> tuple[int, bool]:
    """How many title rows stand above the table, and whether it begins with a header."""
    if header is False:
        return 0, False
    sample = rows[:_SAMPLE_ROWS]
    filled = [count_filled(row) for row in sample[:200]]
    typical = max(Counter(filled).items(), key=lambda item: item[::-1])[0]
    # Titles are narrower than the header: a heading, or a caption and its value.
    candidates = [
        at
        for at in range(min(len(sample), _MOST_TITLE_ROWS))
        if at == 0 or (max(filled[:at]) <= max(filled[at] - 1, 1) and max(filled[:at]) <= max(2, typical // 2))
    ]
    known = {at: names.count_known(sample[at], wanted) for at in candidates if _may_be_names(sample, at)}
    if not any(known.values()):
        # Under a row of group names or a wide title, it takes a row that is mostly usual names.
        counts = {at: names.count_known(row, wanted) for at, row in enumerate(sample[:_MOST_TITLE_ROWS])}
        known = {at: count for at, count in counts.items() if count >= 2 and count * 2 > filled[at]}
    if any(known.values()):
        return max(known, key=lambda at: (known[at], filled[at], -at)), True
    start = next((at for at in candidates if filled[at] >= typical), 0)
    if start and _stands_out(sample[start], sample[start + 1 :]):
        return start, True
    # Rows above a table that has no header are data, unless they do not even have its width.
    start = start if all(len(row) < len(sample[start]) for row in sample[:start]) else 0
    return start, header or _stands_out(sample[start], sample[start + 1 :])


def is_total(row: Row) -> bool:
    texts = cells.filled(row)
    return len(texts) > 1 and texts[0].rstrip(":").lower() in _TOTALS and all(map(cells.is_numeric, texts[1:]))


def column_names(header: Row, width: int) -> list[str]:
    """Distinct names; a column without one is called by its position, as `column3`."""
    found: dict[str, None] = {}
    for position in range(width):
        name = " ".join(cells.as_text(header[position]).split()) if position < len(header) else ""
        name = base = name.lstrip("\ufeff") or f"column{position + 1}"
        copies = 1
        while name in found:
            copies += 1
            name = f"{base}_{copies}"
        found[name] = None
    return list(found)


def _may_be_names(rows: Sequence[Row], at: int) -> bool:
    """Whether a row is a header and not data whose label happens to be `question` or `review`."""
    row = rows[at]
    known = names.count_known(row, frozenset())
    if known >= 2 or (at == 0 and count_filled(row) == 1 and len(row) == 1):
        return True
    texts = cells.filled(row)
    if at and len(texts) == 1 and not names.is_among(texts[0], ["text"]):
        return False
    body = [other for other in rows[at + 1 :] if other != row]
    recurs = any(_recurs(cell, _column(body, position)) for position, cell in enumerate(row))
    return not recurs and not any(len(text.split()) > 12 for text in texts)


def _column(rows: Sequence[Row], position: int) -> list[Any]:
    return [row[position] for row in rows if position < len(row)]


def _recurs(cell: Any, column: list[Any]) -> bool:
    return bool(cells.as_text(cell).strip()) and cell in column and cells.is_categorical([cell, *column])


def _stands_out(row: Row, body: Sequence[Row]) -> bool:
    """Whether a row of unknown names differs from the rows below it as a header does."""
    texts = [cells.as_text(cell).strip() for cell in row]
    if len(texts) > 1 and texts in ([str(n) for n in range(len(texts))], ["", *map(str, range(len(texts) - 1))]):
        return True  # A data frame's default names.
    body = [other for other in body if other != row]
    above_numbers = above_prose = above_classes = False
    for position, text in enumerate(texts):
        column = _column(body, position)
        values = [value for value in cells.filled(column[:100]) if value.lower() not in cells.MISSING]
        if not text or not values:
            continue
        if all(map(cells.is_numeric, values)):
            if cells.is_numeric(text):
                return False
            above_numbers = True
        elif _recurs(row[position], column):
            return False
        above_classes |= cells.is_categorical(column) and len(set(cells.filled(column))) * 20 <= len(column)
        above_prose |= cells.wordiness(column[:100]) >= max(2, 2 * cells.wordiness([text]))
    like_names = all(
        len(text) <= 30 and len(text.split()) <= 3 and not text.endswith((".", "!", "?")) for text in texts
    )
    if len(texts) == 1:
        return like_names and above_prose and cells.wordiness(texts) == 1
    return above_numbers or (like_names and above_prose) or above_classes
