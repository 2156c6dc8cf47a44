"""The flags that turn a score into an exit status, and those that report it to a CI system."""

from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Annotated

from typer import Option

from tmcli import feedback
from tmcli.cli.output import Output
from tmcli.errors import InputError
from tmcli.evaluation.gates import Gate, Metrics, Verdict, check_together, enforce
from tmcli.evaluation.names import resolve, scale_of
from tmcli.learners.registry import OUTLIER
from tmcli.project.manifest import Json
from tmcli.stages.catalog import needs_labels

_STANDARD_OUTPUT = (Path("-"), Path("/dev/stdout"))


def classes_of(corpus: Json, metric: str) -> list[str]:
    """Those that a metric may name, given a corpus's summary. A one-class model adds one of its own."""
    return [*corpus["labels"], *[OUTLIER] * metric.endswith(f":{OUTLIER}")]


@dataclass
class GateFlags:
    minima: Annotated[
        list[str] | None, Option("--min", metavar="METRIC=X", help="Exit with 1 below this; repeatable.")
    ] = None
    maxima: Annotated[
        list[str] | None, Option("--max", metavar="METRIC=X", help="Exit with 1 above this; repeatable.")
    ] = None

    def __post_init__(self) -> None:
        self.gates = [Gate.parse(text, True) for text in self.minima or ()]
        self.gates += [Gate.parse(text, False) for text in self.maxima or ()]
        check_together(self.gates)

    def check_corpus(self, corpus: Json) -> None:
        """Refuse a corpus, given its summary, that no model comes of, or whose models lack a gate's metric."""
        needs_labels(corpus)
        for gate in self.gates:
            resolve(gate.metric, corpus["task"], classes_of(corpus, gate.metric))

    def verdicts(self, metrics: Metrics) -> list[Verdict]:
        for gate in self.gates:
            if gate.is_minimum and not scale_of(gate.metric).higher_is_better:
                feedback.note(f"{gate} passes the worst models, since a lower {gate.metric} is better; --max bounds it")
        return [gate.verdict(metrics) for gate in self.gates]

    def passes(self, metrics: Metrics) -> bool:
        return all(gate.verdict(metrics).passed for gate in self.gates)

    def enforce(self, metrics: Metrics) -> None:
        enforce(self.verdicts(metrics))


@dataclass
class CiFlags:
    markdown: Annotated[
        Path | None, Option(metavar="FILE", help="Write the result as Markdown; - for standard output.")
    ] = None
    junit: Annotated[
        Path | None, Option(metavar="FILE", help="Write the gates as JUnit XML; - for standard output.")
    ] = None

    def check(self, out: Output, table: Path | None = None) -> None:
        """`table` is a file of rows that the command writes too."""
        if out.json + sum(path in _STANDARD_OUTPUT for path in (self.markdown, self.junit, table)) > 1:
            raise InputError("only one of --json, --markdown, --junit and -o can go to standard output; name a file")
        files = [path for path in (self.markdown, self.junit, table) if path]
        if Path() in files:
            raise InputError("--markdown, --junit and -o take a file's name; if a variable gives it, it may be unset")
        if len({path.resolve() for path in files}) < len(files):
            raise InputError("--markdown, --junit and -o each need a file of their own")

    def conclude(
        self,
        title: str,
        summary: Json,
        verdicts: Sequence[Verdict],
        render: Callable[[Output, Json], None],
        out: Output,
        table: Path | None = None,
    ) -> None:
        """Show a result in every form that was asked for, and only then fail on a missed gate."""
        if out.json:
            gates = {"passed": all(v.passed for v in verdicts), "gates": [*map(asdict, verdicts)]} if verdicts else {}
            out.record({**summary, **gates})
        elif not {self.markdown, self.junit, table} & {*_STANDARD_OUTPUT}:
            print(*title.split(" ", 1), sep=" " if out.is_terminal else "\t")
            render(out, summary)
        if self.markdown or self.junit:
            from tmcli.cli.ci_formats import junit, markdown
            from tmcli.writers.files import replacing

            if self.markdown:
                with replacing(self.markdown) as file:
                    file.write(markdown(title, verdicts, lambda page: render(page, summary)))
            if self.junit:
                with replacing(self.junit) as file:
                    file.write(junit(title, verdicts, summary.get("metrics", {})))
        enforce(verdicts)
