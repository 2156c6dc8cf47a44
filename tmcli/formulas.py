"""The apostrophe that keeps a spreadsheet from taking a cell of a CSV file for a formula."""

import re

# A signed number, such as the label -1, is harmless.
_FORMULA = re.compile(r"(?![-+](?:\d+[.,]?\d*|\.\d+)(?:[eE][-+]?\d+)?\Z)\s*[-=+@]")
FORMULA_START = re.compile(r"[-=+@\s]")


def guarded(texts: list[str]) -> list[str]:
    return ["'" + text if not text[:1].isalpha() and _FORMULA.match(text) else text for text in texts]


def unguarded(texts: list[str]) -> list[str]:
    if "'" not in "".join(texts):
        return texts
    return [text[1:] if text[:1] == "'" and _FORMULA.match(text, 1) else text for text in texts]
