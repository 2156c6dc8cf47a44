import re

import pytest

from scripts import reference

COMMANDS = dict(reference.every_command())


def test_the_page_is_not_behind_the_code():
    assert reference.PAGE.read_text(encoding="utf-8") == reference.page(), "run `make docs`"


@pytest.mark.parametrize("words", COMMANDS)
def test_help_shows_an_example(tmcli, words):
    _, examples = reference.prose_and_examples(COMMANDS[words])
    shown = tmcli(*words.split()[1:], "--help").out
    assert words in examples and all(line in shown for line in examples.splitlines())


def test_every_environment_variable_is_listed():
    sources = (path.read_text(encoding="utf-8") for path in (reference.PAGE.parents[1] / "tmcli").rglob("*.py"))
    assert {name for source in sources for name in re.findall(r"\bTMCLI_[A-Z_]+", source)} == set(reference.VARIABLES)
