import difflib
import math
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from tmcli import feedback
from tmcli.cli.commands.promote import PRODUCTION
from tmcli.cli.common import Common, Seed, refs
from tmcli.cli.completion import models
from tmcli.cli.gating import CiFlags, classes_of
from tmcli.cli.reading import ReadFlags
from tmcli.cli.score_views import show_comparison, write_rows
from tmcli.errors import InputError
from tmcli.evaluation.gates import Verdict, not_worse, parse_number
from tmcli.evaluation.names import headline, resolve, scale_of, spelled
from tmcli.learners.registry import ONE_CLASS
from tmcli.phrasing import listed
from tmcli.project.manifest import Json
from tmcli.project.refs import DEFAULT, Ref
from tmcli.project.store import Project
from tmcli.stages.catalog import needs_labels
from tmcli.stages.judging.naming import names_file, part_or_files
from tmcli.stages.viewing import as_shown

_FLIPS_SHOWN = 3


def command(
    names: Annotated[
        list[str] | None,
        Argument(
            metavar="BASELINE OTHER...",
            help="Models (NAME, NAME@3 or an exported file), or search runs.",
            autocompletion=models,
        ),
    ] = None,
    *,
    metric: Annotated[
        str | None, Option(metavar="NAME", help="What to compare by, as macro_f1 or recall:spam.")
    ] = None,
    on: Annotated[
        list[str] | None, Option(metavar="PART|FILE", help="test (the default), validation, or labelled files.")
    ] = None,
    fail_if_worse: Annotated[
        bool, Option("--fail-if-worse", help="Exit with 1 if a model is significantly worse than the first.")
    ] = False,
    tolerance: Annotated[
        str | None, Option(metavar="X", help="With --fail-if-worse, also if it is worse by more than this.")
    ] = None,
    allow_missing: Annotated[
        bool, Option("--allow-missing", help="Pass if the baseline has not been promoted yet.")
    ] = False,
    runs: Annotated[bool, Option("--runs", help="The names are of search runs, though models have them too.")] = False,
    top: Annotated[
        int | None, Option(min=0, metavar="N", help=f"Flipped documents to list each way; {_FLIPS_SHOWN} by default.")
    ] = None,
    output: Annotated[
        Path | None, Option("--output", "-o", metavar="FILE", help="Write every flipped document to a table.")
    ] = None,
    verbatim: Annotated[
        bool, Option("--verbatim", help="In a .csv file, leave formula-like cells as they are.")
    ] = False,
    ci: CiFlags,
    split: Annotated[str | None, Option(metavar="REF", help="The split whose part to score on.")] = None,
    corpus: Annotated[str | None, Option(metavar="REF", help="The corpus whose part to score on.")] = None,
    seed: Seed = 0,
    reading: ReadFlags,
    common: Common,
) -> None:
    """Rank models on the same documents, and test each against the first. With no names, all of the project's.

    \b
    tmcli compare default nb --metric macro_f1
    tmcli compare production default --fail-if-worse --allow-missing
    tmcli compare old.pkl default --on march.csv
    """
    from tmcli.stages.compare import Request, compare
    from tmcli.stages.judging.runs import compare_runs

    ci.check(common.out, output)
    part, paths = part_or_files(on or [], reading.options())
    margin = _margin(tolerance, fail_if_worse, metric)
    if fail_if_worse and not names:
        raise InputError("--fail-if-worse needs the baseline named: tmcli compare BASELINE OTHER --fail-if-worse")
    with common.pipeline() as pipeline:
        project = pipeline.project
        kind = "run" if runs or _are_runs(project, names or []) else "model"
        names = _at_least_two(names or _all_of(project, kind), kind)
        absent = names.pop(0) if allow_missing and kind == "model" and _is_yet_to_come(project, names[0]) else None
        for name in names:
            _check_exists(project, kind, name, name == names[0] and not allow_missing)
        if kind == "model":
            pipeline.require(needs_labels)
            pipeline.require(lambda own: _check_metric(own, metric, margin))
        labelled = {name if name not in names[:n] else f"{name} ({n + 1})": name for n, name in enumerate(names)}
        request = Request(labelled, metric, part, paths, reading.options(), refs(split=split, corpus=corpus), seed)
        found = (compare_runs if kind == "run" else compare)(pipeline, request)
        summary = found.summary
        _check_margin(margin, summary["metric"])
        rivals = [row for row in summary["models"] if row["name"] != names[0]]
        for row in rivals:
            row["flipped"] = [] if output else found.flipped(row["name"], _FLIPS_SHOWN if top is None else top)
        if output:
            flips = [{"name": row["name"], **flip} for row in rivals for flip in found.flipped(row["name"], top)]
            write_rows(output, flips, ["name", "id", "change"], verbatim)
    verdicts = [not_worse(summary["metric"], names[0], row, margin) for row in rivals]
    if absent:
        feedback.note(reason := f"there is no model {absent} yet, so nothing can be worse than it")
        summary["missing_baseline"] = absent
        verdicts = [Verdict(f"{name} is no worse than {absent}", True, reason) for name in names]
    title = f"comparison {summary['metric']}"
    ci.conclude(title, summary, verdicts if fail_if_worse else [], show_comparison, common.out, output)


