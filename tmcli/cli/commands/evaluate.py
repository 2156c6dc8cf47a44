from collections.abc import Callable
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from tmcli import feedback
from tmcli.cli.common import Common, CorpusRef, FeaturesRef, Force, SplitRef, TokensRef, refs
from tmcli.cli.completion import ModelOrFile
from tmcli.cli.gating import CiFlags, GateFlags
from tmcli.cli.reading import ReadFlags
from tmcli.cli.score_views import show_evaluation, write_rows
from tmcli.errors import InputError
from tmcli.evaluation.gates import all_metrics
from tmcli.evaluation.names import resolve
from tmcli.project.manifest import Json
from tmcli.project.refs import Ref
from tmcli.readers.options import ReadOptions
from tmcli.stages import sources
from tmcli.stages.job import Outcome, show_warnings
from tmcli.stages.judging.looks import record_looks
from tmcli.stages.judging.naming import evaluation_name, names_file, part_or_files
from tmcli.stages.options import EvaluateOptions
from tmcli.stages.pipeline import Pipeline

if TYPE_CHECKING:
    from tmcli.evaluation.scored import Scored
    from tmcli.stages.judging.mistakes import Lookup

_ERRORS_SHOWN = 20
# For `tmcli show evaluation`.
render = show_evaluation


@dataclass
class ErrorFlags:
    errors: Annotated[bool, Option("--errors", help="List the worst mistakes.")] = False
    top: Annotated[int | None, Option(min=1, metavar="N", help=f"How many; {_ERRORS_SHOWN} by default.")] = None
    output: Annotated[
        Path | None,
        Option("--output", "-o", metavar="FILE", help="Write every mistake: .csv, .xlsx, .jsonl, .parquet."),
    ] = None
    verbatim: Annotated[bool, Option("--verbatim", help="In a .csv file, leave formula-like cells as they are.")] = (
        False
    )

    def __post_init__(self) -> None:
        if self.output:
            from tmcli.writers.tables import table_format

            if not self.errors:
                raise InputError("-o writes the mistakes, with --errors; for the scores use --json or --markdown FILE")
            table_format(self.output)

    def listed(self, scored: "Scored", lookup: "Lookup") -> Json:
        from tmcli.stages.judging.mistakes import mistakes

        return self.of(lambda top: mistakes(scored, lookup, top))

    def of(self, worst: Callable[[int | None], list[Json]]) -> Json:
        if self.output:
            write_rows(self.output, worst(self.top), ["id", "true", "predicted", "text"], self.verbatim)
            return {}
        return {"errors": worst(self.top or _ERRORS_SHOWN)} if self.errors or self.top else {}


def command(
    paths: Annotated[
        list[str] | None, Argument(metavar="[PATH...]", help="Labelled files to score instead of a part.")
    ] = None,
    *,
    on: Annotated[str | None, Option(metavar="PART", help="test (the default) or validation.")] = None,
    cv: Annotated[bool, Option("--cv", help="Cross-validate on the folds of train, refitting everything.")] = False,
    by: Annotated[
        list[str] | None, Option(metavar="COL", help="Also score each value of a column; repeatable.")
    ] = None,
    curve: Annotated[bool, Option("--curve", help="Add a learning curve, and what it says of the fit.")] = False,
    mistakes: ErrorFlags,
    gates: GateFlags,
    ci: CiFlags,
    model: ModelOrFile = None,
    features: FeaturesRef = None,
    tokens: TokensRef = None,
    split: SplitRef = None,
    corpus: CorpusRef = None,
    name: Annotated[
        str | None, Option(metavar="NAME", help="What to call the result; by default, as its model.")
    ] = None,
    force: Force = False,
    reading: ReadFlags,
    common: Common,
) -> None:
    """Score a model on held-out documents, with 95% intervals and a trivial baseline. A stale model is rebuilt first.

    \b
    tmcli evaluate --min macro_f1=0.8 --min recall:spam=0.9
    tmcli evaluate --model nb --cv
    tmcli evaluate march.csv --by channel --errors
    """
    ci.check(common.out, mistakes.output)
    if cv and paths and paths[0].isdecimal():
        raise InputError(f"--cv takes no number; the split has the folds: `tmcli split --folds {paths[0]}`")
    if cv + bool(on) + bool(paths) > 1:
        raise InputError("give only one of --cv, --on and labelled files: each says what to score")
    part, paths = part_or_files(paths or ([on] if on else []), reading.options(), bool(paths))
    options = EvaluateOptions(part, cv, tuple(dict.fromkeys(by or ())), curve)
    with common.pipeline() as pipeline:
        if model and names_file(pipeline.project, model):
            summary = _evaluate_exported(model, paths, reading.options(), options, mistakes, gates, common)
            verdicts = gates.verdicts(all_metrics(summary))
            ci.conclude("evaluation exported", summary, verdicts, show_evaluation, common.out, mistakes.output)
            return
        if paths:
            hashes = [sources.hash_source(path) for path in paths]
            portable = [sources.portable(path, pipeline.project.root) for path in paths]
            options = replace(
                options, files={"paths": portable, "hashes": hashes, "reading": asdict(reading.options())}
            )
            force = force or None in hashes
        given = refs(model=model, features=features, tokens=tokens, split=split, corpus=corpus)
        outcome = evaluate(pipeline, name, options, given, force, gates)
        if mistakes.errors or mistakes.top:
            outcome = replace(
                outcome, summary={**outcome.summary, **_stored_mistakes(pipeline, outcome, given, mistakes)}
            )
        conclude(outcome, gates, ci, common, mistakes.output)


