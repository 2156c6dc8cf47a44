import random

import pytest
import regex

from tmcli.text import patterns
from tmcli.text.spans import PackedTexts

RUNS = [r"\w\w+", r"(?u)\b\w\w+\b", r"\S+", r"[a-z]{2,}", r"\p{L}\p{L}{2,}", r"[^,]+", r"[\w'-]+", r"\d+", r"[^\W\d]+"]
OTHERS = [
    r"\b\w+",
    r"\b[a-z]+\b",
    r"\w+\b",
    r"\w+?",
    r"\w\S+",
    r"\w{2,3}",
    r"[[:alpha:]]+",
    r"[]a]+",
    r"[^]a]+",
    r"\w*",
]


@pytest.mark.parametrize("pattern", [*RUNS, *OTHERS])
@pytest.mark.parametrize("alphabet", ["abZ_1 ,'-]\n", "ab ,é\u0301कि中😀٣\u200d\n"])
def test_tokens_are_those_of_a_search(pattern, alphabet):
    draw = random.Random(0)
    texts = ["".join(draw.choices(alphabet, k=draw.randrange(25))) for _ in range(200)]
    spans = patterns.match_tokens(PackedTexts.of(texts), pattern)
    expected = [[own.replace("\n", " ") for own in regex.findall(pattern, text) if own] for text in texts]
    found = spans.strings()
    assert [found[spans.offsets[n] : spans.offsets[n + 1]] for n in range(len(texts))] == expected


@pytest.mark.parametrize("pattern", RUNS)
def test_a_run_of_one_class_needs_no_search(pattern, monkeypatch):
    monkeypatch.delattr(patterns, "matches")
    assert patterns.match_tokens(PackedTexts.of(["word 12"]), pattern).strings()
