from typing import Annotated

from typer import Argument, Option

from tmcli import feedback
from tmcli.cli.common import Common
from tmcli.cli.completion import among
from tmcli.phrasing import counted
from tmcli.project.refs import Ref
from tmcli.stages.catalog import STAGES, kind_named
from tmcli.stages.clean import Selection, clean


def command(
    kind: Annotated[
        str | None,
        Argument(metavar="KIND", help="Only this kind; a corpus or model needs it.", autocompletion=among(STAGES)),
    ] = None,
    ref: Annotated[str | None, Argument(metavar="REF", help="Only this NAME, or this version, NAME@3.")] = None,
    *,
    with_current: Annotated[bool, Option("--all", help="Remove the current version too.")] = False,
    dry_run: Annotated[bool, Option("--dry-run", "-n", help="Only say what would be removed.")] = False,
    common: Common,
) -> None:
    """Remove unfinished work, and old versions that can be rebuilt unless something rests on them or is reading them.

    \b
    tmcli clean --dry-run
    tmcli clean model && tmcli clean
    tmcli clean features chars --all
    """
    kind = kind and kind_named(kind)
    selection = Selection(kind, Ref.parse(kind, ref) if kind and ref is not None else None, with_current)
    with common.pipeline() as pipeline:
        result = clean(pipeline.project, selection, dry_run)
    freed = sum(size for _, size in result.removed + result.unfinished)
    if common.json:
        removed = [{**vars(gone), "bytes": size} for gone, size in result.removed]
        kept = [{**vars(stays), "reason": reason} for stays, reason in result.kept]
        unfinished = [{**vars(gone), "bytes": size} for gone, size in result.unfinished]
        common.out.record(
            {"dry_run": dry_run, "removed": removed, "unfinished": unfinished, "kept": kept, "bytes": freed}
        )
        return
    verb = "would remove" if dry_run else "removed"
    for gone, _ in result.removed:
        common.out.line(f"{verb} {gone}")
    for gone, _ in result.unfinished:
        common.out.line(f"{verb} unfinished work on {gone}")
    for stays, reason in result.kept:
        common.out.line(f"kept {stays}: {reason}")
    common.out.line(f"{verb} {counted(len(result.removed), 'version')}, {freed / 1e6:,.1f} MB")
    if kind is None and any(reason.startswith("model ") for _, reason in result.kept):
        feedback.note("`tmcli clean model` removes old models; what only they rest on can go after that")
