"""Numbers, names and long texts as the page writes them."""

from collections.abc import Mapping, Sequence
from typing import Any

NOTHING = "–"
_PHRASES = {"p_value": "p-value", "break_even": "break-even"}
_SPELLINGS = {"f1": "F1", "r2": "R²", "ndcg": "nDCG", "pearson": "Pearson", "spearman": "Spearman", "rand": "Rand"}
_CAPITALS = ("roc", "pr", "auc", "mcc", "mae", "rmse", "nmi", "npmi", "map", "mrr")
_MOST_ITEMS, _LONGEST_VALUE = 12, 400


def written(value: Any) -> str:
    """Any plain value, at a bounded length."""
    if value is None or value != value:
        return NOTHING
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, int):
        return f"{value:,}"
    if isinstance(value, float):
        size = abs(value)
        return f"{value:.1e}" if 0 < size < 1e-3 or size >= 1e12 else f"{value:,.{3 if size < 10 else 1}f}"
    if isinstance(value, Mapping):
        return written([f"{key} {written(item)}" for key, item in value.items()])
    if isinstance(value, list | tuple):
        more = len(value) - _MOST_ITEMS
        return ", ".join(map(written, value[:_MOST_ITEMS])) + f" and {more:,} more" * (more > 0) or NOTHING
    return shortened(str(value), _LONGEST_VALUE)


def shortened(text: str, most: int) -> str:
    """On one line."""
    line = " ".join(text[: 8 * most].split())
    return line if len(line) <= most and len(text) <= 8 * most else f"{line[: most - 1].rstrip()}…"


def percent(share: float) -> str:
    return "<0.1%" if 0 < share < 0.0005 else f"{share:.1%}"


def span(interval: Sequence[float | None] | None) -> str:
    return " to ".join(map(written, interval)) if interval else NOTHING


def spoken(key: str) -> str:
    """The name of a metric or a field, as in `macro F1`."""
    name, at, depth = key.partition("@")
    words = (word.upper() if word in _CAPITALS else _SPELLINGS.get(word, word) for word in name.split("_"))
    return _PHRASES.get(key) or " ".join(words) + at + depth


def capital(text: str) -> str:
    return text if text.startswith(("nDCG", "p-value")) else text[:1].upper() + text[1:]
