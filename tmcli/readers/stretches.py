"""Character spans, and the relations between them, in the shapes that annotation tools export."""

from collections.abc import Sequence
from itertools import pairwise
from typing import Any

Stretch = tuple[int, int, str]
# For each offset into a text, the number of the character there; None in the middle of one.
Places = Sequence[int | None]
_STARTS, _ENDS = ("start", "start_offset", "begin"), ("end", "end_offset")
_LABELS = ("label", "type", "entity", "tag", "labels")
_ENDPOINTS = (("from_id", "to_id"), ("head_span", "child_span"), ("head", "child"), ("head", "tail"), ("from", "to"))


class ImpossibleError(Exception):
    """Its message says what is wrong with a record's spans or relations."""


def is_span(item: Any) -> bool:
    if isinstance(item, dict):
        return _first(item, _STARTS) is not None and _first(item, _ENDS) is not None
    return isinstance(item, list) and len(item) > 2 and not isinstance(item[0], str | list | dict)


def unwrapped(cell: Any) -> Any:
    """Label Studio's full export has a list of annotations, each with its spans in `result`. The last one counts."""
    if not (isinstance(cell, list) and cell and isinstance(cell[-1], dict) and type(cell[-1].get("result")) is list):
        return cell
    if cell[-1].get("was_cancelled"):
        return None
    return [own["value"] for own in cell[-1]["result"] if isinstance(own, dict) and is_span(own.get("value"))]


def stretches_of(text: str, items: Any, links: Any, places: Places) -> tuple[list[Stretch], list[Stretch]]:
    """The spans in order, without space at their edges; and each relation as the numbers of its spans, and its type."""
    if not isinstance(items, list) or not isinstance(links, list):
        raise ImpossibleError('spans and relations must be lists, as in [[0, 5, "PERSON"]]')
    written = [_stretch(text, item, places) for item in items]
    by_id = {str(item["id"]): own for item, own in zip(items, written, strict=True) if "id" in item}
    known = {own[:2]: own for own in written}

    def endpoint(named: Any) -> Stretch:
        if isinstance(named, dict):  # Prodigy also relates tokens that are in no span.
            own = _stretch(text, {**named, "label": named.get("label") or "_"}, places)
            return known.setdefault(own[:2], own)
        if by_id and str(named) in by_id:
            return by_id[str(named)]
        if not by_id and type(named) is int and 0 <= named < len(written):
            return written[named]
        raise ImpossibleError(f"a relation names the span {named!r}, which the record does not have")

    related = [(endpoint(head), endpoint(tail), kind) for head, tail, kind in map(_link, links)]
    spans = sorted({*written, *known.values()})
    for left, right in pairwise(spans):
        if right[0] < left[1]:
            raise ImpossibleError(
                f"the spans {list(left)} and {list(right)} overlap, and a token can have only one tag"
            )
    numbers = {own: number for number, own in enumerate(spans)}
    return spans, sorted({(numbers[head], numbers[tail], kind) for head, tail, kind in related})


def _first(item: dict[str, Any], keys: tuple[str, ...]) -> Any:
    return next((item[key] for key in keys if item.get(key) is not None), None)


def _name(label: Any) -> str:
    label = label[0] if isinstance(label, list) and len(label) == 1 else label
    return str(label).strip() if isinstance(label, str | int) else ""


def _parts(item: Any) -> tuple[int, int, str]:
    if isinstance(item, dict):
        start, end, label = (_first(item, keys) for keys in (_STARTS, _ENDS, _LABELS))
    else:
        start, end, label = item[:3] if isinstance(item, list) and len(item) > 2 else (None, None, None)
    start, end = (
        int(n) if isinstance(n, float | str) and str(n).removesuffix(".0").isdecimal() else n for n in (start, end)
    )
    if type(start) is not int or type(end) is not int or not _name(label):
        raise ImpossibleError(f"the span {str(item)[:200]} needs a start, an end and a label")
    return start, end, _name(label)


def untrimmed(item: Any, places: Places) -> Stretch:
    start, end, label = parts = _parts(item)
    if not 0 <= start < end < len(places):
        fault = "does not end after it starts" if end <= start else f"is outside the text's {places[-1]:,} characters"
        raise ImpossibleError(f"the span {list(parts)} {fault}")
    if (first := places[start]) is None or (last := places[end]) is None:
        raise ImpossibleError(f"the span {list(parts)} cuts an emoji in two; check --offsets")
    return first, last, label


def _stretch(text: str, item: Any, places: Places) -> Stretch:
    start, end, label = untrimmed(item, places)
    if not (covered := text[start:end]).strip():
        raise ImpossibleError(f"the span {list(_parts(item))} covers only space")
    if isinstance(item, dict) and isinstance(item.get("text"), str) and item["text"].split() != covered.split():
        raise ImpossibleError(f"the span {list(_parts(item))} covers {covered[:80]!r}, not {item['text'][:80]!r}")
    return end - len(covered.lstrip()), start + len(covered.rstrip()), label


def _link(item: Any) -> tuple[Any, Any, str]:
    if isinstance(item, list) and len(item) == 3 and _name(item[2]):
        return item[0], item[1], _name(item[2])
    if isinstance(item, dict) and (kind := _name(_first(item, _LABELS))):
        for head, tail in _ENDPOINTS:
            if head in item and tail in item:
                return item[head], item[tail], kind
    raise ImpossibleError(f"the relation {str(item)[:200]} needs two spans and a type")
