from typing import Annotated

from typer import Option

from tmcli.cli.common import Common, CorpusRef, Force, Name, Seed, SplitRef, TokensRef, refs
from tmcli.cli.completion import among
from tmcli.cli.output import Output
from tmcli.features.registry import TYPES
from tmcli.features.weighting import SCALINGS, SCHEMES, SELECTIONS
from tmcli.project.manifest import Json
from tmcli.project.refs import DEFAULT
from tmcli.stages.options import FeaturizeOptions
from tmcli.stages.sources import with_tagger_files

Types = Annotated[
    list[str] | None,
    Option("--type", metavar="SPEC", help=f"Repeatable: {', '.join(entry.example for entry in TYPES.values())}."),
]


def command(
    *,
    types: Types = None,
    min_df: Annotated[int | None, Option(min=1, metavar="N", help="Drop terms in fewer training documents.")] = None,
    max_df: Annotated[
        float | None, Option(metavar="X", help="Drop terms in more: a share, or a count above 1.")
    ] = None,
    max_features: Annotated[int | None, Option(min=1, metavar="N", help="Keep only the best N terms.")] = None,
    select: Annotated[str | None, Option(metavar="HOW", help=f"What is best: {', '.join(SELECTIONS)}.")] = None,
    weighting: Annotated[
        str | None, Option(metavar="NAME", help=f"One of: {', '.join(SCHEMES)}.", autocompletion=among(SCHEMES))
    ] = None,
    scaling: Annotated[str | None, Option(metavar="NAME", help=f"One of: {', '.join(SCALINGS)}.")] = None,
    seed: Seed = 0,
    corpus: CorpusRef = None,
    split: SplitRef = None,
    tokens: TokensRef = None,
    name: Name = DEFAULT,
    force: Force = False,
    common: Common,
) -> None:
    """Count each document's features. The vocabulary comes from the train part alone.

    With no --type, the types are picked to suit the training texts. With no --weighting, `train` picks one.
    For a tagger: words (no given column), column:NAME, and lexicon:FILE for a gazetteer.

    \b
    tmcli featurize --type words:1-2 --weighting tfidf --min-df 2
    tmcli featurize --name chars --type chars:2-5
    """
    with common.pipeline() as pipeline:
        specs = with_tagger_files(types or (), pipeline.project)
        options = FeaturizeOptions(specs, min_df, max_df, max_features, select, weighting, scaling, seed)
        given = refs(corpus=corpus, split=split, tokens=tokens)
        common.report(pipeline.run("features", name, options, given, force=force), render)


def render(out: Output, summary: Json) -> None:
    out.facts(
        {
            "features": summary["features"],
            "fitted on": summary["fitted_on"],
            "min df": summary["min_df"],
            "featureless": summary["featureless"] or None,
        }
    )
    out.table(["type", "features"], list(summary["blocks"].items()))