def evaluate(
    pipeline: Pipeline, name: str | None, options: EvaluateOptions, given: list[Ref], force: bool, gates: GateFlags
) -> Outcome:
    pipeline.require(gates.check_corpus)
    lineage = pipeline.inputs(["model"], given)
    gates.check_corpus(lineage["corpus"].artifact.summary)
    model = next((ref.short for ref in given if ref.kind == "model"), lineage["model"].artifact.name)
    outcome = pipeline.run(
        "evaluation",
        name or evaluation_name(model, options),
        options,
        given,
        force=force,
        accept=lambda summary: not gates.gates or gates.passes(all_metrics(summary)),
    )
    if part := outcome.summary.get("test_part"):
        looks = record_looks(pipeline.project, part, [lineage["model"].artifact.file_hash("model.pkl")])
        return replace(outcome, summary={**outcome.summary, "models_scored": looks})
    return outcome


def conclude(outcome: Outcome, gates: GateFlags, ci: CiFlags, common: Common, table: Path | None = None) -> None:
    ref = outcome.artifact.ref
    if not outcome.built:
        feedback.note(f"{ref} is up to date")
    summary = {"artifact": ref.short, "built": outcome.built, **outcome.summary}
    verdicts = gates.verdicts(all_metrics(summary)) if gates.gates else []
    ci.conclude(str(ref), summary, verdicts, show_evaluation, common.out, table)


def _stored_mistakes(pipeline: Pipeline, outcome: Outcome, given: list[Ref], flags: ErrorFlags) -> Json:
    from tmcli.stages.stored.corpus import Corpus
    from tmcli.stages.stored.evaluation import TAGGING_MISTAKES, Evaluation

    if outcome.summary["task"].endswith("tagging"):
        return flags.of(lambda top: outcome.artifact.read_json(TAGGING_MISTAKES)[:top])
    corpus, stored = Corpus(pipeline.inputs(["model"], given)["corpus"].artifact), Evaluation(outcome.artifact)
    return flags.listed(stored.scored, lambda places: stored.documents(places, corpus))


def _evaluate_exported(
    file: str, paths: list[str], reading: ReadOptions, options: EvaluateOptions, mistakes: ErrorFlags,
    gates: GateFlags, common: Common,
) -> Json:  # fmt: skip
    """Nothing is stored, and no project is needed."""
    from tmcli.model import Model
    from tmcli.stages.evaluate import judge_files
    from tmcli.stages.stored.model import read_any_model_file

    model = read_any_model_file(Path(file))
    if not paths or options.curve:
        raise InputError(
            f"an exported model has no split to score or refit on; use `tmcli evaluate FILE --model {file}`, or"
            f" `tmcli compare {file} default`"
        )
    for gate in gates.gates:
        resolve(gate.metric, model.task, model.classes)
    if not isinstance(model, Model):
        from tmcli.stages.tagging import evaluate as of_taggers

        summary, wrong = of_taggers.judge_files(model, paths, reading, options.by, common.workers)
        show_warnings(summary)
        return {**summary, **mistakes.of(lambda top: wrong[:top])}
    judged = judge_files(model, None, paths, reading, options.by, common.workers)
    show_warnings(judged.summary)
    kept = judged.mistakes or {}
    return {**judged.summary, **mistakes.listed(judged.scored, lambda places: [kept[n] for n in places.tolist()])}
