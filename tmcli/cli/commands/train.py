import shlex
from dataclasses import replace
from typing import Annotated

from typer import Option

from tmcli.cli.common import Common, CorpusRef, FeaturesRef, Force, Name, Seed, SplitRef, TokensRef, refs
from tmcli.cli.learning import SETTING_COLUMNS, LearnerFlags, rules_features_name, setting_rows
from tmcli.cli.output import Output
from tmcli.project.manifest import Json
from tmcli.project.refs import DEFAULT, Ref


def command(
    *,
    learning: LearnerFlags,
    listing: Annotated[bool, Option("--list", help="List the learners' settings, or those of --learner.")] = False,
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
    tmcli train --learner logistic --tune --budget 60
    tmcli train --list
    """
    if listing:
        common.out.rows(setting_rows(learning.learner), SETTING_COLUMNS)
        return
    options = learning.options(seed)
    with common.pipeline() as pipeline:
        given = refs(features=features, tokens=tokens, split=split, corpus=corpus)
        pipeline.require(learning.check_corpus)
        if (own := learning.features()) and features is None:
            pipeline.run("features", rules_features_name(name), own, given)
            given.append(Ref("features", rules_features_name(name)))
        outcome = pipeline.run("model", name, options, given, force=force)
        if options.rules:  # The stored path starts from the project.
            outcome = replace(outcome, summary={**outcome.summary, "flags": shlex.join(["--rules", options.rules])})
        common.report(outcome, render)


def render(out: Output, summary: Json) -> None:
    keys = ("learner", "task", "documents", "unlabelled", "classes", "features", "types", "flags", "trials", "held_out")
    out.facts({key.replace("_", " "): summary.get(key) or None for key in keys})
    out.facts({"pairs of spans": summary.get("relations")})
    out.table(("epoch", "loss"), list(enumerate(summary.get("losses", ()), 1)))
    if leaders := summary.get("leaderboard"):
        columns = [*(key for key in leaders[0] if key != "flags"), "flags"]
        out.table(columns, [[trial[key] for key in columns] for trial in leaders], "Best trials, by merit")
