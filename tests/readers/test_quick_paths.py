"""Regular input is cut up in bulk. It must come out as the standard library's parsers would have it."""

import csv
import io
import json
import mailbox
import random
import tarfile
import zipfile
from email import message_from_bytes, policy
from email.message import EmailMessage

import pytest

from tmcli.errors import InputError
from tmcli.readers.formats import mail
from tmcli.readers.formats._mime import parse_mail
from tmcli.readers.formats._regular_rows import cut_regular


def test_regular_rows_are_those_of_the_csv_module():
    generator, accepted = random.Random(0), 0
    for _ in range(20_000):
        text = "".join(generator.choices(["a", "é ", ",", ",", '"', '""', '"a"', "\n", "\n", "\r"], k=7)) + "\n"
        if found := cut_regular(text.encode(), 1, ","):
            accepted += 1
            whole = text.removesuffix(found.rest.decode()).replace("\r\n", "\n")
            reader = csv.reader(io.StringIO(whole, newline="\n"), strict=True)
            rows, ends = zip(*((row or [""], reader.line_num + 1) for row in reader), strict=True)
            assert ([*map(list, zip(*found.columns, strict=True))], found.lines) == ([*rows], [1, *ends]), text
    assert accepted > 1000


@pytest.mark.parametrize("seed", range(4))
def test_a_table_is_the_same_however_it_is_cut(read, write, small_blocks, seed):
    generator, file, rows, lines = random.Random(seed), io.StringIO(), [], []
    writer = csv.writer(file)
    writer.writerow(["text", "label"])
    for _ in range(300):
        if generator.random() < 0.02:
            writer.writerow(generator.choice([["text", "label"], ["", ""], []]))
        rows.append(["x" + "".join(generator.choices(["word ", '"', ",", "\n", "ü"], [9, 1, 1, 1, 1], k=9)), "a"])
        lines.append(file.getvalue().count("\n") + 1)
        writer.writerow(rows[-1])
    documents = read(write("a.csv", file.getvalue()))
    assert (documents.text, documents.line) == ([text for text, _ in rows], lines)


@pytest.mark.parametrize("indent", [None, 2])
@pytest.mark.parametrize("odd", [1, float("nan"), [{"id": 1}, {"id": 2}] * 40, '}, {"id"' * 80])
def test_a_json_array_is_the_same_however_it_is_cut(read, write, small_blocks, indent, odd):
    rows = [{"id": n, "text": f"Text {n} é", "more": odd if n == 50 else None} for n in range(100)]
    content = json.dumps(rows, indent=indent)
    documents = read(write("a.json", content))
    assert documents.text == [row["text"] for row in rows]
    assert documents.line == ([n for n, own in enumerate(content.split("\n"), 1) if own == "  {"] or [1] * 100)
    with pytest.raises(InputError, match="not valid JSON"):
        read(write("b.json", content[:-1]))


@pytest.mark.parametrize("name", ["a.json", "a.jsonl"])
def test_ids_beyond_64_bits_keep_their_digits(read, write, name):
    rows = [{"id": 10**22 + n, "text": "Some words"} for n in range(3)]
    content = json.dumps(rows) if name == "a.json" else "\n".join(map(json.dumps, rows))
    assert read(write(name, content)).id == [str(row["id"]) for row in rows]


def outline(message):
    payload = [*map(outline, message.get_payload())] if message.is_multipart() else message.get_payload(decode=True)
    return message.get_content_type(), message.get_filename(), payload


@pytest.mark.parametrize("rules", [policy.default, policy.SMTP])
def test_mail_has_the_parts_that_the_email_module_finds(rules):
    message, generator = EmailMessage(rules), random.Random(0)
    message["Subject"] = "A subject that is long enough to be folded " * 3
    message.set_content("Plain wörds.\n--\nAnn")
    message.add_alternative("<p>Rich wörds.", subtype="html")
    message.set_boundary("inner")
    message.add_attachment(b"\0\1", "image", "png", filename="a.png")
    message.set_boundary("outer")
    for trial in range(400):
        lines = bytes(message).splitlines(keepends=True)
        for _ in range(trial % 3):
            lines[generator.randrange(len(lines))] = generator.choice([b"", b"\n", b"x\r", b" x\n", *lines])
        found, fields = parse_mail(data := b"".join(lines))
        expected = message_from_bytes(data)
        assert outline(found) == outline(expected), data
        assert [(n, v.split()) for n, v in fields] == [(n, v.split()) for n, v in expected.raw_items()]


def test_a_mailbox_is_the_same_however_it_is_cut(tmp_path, small_blocks):
    box = mailbox.mbox(tmp_path / "box")
    for number in range(60):
        box.add(f"Subject: {number}\n\n" + "From here\n" * number)
    box.close()
    data = (tmp_path / "box").read_bytes()
    lines, messages = zip(*mail.split(io.BytesIO(data)), strict=True)
    assert b"".join(messages) == data
    assert [*lines] == [n for n, line in enumerate(data.split(b"\n"), 1) if line.startswith(b"From ")]


@pytest.mark.parametrize("delimiter", ",\t")
@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
def test_long_cells_whose_first_accent_comes_late(read, write, small_blocks, delimiter, encoding):
    texts = [f"{'Schöne Grüße' if n > 40 else 'Regards'} {n}{' and so on' * 25}" for n in range(60)]
    content = "".join(f"{text}{delimiter}a\r\n" for text in texts)
    documents = read(write("a.csv", f"text{delimiter}label\r\n{content}".encode(encoding)))
    assert (documents.text, documents.line, documents.choices.encoding) == (texts, [*range(2, 62)], encoding)


def test_a_bad_byte_among_regular_rows_names_its_line(read, write, small_blocks):
    rows = "text,label\n" + '"Grüße,\nfriends",a\n' * 100
    with pytest.raises(InputError, match="line 202: byte 0xFF"):
        read(write("a.csv", rows.encode() + b"\xff,a\n"))


@pytest.mark.parametrize("method", [zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED, zipfile.ZIP_BZIP2])
def test_members_of_any_size_are_whole_and_checked(read, write, tmp_path, method):
    texts = ["word " * count + "end" for count in (0, 300, 30_000)]
    with zipfile.ZipFile(tmp_path / "a.zip", "w", method) as zipped, tarfile.open(tmp_path / "a.tar", "w") as tarred:
        for number, text in enumerate(texts):
            zipped.write(path := write(f"{number}.txt", text), path.name)
            tarred.add(path, path.name)
    assert read(tmp_path / "a.zip").text == read(tmp_path / "a.tar").text == texts
    damaged = bytearray((tmp_path / "a.zip").read_bytes())
    damaged[damaged.index(b"0.txt") + len("0.txt") + 1] ^= 4
    with pytest.raises(InputError, match="cannot be unpacked"):
        read(write("b.zip", damaged))
