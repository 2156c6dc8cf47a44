import time

import pytest

from tmcli.errors import InputError
from tmcli.text.cleanup import STRIPPABLE, strip_parts, strip_replies_and_footers

HEADER = "From: ann@example.org (Ann)\nSubject: Re: tyres\n and wheels\nArticle-I.D.: 12\n\n"
QUOTE = "In article <1@example.org>,\nbob@example.org (Bob) writes:\n> Which tyres?\n>> None.\n"
SIGNATURE = "-- \nAnn Lee\nWheelwright\n"
FOOTER = "_" * 40 + "\nCars mailing list\ncars@example.org\nhttps://example.org/listinfo/cars\n"
OUTLOOK = "From: Bob\nSent: Monday\nTo: Ann\nSubject: tyres\n\nWhich tyres?\n"


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
@pytest.mark.parametrize(("part", "gone"), [("headers", HEADER), ("quotes", QUOTE), ("signatures", SIGNATURE + FOOTER)])
def test_each_part_goes_alone(part, gone, newline):
    article = HEADER + QUOTE + "Winter ones.\n" + SIGNATURE + FOOTER
    expected = article.replace(gone, "").strip()
    assert strip_parts(article.replace("\n", newline), [part]) == expected.replace("\n", newline)


@pytest.mark.parametrize(
    "text",
    [
        "Winter ones.\n\n-----Original Message-----\n" + OUTLOOK,
        "Winter ones.\n\n" + OUTLOOK,
        "Winter ones.\n---------- Forwarded message ---------\nWhich tyres?",
        "-----Original Message-----\nFrom: b@example.org\nTo: Ann\n\n> Which tyres?\n\nWinter ones.",
        "Winter ones.\n\nOn Mon, 3 Jun 2024 at 10:02, Bob <\nbob@example.org> wrote:\n\n> Which tyres?",
        "Am 03.06.2024 um 10:02 schrieb Bob Meier:\n> Welche?\nWinter ones.",
        "Bob writes:\n: Which tyres?\n: Tell me.\nWinter ones.",
        "Winter ones.\n\nhttp://example.org/mailman/listinfo/cars\n",
        "Winter ones.\n\nSent from my iPhone",
        "Winter ones.\n--\nAnn, ann@example.org",
        "From: ann@example.org\nTo: bob@example.org\nWinter ones.",
    ],
)
def test_only_the_answer_is_left(text):
    assert strip_parts(text, STRIPPABLE) == "Winter ones."


@pytest.mark.parametrize(
    "text",
    [
        "Note: the shop is shut.\nWarning: it stays shut.\n\nCome on Monday.\n",
        "From: London\nTo: Paris\n\nThe train was late.",
        "Subject: maths\nDate: Monday\n\nBring a ruler.",
        "Doses of\n>5 mg were toxic.",
        "He paused.\n--\nThen he left the house for good.",
        "| a | b |\n| 1 | 2 |",
        "Try this:\n>>> print(1)\n>>> print(2)",
        "She wrote:\nNothing came of it.",
        "Part one\n--------------------\nOur mailing list grew a lot this year.",
        "I cannot find how to unsubscribe from your letters.",
        ">>>>> The best film of the year.",
        "You can join at:\nhttp://example.org/mailman/listinfo/cars",
        "",
    ],
)
def test_prose_is_untouched(text):
    assert strip_parts(text, STRIPPABLE) == text


def test_a_sentence_before_a_quote_is_no_attribution():
    sentence = "I cannot agree with anything that the minister said:"
    assert strip_parts(sentence + "\n> All is well.", ["quotes"]) == sentence


def test_mail_keeps_forwards_signatures_and_a_body_that_is_all_quote():
    forward = "Look.\n---------- Forwarded message ---------\nWhich tyres?\n" + SIGNATURE
    assert strip_replies_and_footers(forward + FOOTER) == forward.strip()
    assert strip_replies_and_footers("> Which tyres?\n") == "> Which tyres?"


@pytest.mark.parametrize("piece", ["From: a\nSent: b\n", ">\n\n", "\n", "-", "-- \n", "a wrote:\n", " ", "| x\n"])
def test_time_is_linear(piece):
    started = time.process_time()
    strip_parts("x\n" + piece * 20_000, STRIPPABLE)
    assert time.process_time() - started < 2


def test_an_unknown_part():
    with pytest.raises(InputError, match="headers, quotes, signatures"):
        strip_parts("", ["footers"])
