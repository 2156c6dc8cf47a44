"""The flags that the miners share."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Annotated, Literal

from typer import Option

from tmcli.cli.common import Common, CorpusRef, TokensRef, Where, refs
from tmcli.errors import InputError
from tmcli.stages.mining.settings import MAX_SIZE, MOST_SETS, SetOptions, parse_support

if TYPE_CHECKING:
    from tmcli.stages.mining.material import Material

Top = Annotated[int, Option(min=0, metavar="N", help="The most rows to list; 0 lists everything.")]
ClustersRef = Annotated[str | None, Option(metavar="REF", help="The clusters that `cluster` stands for.")]
TaggerRef = Annotated[
    str | None, Option(metavar="REF|FILE", help="Finds the entities, in place of annotations or capitalised words.")
]


def check_tagger(tagger: str | None, flag: str, subjects: list[str]) -> None:
    if tagger and not any(name.casefold().startswith("entit") for name in subjects):
        raise InputError(f"--tagger finds entities; add {flag} entities")


@dataclass
class MaterialFlags:
    common: Common
    where: Where = None
    corpus: CorpusRef = None
    tokens: TokensRef = None

    @contextmanager
    def material(self, clusters: str | None = None, tagger: str | None = None) -> Iterator["Material"]:
        from tmcli.stages.mining.material import Material

        given = refs(corpus=self.corpus, tokens=self.tokens, clusters=clusters)
        with self.common.pipeline() as pipeline, Material.opened(pipeline, given, self.where or ()) as material:
            yield replace(material, tagger=tagger)


@dataclass
class SetFlags:
    min_support: Annotated[
        str | None, Option(metavar="X", help="A share (0.01, 1%) or a count (5). Without it, an overview is given.")
    ] = None
    max_size: Annotated[
        int | None,
        Option(min=1, max=10_000, metavar="N", help=f"The most items in a set; {MAX_SIZE} if frequent."),
    ] = None
    unit: Annotated[Literal["document", "sentence"], Option(help="What a transaction is.")] = "document"
    items: Annotated[
        Literal["keywords", "terms"] | None, Option(help="Keywords in an overview; all terms with --min-support.")
    ] = None
    max_sets: Annotated[
        int | None, Option(min=1, max=50_000_000, metavar="N", help=f"The most sets to examine; {MOST_SETS:,}.")
    ] = None

    def options(self) -> SetOptions:
        return SetOptions(parse_support(self.min_support), self.max_size, self.unit, self.items, self.max_sets)
