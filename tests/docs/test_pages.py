"""Every command that a page shows exists with those flags, and every link leads somewhere."""

import re
import shlex
from collections import Counter
from functools import cache
from itertools import groupby, takewhile
from pathlib import Path
from urllib.parse import unquote, urlsplit

import pytest
from markdown_it import MarkdownIt

from scripts.reference import every_command
from tmcli.cli.app import application

ROOT = Path(__file__).parents[2]
PAGES = sorted(path for pattern in ("*.md", "docs/*.md", "sample_corpora/*.md") for path in ROOT.glob(pattern))
COMMANDS = {"tmcli": application(), **dict(every_command())}
every_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.relative_to(ROOT).as_posix())


@cache
def blocks(page):
    return MarkdownIt().enable("table").parse(page.read_text(encoding="utf-8"))


def inlines(page, *types):
    return [token for block in blocks(page) for token in block.children or () if token.type in types]


def calls(script):
    """The words of each call of tmcli in lines of shell, Make or YAML."""
    for line in script.replace("\\\n", " ").splitlines():
        if not re.search(r"(^|[|&;] |run: )\s*(\w+=\S+ )*tmcli ", line):
            continue
        lexer = shlex.shlex(re.sub(r"\$\(\w+\)", "variable", line), posix=True, punctuation_chars=True)
        lexer.whitespace_split = True
        for _, group in groupby(lexer, lambda word: word in ("|", "||", "&&", ";", "&")):
            words = list(takewhile(lambda word: word not in ("<", ">", ">>"), group))
            if "tmcli" in words:
                yield words[words.index("tmcli") :]


def faults(words, is_whole):
    """A call inside a sentence need not be whole: only its command and its flags' names are checked."""
    length = max(size for size in (1, 2, 3) if size <= len(words) and " ".join(words[:size]) in COMMANDS)
    command, rest = COMMANDS[" ".join(words[:length])], words[length:]
    if hasattr(command, "commands") and rest and rest[0].islower() and not rest[0].startswith("-"):
        return [f"no command {rest[0]}"]
    if is_whole and not hasattr(command, "commands") and "--help" not in rest:
        try:
            command.make_context(words[length - 1], rest)
        except Exception as error:
            return [error.format_message()]
    flags = {"--help", *(name for flag in command.params for name in (*flag.opts, *flag.secondary_opts))}
    return [f"no flag {word}" for word in rest if re.fullmatch(r"--?[a-z][a-z0-9-]*", word) and word not in flags]


def anchors(page):
    titles = (
        text.content
        for start, text in zip(blocks(page), blocks(page)[1:], strict=False)
        if start.type == "heading_open"
    )
    slugs = Counter(re.sub(r"[^\w\- ]", "", title.lower()).replace(" ", "-") for title in titles)
    return {f"{slug}-{number}" if number else slug for slug, count in slugs.items() for number in range(count)}


@every_page
def test_commands_parse(page):
    scripts = [(block.content, True) for block in blocks(page) if block.type == "fence" and block.info != "python"]
    scripts += [(token.content, False) for token in inlines(page, "code_inline")]
    found = {shlex.join(words): faults(words, is_whole) for script, is_whole in scripts for words in calls(script)}
    assert {line: fault for line, fault in found.items() if fault} == {}


@pytest.mark.parametrize(
    "script",
    ["tmcli tran", "cat a | tmcli train --lerner nb", "tmcli mine nothing", "tmcli split && tmcli split \\\n --seed x"],
)
def test_a_wrong_command_is_caught(script):
    assert any(faults(words, is_whole=True) for words in calls(script))


@every_page
def test_flags_named_in_sentences_exist(page):
    flags = {
        name for command in COMMANDS.values() for flag in command.params for name in (*flag.opts, *flag.secondary_opts)
    }
    spans = [token.content for token in inlines(page, "code_inline") if token.content.startswith("--")]
    named = {name for span in spans for name in re.findall(r"(?<!\S)--[a-z][a-z0-9-]*", span)}
    assert named - flags - {"--help"} == set()


@every_page
def test_links_resolve(page):
    links = [urlsplit(token.attrs.get("href") or token.attrs["src"]) for token in inlines(page, "link_open", "image")]
    broken = []
    for link in (link for link in links if not link.scheme):
        target = page.parent / unquote(link.path) if link.path else page
        if not target.exists() or (link.fragment and unquote(link.fragment) not in anchors(target)):
            broken.append(link.geturl())
    assert broken == []