def _margin(tolerance: str | None, fail_if_worse: bool, metric: str | None) -> float | None:
    if tolerance is None:
        return None
    if not fail_if_worse:
        raise InputError("--tolerance is part of a gate; add --fail-if-worse")
    if not 0 <= (margin := parse_number(tolerance)) < math.inf:
        raise InputError(f"--tolerance takes a number from 0 up, such as 0.01, not {tolerance!r}")
    if metric:
        _check_margin(margin, spelled(metric))
    return margin


def _check_margin(margin: float | None, metric: str) -> None:
    if margin is not None and margin >= (width := scale_of(metric).high - scale_of(metric).low):
        raise InputError(
            f"--tolerance {margin:g}: {metric} spans only {width:g}; write {margin / 100:g} or {margin:g}%"
        )


def _check_metric(corpus: Json, metric: str | None, margin: float | None) -> None:
    metric = metric or headline(corpus["task"])[0]
    _check_margin(margin, resolve(metric, corpus["task"], classes_of(corpus, metric)))


def _are_runs(project: Project, names: list[str]) -> bool:
    models, runs, bare = project.names("model"), project.names("run"), {name.partition("@")[0] for name in names}
    return bool(runs) and (not models or (bare <= set(runs) and not bare <= set(models)))


def _all_of(project: Project, kind: str) -> list[str]:
    """One-class models answer another question, so they are left out where other models can be compared."""
    names = sorted(project.names(kind), key=lambda name: (name != PRODUCTION, name != DEFAULT))
    heads = {name: project.find(Ref(kind, name)) for name in names}
    odd = [name for name, head in heads.items() if head and head.summary.get("learner") == ONE_CLASS]
    if not odd or len(names) - len(odd) < 2:
        return names
    feedback.note(f"left out {listed(odd)}: one-class models are compared only with each other")
    return [name for name in names if name not in odd]


def _at_least_two(names: list[str], kind: str) -> list[str]:
    if len(names) < 2:
        maker = "train" if kind == "model" else "search --queries FILE --qrels FILE"
        raise InputError(f"compare needs two {kind}s, BASELINE and OTHER; `tmcli {maker} --name NAME` makes another")
    return names


def _is_yet_to_come(project: Project, name: str) -> bool:
    """Whether an absent baseline awaits its first promotion, rather than being mistyped or lost."""
    models = project.names("model")
    if name in (*models, DEFAULT) or "@" in name or names_file(project, name):
        return False
    if name == PRODUCTION:
        return True
    heads = (project.find(Ref("model", other)) for other in models)
    is_near_miss = difflib.get_close_matches(
        name.casefold(), [*map(str.casefold, models), PRODUCTION, DEFAULT], cutoff=0.7
    )
    return not is_near_miss and not any(head and head.origin.promoted_from for head in heads)


def _check_exists(project: Project, kind: str, name: str, may_be_allowed: bool) -> None:
    """Before anything is built. A missing `default` model is not refused, but trained."""
    if kind == "model" and names_file(project, name):
        if not Path(name).is_file():
            raise InputError(f"there is no file {name}; `tmcli export model -o {name}` writes one")
    elif kind == "run" or name != DEFAULT:
        try:
            project.open(as_shown(project, Ref.parse(kind, name)))
        except InputError as error:
            hint = "; until the first `tmcli promote`, --allow-missing passes" * (may_be_allowed and name == PRODUCTION)
            raise InputError(f"{error}{hint}") from None
