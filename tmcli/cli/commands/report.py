import os
from collections.abc import Iterable
from pathlib import Path
from typing import Annotated, Literal

from typer import Option

from tmcli import feedback
from tmcli.cli.common import Common, CorpusRef
from tmcli.errors import InputError, unknown
from tmcli.stages.reporting.request import SECTIONS, TOP, Request


def command(
    *,
    output: Annotated[Path, Option("--output", "-o", metavar="FILE", help="The page to write.")] = Path("report.html"),
    title: Annotated[str | None, Option(metavar="TEXT", help="The page's heading.")] = None,
    model: Annotated[str | None, Option(metavar="REF", help="The model to show in depth.")] = None,
    corpus: CorpusRef = None,
    only: Annotated[
        list[str] | None, Option(metavar="SECTION", help=f"Only these, repeatable: {', '.join(SECTIONS)}.")
    ] = None,
    skip: Annotated[list[str] | None, Option(metavar="SECTION", help="Leave these out; repeatable.")] = None,
    full: Annotated[
        bool, Option("--full", help="Check the labels of a large corpus, mine all of it, and draw every map.")
    ] = False,
    top: Annotated[int, Option(min=1, max=100, metavar="N", help="The length of each list.")] = TOP,
    word: Annotated[
        list[str] | None, Option(metavar="TEXT", help="A word or phrase for the concordance; repeatable.")
    ] = None,
    pair: Annotated[list[str] | None, Option(metavar="A,B", help="A seed pair for relations; repeatable.")] = None,
    plots: Annotated[Path | None, Option(metavar="DIR", help="Also save each plot as a file in this folder.")] = None,
    plot_format: Annotated[Literal["svg", "png"] | None, Option(help="Of those files; svg by default.")] = None,
    plot_theme: Annotated[Literal["light", "dark"] | None, Option(help="Of those files; light by default.")] = None,
    common: Common,
) -> None:
    """Write the project as one HTML page that needs no network. No artifact is added or changed.

    \b
    tmcli report -o report.html
    tmcli report --full --model production --title 'Support triage, March'
    tmcli report --only models --plots figures --plot-format png
    """
    from tmcli.report.images import check_format, images
    from tmcli.report.page import html_of
    from tmcli.stages.reporting.assembly import report
    from tmcli.writers.files import is_stream, replacing_packed, suffix_of

    if (plot_format or plot_theme) and not plots:
        raise InputError("--plot-format and --plot-theme are about saved plots; add --plots DIR")
    if suffix_of(output) not in ("html", "htm", "") or output.is_dir():
        raise InputError(f"-o names an HTML file, such as report.html, and not {output}; --plots DIR saves PNG or SVG")
    if plots and plots.exists() and not plots.is_dir():
        raise InputError(f"--plots takes a folder, and {plots} is a file")
    check_format(suffix := plot_format or "svg")
    debug = bool(os.environ.get("TMCLI_DEBUG"))
    request = Request(_sections(only, skip), title, corpus, model, top, full, (*(word or ()),), (*(pair or ()),), debug)
    # The file is opened first, so that a bad path is refused before the work.
    with replacing_packed(output) as file, common.pipeline() as pipeline:
        found = report(pipeline, request)
        file.write(content := html_of(found.page))
    for failure in found.failures:
        feedback.note(failure)
    saved = _save(plots, images(found.page, suffix, plot_theme or "light")) if plots else []
    if is_stream(output):
        return
    facts = {"report": str(output), "bytes": len(content), "sections": found.sections}
    if common.json:
        common.out.record({**facts, "failures": found.failures, "plots": saved})
    else:
        common.out.facts({**facts, "plots": f"{len(saved):,} in {plots}" if plots else None})


def _sections(only: list[str] | None, skip: list[str] | None) -> tuple[str, ...]:
    wanted, unwanted = (
        [name.strip().lower() for own in given or () for name in own.split(",")] for given in (only, skip)
    )
    for name in sorted({*wanted, *unwanted} - set(SECTIONS)):
        raise unknown("section", name, SECTIONS)
    if not (sections := tuple(name for name in SECTIONS if name in (wanted or SECTIONS) and name not in unwanted)):
        raise InputError("--only and --skip leave no section")
    return sections


def _save(folder: Path, images: Iterable[tuple[str, bytes]]) -> list[str]:
    from tmcli.writers.files import replacing

    folder.mkdir(parents=True, exist_ok=True)
    paths = []
    for name, content in images:
        with replacing(folder / name) as file:
            file.write(content)
        paths.append(str(folder / name))
    return paths
