import pytest

from tmcli.errors import InputError

FILLER = b"plain words\n" * 100


def test_windows_1252_that_first_shows_late(read, write, small_blocks):
    found = read(write("a.txt", FILLER + "it’s a café\n".encode("cp1252")))
    assert (found.text[-1], found.choices.encoding) == ("it’s a café", "cp1252")


@pytest.mark.parametrize("gap", [0, 100])
@pytest.mark.parametrize(("name", "line"), [("a.txt", b"%s\n"), ("a.jsonl", b'{"text": "%s"}\n')])
def test_a_stray_byte_never_turns_utf8_into_something_else(read, write, small_blocks, name, line, gap):
    path = write(name, line % "café".encode() + line % b"plain" * gap + line % b"bad \xff")
    with pytest.raises(InputError, match=rf"line {gap + 2}: byte 0xFF.*--encoding"):
        read(path)
    found = read(path, skip_bad=True)
    assert (found.text, len(found.rejected)) == (["café"] + ["plain"] * gap, 1)


def test_utf8_after_windows_1252_is_refused(read, write, small_blocks):
    with pytest.raises(InputError, match="UTF-8 follows text in cp1252"):
        read(write("a.txt", "café\n".encode("cp1252") + FILLER + "café\n".encode()))


@pytest.mark.parametrize(
    ("encoding", "text"), [("cp1251", "Очень хороший товар"), ("shift_jis", "とても良い商品でした。また買います")]
)
def test_other_encodings_have_to_be_named(read, write, encoding, text):
    path = write("a.jsonl", f'{{"text": "{text}", "label": "rather positive on the whole"}}\n'.encode(encoding))
    with pytest.raises(InputError, match="--encoding"):
        read(path)
    assert read(path, encoding=encoding).text == [text]


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("Paczka przyszła z trzydniowym opóźnieniem, a pudełko było otwarte. Pisałem do sklepu dwa razy.", "cp1250"),
        ("Ürün çok geç geldi ve kutusu açıktı. Mağazaya iki kez yazdım ama henüz kimse yanıt vermedi.", "cp1254"),
    ],
)
def test_another_latin_code_page_does_not_pass_for_windows_1252(read, write, text, encoding):
    path = write("a.txt", text.encode(encoding))
    with pytest.raises(InputError, match=f"--encoding {encoding}"):
        read(path)
    assert read(path, encoding=encoding).text == [text]


def test_utf16_cut_within_a_character(read, write, small_blocks):
    texts = [f"{n} 👍 上ਊ" for n in range(200)]
    assert read(write("a.txt", "\r\n".join(texts).encode("utf-16"))).text == texts


@pytest.mark.parametrize(
    "option", [{"encoding": "klingon"}, {"format": "doc"}, {"delimiter": "ab"}, {"decimal": "x"}, {"date_format": "x"}]
)
def test_bad_options_are_refused(read, write, option):
    with pytest.raises(InputError, match=next(iter(option)).replace("_", "-")):
        read(write("a.csv", "text\nx\n"), **option)
