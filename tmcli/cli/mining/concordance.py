from typing import Annotated, Literal

from typer import Argument, Option

from tmcli import feedback
from tmcli.cli.mining.flags import MaterialFlags, Top
from tmcli.cli.output import Marked, Output
from tmcli.escaping import inert
from tmcli.project.manifest import Json
from tmcli.stages.mining.settings import TOP, WIDTH


def command(
    *,
    words: Annotated[
        list[str] | None, Argument(help="A word or phrase; `refund*` is a prefix, and `*` any word.")
    ] = None,
    sort: Annotated[
        Literal["position", "left", "right"], Option(help="In the corpus's order, or by the words on one side.")
    ] = "position",
    width: Annotated[int, Option(min=1, max=2000, metavar="N", help="Characters on each side.")] = WIDTH,
    stems: Annotated[bool, Option("--stems", help="Match other forms of each word too.")] = False,
    top: Top = TOP,
    source: MaterialFlags,
) -> None:
    """Show a word or phrase in its contexts, aligned. Without one, the corpus's first keyword.

    \b
    tmcli mine concordance refund --stems
    tmcli mine concordance 'logged * out' --sort right
    """
    from tmcli.stages.mining.concordance import concordance

    with source.material() as material:
        if not words:
            from tmcli.stages.mining.keywords import keywords

            words = [row["term"] for row in keywords(material, 1)]
            feedback.note(f"no word was given, so this is the first keyword: {''.join(words)}")
        rows = concordance(material, " ".join(words), top, width, sort, stems=stems)
    if source.common.out.json:
        source.common.out.records(rows)
    else:
        _aligned(source.common.out, rows)


def _aligned(out: Output, rows: list[Json]) -> None:
    from rich.cells import cell_len

    lefts = [inert(row["left"]) for row in rows]
    widest = max(map(cell_len, lefts), default=0)
    lefts = [" " * (widest - cell_len(left)) + left for left in lefts]
    if not out.is_terminal:
        out.rows(
            ({**row, "left": left} for row, left in zip(rows, lefts, strict=True)), ["left", "match", "right", "id"]
        )
        return
    from rich.console import Console

    console, ends = Console(highlight=False), [inert(row["match"] + row["right"]) for row in rows]
    longest = max(map(cell_len, ends), default=0)
    for row, left, end in zip(rows, lefts, ends, strict=True):
        line = f"{left}{end}{' ' * (longest - cell_len(end))}  {row['id']}"
        match = len(left), len(left) + len(inert(row["match"]))
        console.print(out.styled(Marked(line, [match])), no_wrap=True, overflow="ellipsis")
