from typing import Annotated

from typer import Option

from tmcli.cli.common import Common, CorpusRef, FeaturesRef, Force, ModelRef, NameAfterInput, SplitRef, TokensRef, refs
from tmcli.cli.gating import GateFlags
from tmcli.cli.output import Output
from tmcli.project.manifest import Json
from tmcli.project.refs import Ref
from tmcli.stages.options import EvaluateOptions
from tmcli.stages.pipeline import Pipeline


def command(
    *,
    on: Annotated[str, Option(metavar="PART", help="test or validation.")] = "test",
    gates: GateFlags,
    model: ModelRef = None,
    features: FeaturesRef = None,
    tokens: TokensRef = None,
    split: SplitRef = None,
    corpus: CorpusRef = None,
    name: NameAfterInput = None,
    force: Force = False,
    common: Common,
) -> None:
    """Score a model on held-out documents, beside a trivial baseline. A stale model is rebuilt first.

    \b
    tmcli evaluate --min macro_f1=0.8
    tmcli evaluate --model nb --on validation
    """
    given = refs(model=model, features=features, tokens=tokens, split=split, corpus=corpus)
    with common.pipeline() as pipeline:
        evaluate(pipeline, name, EvaluateOptions(on), given, force, gates, common)


def evaluate(
    pipeline: Pipeline,
    name: str | None,
    options: EvaluateOptions,
    given: list[Ref],
    force: bool,
    gates: GateFlags,
    common: Common,
) -> None:
    outcome = pipeline.run("evaluation", name, options, given, force=force, accept=lambda s: gates.passes(s["metrics"]))
    common.report(outcome, render)
    gates.enforce(outcome.summary["metrics"])


def render(out: Output, summary: Json) -> None:
    out.facts({"on": summary["on"], "documents": summary["documents"]})
    out.table(
        ["metric", "score", "baseline"], [[k, v, summary["baseline"].get(k)] for k, v in summary["metrics"].items()]
    )
    classes = summary.get("classes", {})
    out.table(
        ["class", "precision", "recall", "f1", "support"], [[name, *[*s.values()][:4]] for name, s in classes.items()]
    )
    if "confusion" in summary and len(classes) <= 12:
        out.table(
            ["true \\ predicted", *classes], [[n, *row] for n, row in zip(classes, summary["confusion"], strict=True)]
        )
