"""Builds HTML and SVG as trees, so that a string is always text and never markup."""

import re
from collections.abc import Iterable, Iterator
from typing import TypeAlias
from xml.etree.ElementTree import Element

from tmcli.escaping import inert_lines

Content: TypeAlias = "Element | str | Iterable[Content] | None"
_NOT_XML = re.compile("[\ud800-\udfff\ufffe\uffff]")


def el(spec: str, *content: Content, **attributes: str | float | None) -> Element:
    """`spec` is a tag and its classes, as in `p.note.small`. An underscore in an attribute's name is a hyphen."""
    tag, *classes = spec.split(".")
    element = Element(tag, {"class": names} if (names := " ".join(filter(None, classes))) else {})
    for name, value in attributes.items():
        if value is not None:
            element.set(name.replace("_", "-"), _clean(value) if isinstance(value, str) else f"{round(value, 2):g}")
    for item in flattened(content):
        if isinstance(item, Element):
            element.append(item)
        elif len(element):
            element[-1].tail = (element[-1].tail or "") + _clean(item)
        else:
            element.text = (element.text or "") + _clean(item)
    return element


def flattened(content: Content) -> Iterator[Element | str]:
    if isinstance(content, Element | str):
        yield content
    elif content is not None:
        for item in content:
            yield from flattened(item)


def _clean(text: str) -> str:
    return text if text.isprintable() else _NOT_XML.sub("\ufffd", inert_lines(text))
