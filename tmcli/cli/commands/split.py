from typing import Annotated

from typer import Option

from tmcli.cli.common import Common, CorpusRef, Force, Name, Seed, refs
from tmcli.cli.output import Output
from tmcli.project.manifest import Json
from tmcli.project.refs import DEFAULT
from tmcli.stages.options import SplitOptions


def command(
    *,
    test_size: Annotated[float | None, Option(metavar="SHARE", help="The test part's share; 0.2 by default.")] = None,
    validation_size: Annotated[float | None, Option(metavar="SHARE", help="The validation part's share.")] = None,
    folds: Annotated[int | None, Option(min=2, max=1000, metavar="N", help="Folds of train; 5 by default.")] = None,
    group: Annotated[str | None, Option(metavar="COL", help="Keep documents that share this value together.")] = None,
    by_date: Annotated[bool, Option("--by-date", help="Hold out the latest documents.")] = False,
    resplit: Annotated[bool, Option("--resplit", help="Ignore the parts that the corpus came with.")] = False,
    seed: Seed = 0,
    corpus: CorpusRef = None,
    name: Name = DEFAULT,
    force: Force = False,
    common: Common,
) -> None:
    """Divide the corpus into parts. Classes keep their shares, and copies and near copies stay in one part.

    \b
    tmcli split --test-size 0.3 --validation-size 0.1
    tmcli split --group customer
    """
    options = SplitOptions(test_size, validation_size, folds, group, by_date, resplit, seed)
    with common.pipeline() as pipeline:
        common.report(pipeline.run("split", name, options, refs(corpus=corpus), force=force), render)


def render(out: Output, summary: Json) -> None:
    out.facts({**summary["parts"], "folds": summary["folds"], "near copies": summary.get("near_copies") or None})
    if 0 < len(labels := summary["labels"]) <= 25:
        out.table(["label", *next(iter(labels.values()))], [[name, *sizes.values()] for name, sizes in labels.items()])
