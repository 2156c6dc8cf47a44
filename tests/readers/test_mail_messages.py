import base64
import io
from datetime import datetime
from email.message import EmailMessage

import pytest

from tmcli.readers import registry
from tmcli.readers.formats import mail
from tmcli.readers.options import ReadOptions
from tmcli.readers.records import MalformedError

REPLY = b"""From: =?iso-8859-1?q?Ren=E9?= <rene@example.org>
Subject: =?utf-8?b?UmU6IGNhZsM=?=
 =?utf-8?b?qQ==?= hours
Date: Mon, 3 Jun 2024 10:02:00 +0200
Message-ID: <3@example.org>
In-Reply-To: Message from Ann <ann@example.org> of Monday <2@example.org>
References: <1@example.org>
X-Mailer: Pigeon

Ann wrote:
> When?

At nine.
__________________
Cafe mailing list
cafe@example.org
"""
ENVELOPE = b"From ann@example.org Mon Jun  3 10:02:00 2024\n"


def read_all(data, **options):
    pieces = mail.split(io.BytesIO(data))
    return [(line, record) for line, piece in pieces for record in mail.parse(piece, ReadOptions(**options))]


def read(data, **options):
    [(_, record)] = read_all(data, **options)
    return record


@pytest.mark.parametrize("data", [REPLY, REPLY.replace(b"\n", b"\r\n"), b"\xef\xbb\xbf" + REPLY, b"\n" + REPLY])
def test_a_reply(data):
    record = read(data)
    assert record.text == "Re: café hours\n\nAt nine."
    assert record.date == datetime(2024, 6, 3, 8, 2)
    assert record.threads == ("3@example.org", "2@example.org", "1@example.org")
    assert record.columns["from"] == "René <rene@example.org>"
    assert record.columns["headers"] == "x-mailer: Pigeon"


def test_quotes_and_footers_stay_when_asked():
    assert read(REPLY, keep_quotes=True).text == "Re: café hours\n\n" + REPLY.partition(b"\n\n")[2].decode().strip()


def test_a_forward_keeps_what_it_forwards():
    assert read(b"Subject: FW: hours\n\nSee.\n-----Original Message-----\nAt nine.").text.endswith("At nine.")


@pytest.mark.parametrize(
    ("declared", "actual", "text"),
    [
        ("us-ascii", "cp1252", "It’s €5 at the café"),
        ("DEFAULT_CHARSET", "cp1252", "Grüße"),
        ("iso-8859-1", "utf-8", "Grüße"),
        ("gb2312", "gbk", "電子郵件"),
        ("ks_c_5601-1987", "cp949", "안녕하세요"),
        ("iso-2022-jp", "iso2022_jp", "こんにちは"),
        ("iso-8859-1", "gbk", "包裹晚到了三天，而且箱子是打开的。我给商店写了两次信。"),
        ("unknown-8bit", "koi8-r", "Посылка пришла на три дня позже, и коробка была открыта."),
    ],
)
def test_charsets_of_body_and_raw_subject(declared, actual, text):
    data = f"Subject: {text}\nContent-Type: text/plain; charset={declared}\n\n{text}".encode(actual)
    assert read(data).text == f"{text}\n\n{text}"


def test_one_alternative_and_the_names_of_attachments():
    message = EmailMessage()
    message.set_content("Plain wörds.")
    message.add_alternative("<p>Rich wörds.", subtype="html")
    message.add_attachment("Not the body.", filename="nötes.txt")
    record = read(bytes(message))
    assert (record.text, record.columns["attachments"]) == ("Plain wörds.", ["nötes.txt"])


def test_html_stands_in_for_a_stub():
    message = EmailMessage()
    message.set_content("See HTML.")
    message.add_alternative("<p>" + "Real words. " * 9, subtype="html")
    assert read(bytes(message)).text.startswith("Real words.")


def test_an_html_reply_loses_its_quote():
    body = b'<div>At nine.</div><div>Ann wrote:</div><blockquote type="cite"><p>When?</blockquote>Bye.'
    assert read(b"Content-Type: text/html\n\n" + body).text == "At nine.\nBye."


def test_a_plain_footer_after_base64():
    data = b"Content-Transfer-Encoding: base64\n\n" + base64.encodebytes(b"At nine..") + b"\n-----\nA list footer\n"
    assert read(data).text == "At nine.."


def test_flowed_lines_rejoin_words():
    assert read(b"Content-Type: text/plain; format=flowed; delsp=yes\n\nbro \nken\n").text == "broken"


def test_an_unreadable_date_falls_back_on_the_server():
    assert read(b"Received: by x; 3 Jun 2024 10:00 -0000\nDate: soon\n\nHi").date == datetime(2024, 6, 3, 10)
    assert read(b"Date: soon\n\nHi").date is None


@pytest.mark.parametrize("newline", [b"\n", b"\r\n", b"\r"])
def test_mbox(newline):
    first = ENVELOPE + b"Subject: a\n\n>From here\n\nFrom 9:30 on\nwe are open.\n\n"
    records = read_all((first + ENVELOPE + b"Subject: b\n\nTwo\n").replace(b"\n", newline))
    assert [(line, record.text) for line, record in records] == [
        (1, "a\n\nFrom here\n\nFrom 9:30 on\nwe are open."),
        (9, "b\n\nTwo"),
    ]


@pytest.mark.parametrize("depth", [100, 5000])
def test_deep_nesting_is_refused(depth):
    with pytest.raises(MalformedError, match="nested"):
        read(b"Content-Type: message/rfc822\n\n" * depth + b"\nHi")


def test_a_damaged_content_type():
    assert read(b'Content-Type: text/plain; a="' + b";" * 600_000 + b"\n\nHi").text == "Hi"
    with pytest.raises(MalformedError, match="Content-Type"):
        read(b"Content-Type: multipart/mixed; boundary*=u\0''a\n\nHi")


def test_text_without_headers_is_no_mail():
    with pytest.raises(MalformedError, match="not a mail"):
        read(b"Dear Ann,\n\nhello.")


def test_known_by_its_start():
    assert registry.sniff(REPLY) == registry.sniff(ENVELOPE + REPLY) == "mail"
    assert registry.sniff(b"From: London\nTo: Paris\n") is None
    assert registry.sniff(b"From here on, all is prose.\n") is None
