"""Things beside a text's content that give its label away: header fields, closing lines, columns and marker words."""

import re
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np

from tmcli.arrays import Array, Longs, owners
from tmcli.frozen import frozen
from tmcli.readers.cells import as_text
from tmcli.sparse import Csr
from tmcli.text.header_blocks import header_block_end
from tmcli.truth import Truth

_FIELD = re.compile(r"([^\W\d][\w .-]{0,40}): *(\S.*)")
_FIELD_LINES, _CLOSING_LINES = 5, 4
_FEWEST = 10
# The share of the way from guessing the commonest class to being always right.
_LEAST_GAIN = 0.2
_RANGES = 20
_MARKER_RECALL, _MARKER_PRECISION = 0.95, 0.98


@frozen
class Shortcut:
    # "header", "signature", "opening", "column" or "word".
    kind: str
    name: str
    # Of guessing by it alone, and of guessing the commonest class.
    accuracy: float
    baseline: float
    # Each a `value`, the `label` that it points to, and the `documents` that have both.
    examples: list[dict[str, Any]]


def in_lines(texts: Sequence[str], truth: Truth) -> Iterator[Shortcut]:
    """`truth` has one class for each text."""
    clues: dict[tuple[str, str], list[tuple[int, str]]] = {}
    spellings: dict[str, str] = {}
    for row, text in enumerate(texts):
        lines = text.strip().splitlines()
        body_start = header_block_end(lines, 0)
        for line in lines[: body_start or _FIELD_LINES] if lines[1:] else ():
            if field := _FIELD.match(line):
                name = spellings.setdefault(field[1].lower(), field[1])
                clues.setdefault(("header", name), []).append((row, field[2]))
        body = [line for line in lines[body_start or 0 :] if line.strip()]
        if body[1:] and not body_start and not _FIELD.match(body[0]):
            clues.setdefault(("opening", "first line"), []).append((row, body[0]))
        closing = [(row, line) for line in body[1:][-_CLOSING_LINES:] if any(map(str.isalpha, line))]
        clues.setdefault(("signature", "last lines"), []).extend(closing)
    for (kind, name), found in clues.items():
        yield from _judged(kind, name, found, truth)


def in_columns(columns: Mapping[str, Sequence[Any]], truth: Truth) -> Iterator[Shortcut]:
    for name, cells in columns.items():
        yield from _judged("column", name, list(enumerate(_in_ranges([*map(as_text, cells)]))), truth)


def in_words(table: Csr, words: Sequence[str], truth: Truth) -> Iterator[Shortcut]:
    """Words that nearly all documents of a class have, and hardly any other. `table` has a row for each document."""
    by_class, sizes = table.sum_rows(*truth.members(), presence=True), truth.class_sizes()
    classes, hits, totals = owners(by_class.indptr), by_class.data, table.row_counts()[by_class.indices]
    is_marker = (hits >= np.maximum(_MARKER_RECALL * sizes[classes], 2 * _FEWEST)) & (
        hits >= _MARKER_PRECISION * totals
    )
    # In a class that is nearly the whole corpus, any common word would pass.
    is_marker &= totals - hits <= 0.1 * (len(truth) - sizes[classes]) - 1
    if not len(markers := np.flatnonzero(is_marker)):
        return
    markers = markers[np.argsort(-hits[markers], kind="stable")]
    firsts = markers[np.sort(np.unique(classes[markers], return_index=True)[1])]
    examples = [
        {"value": words[by_class.indices[at]], "label": truth.classes[classes[at]], "documents": int(hits[at])}
        for at in firsts.tolist()
    ]
    right = hits[firsts].sum() + np.delete(sizes, classes[firsts]).max(initial=0)
    baseline = float(sizes.max() / len(truth))
    if _is_gain(accuracy := float(right / len(truth)), baseline, len(truth)):
        yield Shortcut("word", ", ".join(str(e["value"]) for e in examples[:3]), accuracy, baseline, examples[:3])


def _in_ranges(values: list[str]) -> list[str]:
    """Many different numbers become ranges of about equal size; anything else stays as it is."""
    try:
        numbers = np.array([float(value or "nan") for value in values])
    except ValueError:
        return values
    if len(np.unique(finite := numbers[np.isfinite(numbers)])) <= _RANGES:
        return values
    edges = np.unique(np.quantile(finite, np.linspace(0, 1, min(_RANGES, len(finite) // 5) + 1)))
    names = [f"{low:g} to {high:g}" for low, high in zip(edges, edges[1:], strict=False)]  # noqa: RUF007
    places = np.searchsorted(edges[1:-1], numbers, side="right").tolist()
    return [names[place] if known else "" for place, known in zip(places, np.isfinite(numbers), strict=True)]


def _judged(kind: str, name: str, clues: list[tuple[int, str]], truth: Truth) -> Iterator[Shortcut]:
    """Each document is given the commonest class of the *other* documents that share a value with it."""
    if len(clues) < _FEWEST:
        return
    numbers: dict[str, int] = {}
    pairs = {(row, numbers.setdefault(" ".join(value.split()), len(numbers))): None for row, value in clues}
    rows, values = np.array([*pairs]).T
    labels, width, sizes = truth.ids[rows], len(truth.classes), truth.class_sizes()
    cells, of_clue, counts = np.unique(values * width + labels, return_inverse=True, return_counts=True)
    own, rivals = counts[of_clue] - 1, _largest_rivals(cells // width, counts)[of_clue]
    certainty = np.maximum(own, rivals) / np.bincount(values)[values]
    # A document goes by its most telling value, or else is given the commonest class, as in a tie.
    order = np.argsort(certainty, kind="stable")
    order = order[(own != rivals)[order]]
    is_right = truth.ids == sizes.argmax()
    is_right[rows[order]] = (own > rivals)[order]
    accuracy, baseline = float(is_right.mean()), float(sizes.max() / len(truth))
    if _is_gain(accuracy, baseline, len(truth)):
        spelled, totals = list(numbers), np.bincount(values)[cells // width]
        best = np.argsort(-(2 * counts - totals), kind="stable")[:3]
        examples = [
            {"value": spelled[cell // width][:200], "label": truth.classes[cell % width], "documents": count}
            for cell, count in zip(cells[best].tolist(), counts[best].tolist(), strict=True)
        ]
        yield Shortcut(kind, name, accuracy, baseline, examples)


def _largest_rivals(values: Longs, counts: Longs) -> Array:
    """For each count of a value in a class, the highest that the value has in another."""
    order = np.lexsort((-counts, values))
    ranked, starts = np.append(counts[order], 0), np.searchsorted(values[order], values)
    second = np.where(np.append(values[order], -1)[starts + 1] == values, ranked[starts + 1], 0)
    return np.where(order[starts] == np.arange(len(counts)), second, ranked[starts])


def _is_gain(accuracy: float, baseline: float, documents: int) -> bool:
    chance = 4 * np.sqrt(baseline * (1 - baseline) / documents)
    return bool(accuracy - baseline > max(_LEAST_GAIN * (1 - baseline), chance))
