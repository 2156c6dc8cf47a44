from typing import Annotated

from typer import Option

from tmcli.cli.common import Common, CorpusRef, FeaturesRef, Force, Name, Seed, SplitRef, TokensRef, refs
from tmcli.cli.output import Output
from tmcli.learners.registry import AUTO, LEARNERS, learner_named
from tmcli.project.manifest import Json
from tmcli.project.refs import DEFAULT
from tmcli.stages.options import TrainOptions

LearnerName = Annotated[
    str | None, Option(metavar="NAME", help=f"One of: {AUTO} (the default), {', '.join(LEARNERS)}.")
]
Assignments = Annotated[
    list[str] | None,
    Option("--set", metavar="KEY=VALUE", help="A setting of the learner or the weighting; repeatable."),
]


def command(
    *,
    learner: LearnerName = None,
    assignments: Assignments = None,
    seed: Seed = 0,
    features: FeaturesRef = None,
    tokens: TokensRef = None,
    split: SplitRef = None,
    corpus: CorpusRef = None,
    name: Name = DEFAULT,
    force: Force = False,
    common: Common,
) -> None:
    """Fit a model to the train part.

    With no --learner, weighting and regularisation are chosen on held-out documents, and printed as flags.

    \b
    tmcli train
    tmcli train --learner nb --set alpha=0.1 --name nb
    """
    options = train_options(learner, assignments, seed)
    with common.pipeline() as pipeline:
        given = refs(features=features, tokens=tokens, split=split, corpus=corpus)
        common.report(pipeline.run("model", name, options, given, force=force), render)


def train_options(learner: str | None, assignments: list[str] | None, seed: int) -> TrainOptions:
    if learner not in (None, AUTO):
        learner_named(str(learner))  # A mistyped name is refused before any input is built.
    return TrainOptions(learner or AUTO, tuple(assignments or ()), seed)


def render(out: Output, summary: Json) -> None:
    keys = ("learner", "task", "documents", "classes", "features", "types", "flags", "trials", "held_out")
    out.facts({key.replace("_", " "): summary[key] or None for key in keys})
