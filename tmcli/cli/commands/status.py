from collections.abc import Iterator
from typing import Annotated

from typer import Option

from tmcli.cli.common import Common
from tmcli.cli.output import Marked, Output
from tmcli.errors import DamagedError
from tmcli.phrasing import counted
from tmcli.project.manifest import Json
from tmcli.project.refs import DEFAULT
from tmcli.stages.status import CURRENT, DAMAGED, PROMOTED, Entry, Status, status

# The first of these that a summary has is shown beside the artifact.
_COUNTS = {"clusters": "cluster", "topics": "topic", "features": "feature", "tokens": "token", "documents": "document"}
_METRICS = ("accuracy", "macro_f1", "pearson", "rmse", "span_f1", "nmi")
_STYLES = {PROMOTED: "cyan", DAMAGED: "bold red"}


def command(
    *,
    verify: Annotated[bool, Option("--verify", help="Check every file's hash; exit with 3 on damage.")] = False,
    common: Common,
) -> None:
    """Show the project's artifacts as a tree, what is stale and why, and what to run next.

    \b
    tmcli status --verify
    """
    with common.pipeline() as pipeline:
        found = status(pipeline.project, verify)
    if common.json:
        artifacts = list(map(_record, found.entries))
        unfinished = [{**vars(ref), "bytes": size} for ref, size in found.unfinished]
        rest = {"damage": found.damage, "unfinished": unfinished, "next": found.next}
        common.out.record({"project": str(common.project), "artifacts": artifacts, **rest})
    else:
        _render(common.out, found, str(common.project))
    if verify and found.damage:
        raise DamagedError("\n".join(found.damage))


def _record(entry: Entry) -> Json:
    inputs = {kind: ref.short for kind, ref in entry.inputs.items()}
    return {**vars(entry.ref), "state": entry.state, "reason": entry.reason, "command": entry.command, "inputs": inputs}


def _render(out: Output, found: Status, project: str) -> None:
    out.line(project if found.entries else f"{project} holds nothing yet")
    lines = [(f"{branch}{entry.ref}", entry) for branch, entry in _tree(found.entries, None, "")]
    width = max((len(start) for start, _ in lines), default=0)
    for start, entry in lines:
        text = f"{start:<{width}}  {_headline(entry)}"
        state = "" if entry.state == CURRENT else f"  [{entry.state}{': ' + entry.reason if entry.reason else ''}]"
        if out.is_terminal and state:
            from rich.console import Console

            cell = Marked(text + state, [(len(text), len(text + state))], [_STYLES.get(entry.state, "yellow")])
            Console().print(out.styled(cell), soft_wrap=True)
        else:
            out.line((text + state).rstrip())
    for ref, size in found.unfinished:
        out.line(f"unfinished: {ref}, {size / 1e6:,.1f} MB; if it is not running, the same command takes it up again")
    for next_command in found.next:
        out.line(f"next: {next_command}")


def _tree(entries: list[Entry], parent: Entry | None, indent: str) -> Iterator[tuple[str, Entry]]:
    children = [entry for entry in entries if _parent(entries, entry) is parent]
    for child in children:
        is_last = child is children[-1]
        yield indent + ("└─ " if is_last else "├─ "), child
        yield from _tree(entries, child, indent + ("   " if is_last else "│  "))


def _parent(entries: list[Entry], child: Entry) -> Entry | None:
    last = [(ref.kind, ref.name) for ref in child.inputs.values()][-1:]
    return next((entry for entry in entries if (entry.ref.kind, entry.ref.name) in last), None)


def _headline(entry: Entry) -> str:
    summary = entry.summary
    metrics = summary.get("metrics") or {}
    words = [counted(summary[key], noun) for key, noun in _COUNTS.items() if isinstance(summary.get(key), int)][:1]
    if entry.ref.kind == "split":
        words = [f"{part} {size:,}" for part, size in summary.get("parts", {}).items()]
    words += [summary[key] for key in ("learner", "task") if key in summary and entry.ref.kind != "evaluation"][:1]
    words += [f"{name} {metrics[name]:.4f}" for name in _METRICS if metrics.get(name) is not None]
    # The tree shows only the last input, and no pins.
    inputs = list(entry.inputs.values())
    words += [f"on {ref}" for ref in inputs if ref.version or (ref != inputs[-1] and ref.name != DEFAULT)]
    return ", ".join(words)
