from contextlib import ExitStack
from pathlib import Path
from typing import Annotated, Any

from typer import Option

from tmcli import feedback
from tmcli.cli.common import Common, CorpusRef, Where, refs
from tmcli.cli.reading import ReadFlags
from tmcli.errors import InputError
from tmcli.mining.copies.settings import PASSAGE_WORDS, SHINGLE_WORDS, THRESHOLD
from tmcli.phrasing import counted

_ROWS_ON_A_TERMINAL, _IDS_ON_A_TERMINAL = 20, 4


def command(
    *,
    threshold: Annotated[float, Option(metavar="SHARE", help="The least Jaccard similarity of copies.")] = THRESHOLD,
    shingle: Annotated[int, Option(min=1, max=100, metavar="N", help="The words in a shingle.")] = SHINGLE_WORDS,
    against: Annotated[
        list[str] | None, Option(metavar="PATH|REF", help="Find copies between the corpus and these files or this one.")
    ] = None,
    passages: Annotated[bool, Option("--passages", help="List passages that documents share instead.")] = False,
    min_words: Annotated[
        int | None, Option(min=2, max=10_000, metavar="N", help=f"The shortest passage; {PASSAGE_WORDS} by default.")
    ] = None,
    output: Annotated[
        Path | None, Option("--output", "-o", metavar="FILE", help="Write the corpus without its copies.")
    ] = None,
    verbatim: Annotated[bool, Option("--verbatim", help="In CSV and TSV, do not escape formulas.")] = False,
    top: Annotated[
        int | None,
        Option(min=0, metavar="N", help="Rows to list; 0 for all. By default all groups, except on a terminal, or 20."),
    ] = None,
    where: Where = None,
    corpus: CorpusRef = None,
    reading: ReadFlags,
    common: Common,
) -> None:
    """Groups of exact and near copies, or passages that documents share. The reading flags apply to --against.

    \b
    tmcli mine duplicates --threshold 0.7
    tmcli mine duplicates -o deduplicated.jsonl
    tmcli mine duplicates --against test.csv
    tmcli mine duplicates --passages --min-words 30
    """
    from tmcli.stages.mining.copies import CopyOptions, CopySearch

    options, out = CopyOptions(threshold, shingle, tuple(where or ()), tuple(against or ())), common.out
    passages = passages or min_words is not None
    if reading != ReadFlags() and not against:
        raise InputError("reading flags such as --text describe the files of --against; add that, or drop them")
    if output:
        _check_output(output, passages)
    most = (top or None) if top is not None else _ROWS_ON_A_TERMINAL if out.is_terminal or passages else None
    with common.pipeline() as pipeline, ExitStack() as stack:
        search = CopySearch.open(pipeline, refs(corpus=corpus), options, reading.options(), stack)
        searched = counted(search.border, "document")
        if empty := int(search.source.is_empty[: search.border].sum()):
            searched += f" ({empty:,} empty)"
        if passages:
            found = [*search.passages(min_words or PASSAGE_WORDS, most)]
            out.rows((_row(passage, out.is_terminal) for passage in found), ("documents", "words", "ids", "text"))
            cut = "; --top 0 lists all" if len(found) == most else ""
            feedback.note(f"{counted(len(found), 'shared passage')} among {searched}{cut}")
            return
        groups, spare = search.groups, int(search.is_redundant.sum())
        if output:
            feedback.note(f"wrote {counted(search.write_without_copies(pipeline, output, verbatim), 'document')}")
        if not output or top is not None or common.json:
            rows = (_row(group, out.is_terminal) for group in search.described(groups[:most]))
            out.rows(rows, ("documents", "kind", "similarity", "ids", "text"))
        cut = "; --top 0 lists all" if len(groups[:most]) < len(groups) and not output else ""
        fate = "with a copy in the other corpus" if against else "could be dropped"
        feedback.note(f"{counted(len(groups), 'group')} of copies among {searched}, {spare:,} {fate}{cut}")


def _check_output(path: Path, passages: bool) -> None:
    from tmcli.stages.export import format_for
    from tmcli.writers.files import is_stream

    if passages:
        raise InputError("-o drops whole documents that are copies, and no passages; drop -o or --passages")
    if is_stream(path):
        raise InputError("-o takes a file, such as deduplicated.jsonl: standard output is for the groups")
    format_for("corpus", path, None)


def _row(found: Any, is_terminal: bool) -> dict[str, Any]:
    row = dict(vars(found))
    if not row["other_ids"]:
        del row["other_ids"]
    if is_terminal and len(found.ids) > _IDS_ON_A_TERMINAL:
        row["ids"] = [*found.ids[: _IDS_ON_A_TERMINAL - 1], "…", found.ids[-1]]
    return row
