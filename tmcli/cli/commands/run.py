from dataclasses import replace

from tmcli import feedback
from tmcli.cli.commands.evaluate import conclude, evaluate
from tmcli.cli.commands.featurize import Types
from tmcli.cli.commands.ingest import IngestFlags
from tmcli.cli.common import Common, Force, Name, Seed
from tmcli.cli.gating import CiFlags, GateFlags
from tmcli.cli.learning import LearnerFlags, rules_features_name
from tmcli.phrasing import counted
from tmcli.project.manifest import Json
from tmcli.project.refs import DEFAULT, Ref
from tmcli.stages.catalog import STAGES
from tmcli.stages.options import EvaluateOptions, FeaturizeOptions
from tmcli.stages.sources import with_tagger_files


def command(
    flags: IngestFlags,
    *,
    types: Types = None,
    learning: LearnerFlags,
    gates: GateFlags,
    ci: CiFlags,
    seed: Seed = 0,
    name: Name = DEFAULT,
    force: Force = False,
    common: Common,
) -> None:
    """Ingest files, then evaluate: each stage between is built if it is missing or stale, and keeps its flags.

    \b
    tmcli run reviews.csv
    tmcli run train.conll --test test.conll
    tmcli run train.jsonl.gz --test test.jsonl.gz --type words:1-2 --learner svm
    """
    asked = {
        "features": FeaturizeOptions(tuple(dict.fromkeys(types)), seed=seed) if types else learning.features(),
        "model": learning.options(seed) if learning != LearnerFlags() else None,
    }
    if asked["features"]:
        STAGES["features"].map_files(asked["features"], str)  # A mistyped type is refused before anything is read.

    def check_corpus(summary: Json) -> None:
        gates.check_corpus(summary)
        learning.check_corpus(summary)

    with common.pipeline() as pipeline:
        if types:
            asked["features"] = FeaturizeOptions(with_tagger_files(types, pipeline.project), seed=seed)
        corpus = flags.ingest(pipeline, name, force, check_corpus)
        feedback.note(_described(corpus.summary))
        given = [Ref("corpus", name)]
        for kind in ("split", "tokens", "features", "model"):
            options = asked.get(kind)
            is_reseeded = seed and kind in ("split", "model")
            if options is None and (force or is_reseeded) and (found := pipeline.project.find(Ref(kind, name))):
                options = STAGES[kind].options_from(found.origin.options)
            # Only the seed changes: a split by group or date must not turn into a random one.
            if is_reseeded:
                options = replace(options or STAGES[kind].options(), seed=seed)
            if options is not None:
                own_name = rules_features_name(name) if kind == "features" and learning.rules else name
                pipeline.run(kind, own_name, options, given, force=force)
                given.append(Ref(kind, own_name))
        model = pipeline.inputs(["model"], given)["model"].artifact
        feedback.note(f"{model.ref}: --type {' --type '.join(model.summary['types'])} {model.summary['flags']}")
        outcome = evaluate(pipeline, None, EvaluateOptions(), [Ref("model", model.name)], force, gates)
        conclude(outcome, gates, ci, common)


def _described(corpus: Json) -> str:
    columns = (
        f"{role} from {', '.join(c) if isinstance(c, list | tuple) else c}"
        for role, c in corpus["columns"].items()
        if c
    )
    classes = f" with {counted(len(corpus['labels']), 'class', 'classes')}" if corpus["labels"] else ""
    read = f"read {counted(corpus['documents'], 'document')} as {corpus['format']}"
    unlabelled = [f"{corpus['unlabelled']:,} unlabelled"] if corpus["unlabelled"] else []
    return "; ".join([read, *columns, corpus["task"] + classes, *unlabelled])
