"""A result as Markdown for a job summary, and its gates as JUnit XML. Users' text stays text in both."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import field
from typing import Any
from xml.etree import ElementTree

from tmcli.cli.output import Output
from tmcli.escaping import inert
from tmcli.evaluation.gates import Metrics, Verdict
from tmcli.frozen import frozen

# Also what GitHub would turn into a link, a formula or an emoji. Inside a word, _ means nothing.
_MARKUP = re.compile(r"[\\`*\[\]<>|&~$]|(?<![^\W_])_|_(?![^\W_])|:(?=//|\w+:)|(?<=www)\.|@(?=[\w-]+\.)", re.IGNORECASE)
_NOT_IN_XML = re.compile("[\ud800-\udfff\ufffe\uffff]")
# GitHub refuses a summary of more than 1 MiB.
_MOST_ROWS = 200


@frozen
class _Page(Output):
    lines: list[str] = field(default_factory=list)

    @property
    def is_terminal(self) -> bool:
        return True  # It is for people, so numbers are written as on a terminal.

    def cell(self, value: Any) -> str:
        return _MARKUP.sub(r"\\\g<0>", self._text(value))

    def line(self, text: str = "") -> None:
        self.lines.extend(["", self.cell(text)])

    def facts(self, facts: Mapping[str, Any]) -> None:
        shown = [f"- {self.cell(name)}: {self.cell(v)}" for name, v in facts.items() if v not in (None, "", [], {})]
        self.lines.extend(["", *shown] if shown else [])

    def table(self, header: Sequence[str], rows: Sequence[Sequence[Any]], title: str | None = None) -> None:
        if not rows:
            return
        if title:
            self.lines.extend(["", f"### {self.cell(title)}"])
        numeric = [all(isinstance(cell, int | float | None) for cell in cells) for cells in zip(*rows, strict=True)]
        head, *body = ([*map(self.cell, row)] for row in (header, *rows[:_MOST_ROWS]))
        rule = ["---:" if is_numeric else "---" for is_numeric in numeric]
        self.lines.extend(["", *(f"| {' | '.join(row)} |" for row in (head, rule, *body))])
        if len(rows) > _MOST_ROWS:
            self.line(f"and {len(rows) - _MOST_ROWS:,} more")


def markdown(title: str, verdicts: Sequence[Verdict], render: Callable[[Output], None]) -> bytes:
    page = _Page()
    outcome = "" if not verdicts else ": passed" if all(verdict.passed for verdict in verdicts) else ": FAILED"
    page.lines.append(f"## {page.cell(title)}{outcome}")
    page.table(["gate", "result", "why"], [[v.gate, "passed" if v.passed else "FAILED", v.reason] for v in verdicts])
    render(page)
    return "\n".join([*page.lines, "", ""]).encode(errors="backslashreplace")


def junit(title: str, verdicts: Sequence[Verdict], metrics: Metrics) -> bytes:
    """A test case for each gate. With no gate there is one that passes, as some systems refuse an empty report."""

    def add(parent: ElementTree.Element, tag: str, content: str = "", **attributes: Any) -> ElementTree.Element:
        element = ElementTree.SubElement(parent, tag, {name: _legal(str(v)) for name, v in attributes.items()})
        element.text = _legal(content)
        return element

    verdicts = verdicts or [Verdict("scored", True, "no gate was set")]
    counts = {"tests": str(len(verdicts)), "failures": str(sum(not v.passed for v in verdicts)), "errors": "0"}
    root = ElementTree.Element("testsuites", {"name": "tmcli", **counts})
    suite = add(root, "testsuite", name=title, **counts, skipped="0", time="0")
    properties = add(suite, "properties") if metrics else suite
    for name, value in metrics.items():
        add(properties, "property", name=name, value="" if value is None else value)
    for verdict in verdicts:
        # No version in the name: a CI system follows a test from run to run by it.
        case = add(suite, "testcase", classname=f"tmcli.{title.split()[0]}", name=verdict.gate, time="0")
        if verdict.passed:
            add(case, "system-out", verdict.reason)
        else:
            add(case, "failure", verdict.reason, message=verdict.reason, type="gate")
    ElementTree.indent(root)
    return bytes(ElementTree.tostring(root, "utf-8", xml_declaration=True)) + b"\n"


def _legal(text: str) -> str:
    return _NOT_IN_XML.sub("\ufffd", inert(text))
