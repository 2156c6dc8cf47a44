import random
import re
import unicodedata

import pytest

from tmcli.text.scanner import fingerprints, scan
from tmcli.text.spans import PackedTexts

PIECES = [
    *"abCw19 .,:/@'’´\"_+#&()-·\n\t\x00é\u0301ßİאकि्鸭カก้👍🏽\u200d\ufe0f🇩🇪\u00ad\u00a0",
    "www.",
    "http://",
    "a@b.c",
]


def tokens(text):
    return scan(PackedTexts.of([text])).strings()


def random_texts(seed, pieces=PIECES):
    draw = random.Random(seed)
    return ["".join(draw.choices(pieces, k=draw.randrange(30))) for _ in range(400)]


@pytest.mark.parametrize(
    "text",
    [
        *("किताब अच्छी है", "كِتَابٌ می\u200cخواهم", "한국어 문장", 'צה"ל צה״ל ג׳ירפה', "col·lecció", "co\u00adop"),
        *("we've we’ve don´t we‘ve rock'n'roll", "C++ C# C vitamin D", "AT&T U.S.A snake_case"),
        *("1,234.50 10:30 v1.2.3 1st 192.168.0.1", "a.b+c@d.co.uk müller@firma.de", "www.example.org/a?b=1&c=2"),
        *("https://de.wikipedia.org/wiki/Müller_(Beruf)", "https://пример.рф/путь", "👨\u200d👩\u200d👧 🇩🇪 ❤️ 1️⃣"),
    ],
)
def test_what_stays_whole(text):
    assert tokens(text) == text.split(" ")


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("ok👍🏽👎 👩‍🔬", "ok 👍🏽 👎 👩‍🔬"),
        ("🇩🇪🇫🇷", "🇩🇪 🇫🇷"),
        ("iPhone手机カナ", "iPhone 手 机 カ ナ"),
        ("น้ำดี", "น้ำ ดี"),
        ("'dogs' e-mail", "' dogs ' e - mail"),
        ('one·two"three', 'one · two " three'),
        ("end.Next?!!!", "end . Next ? !!!"),
        ("(see http://a.org/b), www.a.org.", "( see http://a.org/b ) , www.a.org ."),
        ("见http://a.org/b的", "见 http://a.org/b 的"),
        ("http://a.org에서", "http://a.org 에서"),
        ("write to a@b.org. @ann #tag", "write to a@b.org . @ ann # tag"),
        ("$5 2024-03-15", "$ 5 2024 - 03 - 15"),
        ("a\x00b\u200bc\ufffdd\u00a0e", "a b c d e"),
    ],
)
def test_where_text_is_cut(text, expected):
    assert tokens(text) == expected.split(" ")


@pytest.mark.parametrize("seed", range(3))
def test_tokens_are_in_order_and_lose_only_spaces_and_stray_marks(seed):
    for text in random_texts(seed):
        spans = scan(PackedTexts.of([text]))
        edges, data = [0, *spans.bounds.ravel().tolist(), len(text.encode())], text.encode()
        assert edges == sorted(edges)
        assert all(token and not any(map(str.isspace, token)) for token in spans.strings())
        lost = "".join(data[start:end].decode() for start, end in zip(edges[::2], edges[1::2], strict=True))
        assert all(unicodedata.category(character)[0] in "ZCM" or character == "🏽" for character in lost)


@pytest.mark.parametrize("seed", range(3))
def test_neighbours_do_not_change_a_text(seed):
    texts = random_texts(seed)
    spans = scan(PackedTexts.of(texts))
    together, ends = spans.strings(), spans.offsets.tolist()
    assert [together[run] for run in map(slice, ends, ends[1:])] == list(map(tokens, texts))


def test_plain_prose_is_cut_as_by_a_regular_expression():
    for text in random_texts(0, [*"abéЖ5 \n!?-;"]):
        assert tokens(text) == [match[0] for match in re.finditer(r"\w+|(\S)\1*", text)]


def test_fingerprints_ignore_case_spacing_punctuation_and_form():
    same = fingerprints(PackedTexts.of(["Café, don't!", "cafe\u0301 don´t", "CAFÉ DON’T"]))
    different = fingerprints(PackedTexts.of(["café", "cafe", "éfac", ":)", ":(", "👍", "👎"]))
    assert (len(set(same.tolist())), len(set(different.tolist()))) == (1, 7)
