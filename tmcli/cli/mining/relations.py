from pathlib import Path
from typing import Annotated

from typer import Option

from tmcli.cli.common import Common, CorpusRef, Where, refs
from tmcli.cli.mining.flags import TaggerRef, Top


def command(
    *,
    pair: Annotated[list[str] | None, Option(metavar="A,B", help="Two names that are so related; repeatable.")] = None,
    seeds: Annotated[Path | None, Option(metavar="FILE", help="Such pairs, one on each line.")] = None,
    tagger: TaggerRef = None,
    rounds: Annotated[int, Option(min=1, max=50, metavar="N", help="How often to learn from the pairs found.")] = 3,
    patterns: Annotated[bool, Option("--patterns", help="List the patterns that were learned instead.")] = False,
    top: Top = 30,
    where: Where = None,
    corpus: CorpusRef = None,
    common: Common,
) -> None:
    """From a few pairs of names, learn the wordings between them, and find more pairs that are related alike.

    \b
    tmcli mine relations --pair 'Boeing,Seattle' --pair 'Nokia,Espoo' --pair 'Fiat,Turin'
    tmcli mine relations --seeds takeovers.tsv --tagger entities --json
    """
    from tmcli.stages.mining.material import Material
    from tmcli.stages.tagging.material import open_tagger
    from tmcli.stages.tagging.mining import mine_relations, seed_pairs

    known = seed_pairs(pair or (), seeds)
    with common.pipeline() as pipeline, Material.opened(pipeline, refs(corpus=corpus), where or ()) as material:
        finder = open_tagger(pipeline.project, tagger) if tagger else None
        mined = mine_relations(material.corpus, material.rows, known, finder, rounds, top, pipeline.workers)
    if patterns:
        common.out.rows(mined.patterns, ["pattern", "confidence", "pairs"])
    else:
        common.out.rows(mined.pairs, ["first", "second", "confidence", "count", "sentence"])
