from collections.abc import Iterator
from dataclasses import dataclass
from typing import Annotated

from typer import Option

from tmcli.cli.common import Common, CorpusRef, Force, Name, Seed, TokensRef, Where, refs
from tmcli.cli.output import Output
from tmcli.clustering.registry import LINKAGES, METHODS, REDUCTIONS
from tmcli.errors import InputError
from tmcli.project.manifest import Json
from tmcli.project.refs import DEFAULT
from tmcli.stages.clusters.checks import check, parse_k
from tmcli.stages.clusters.figures import dendrogram, map_grid
from tmcli.stages.options import ClusterOptions

MinDf = Annotated[int | None, Option(min=1, metavar="N", help="Leave out terms that fewer documents hold.")]
_BAR, _SNIPPET, _WIDEST_TABLE = 40, 90, 12


@dataclass
class MethodFlags:
    metric: Annotated[str | None, Option(metavar="NAME", help="kmeans: cosine, or euclidean.")] = None
    linkage: Annotated[str | None, Option(metavar="NAME", help=f"agglomerative: {', '.join(LINKAGES)}.")] = None
    eps: Annotated[float | None, Option(metavar="X", help="dbscan: the cosine distance that counts as near.")] = None
    min_size: Annotated[
        int | None, Option(min=2, metavar="N", help="dbscan, hdbscan: the fewest texts that make a cluster.")
    ] = None
    grid: Annotated[str | None, Option(metavar="RxC", help="som: the map's rows and columns, as in 4x6.")] = None


def command(
    *,
    k: Annotated[str, Option("-k", metavar="N|auto", help="The number of clusters.")] = "auto",
    method: Annotated[str, Option(metavar="NAME", help=f"One of: {', '.join(METHODS)}.")] = "auto",
    flags: MethodFlags,
    reduce: Annotated[
        str | None, Option(metavar="NAME", help=f"What to do to the vectors first: {', '.join(REDUCTIONS)}.")
    ] = None,
    dimensions: Annotated[int | None, Option(min=2, max=1000, metavar="N", help="How many --reduce keeps.")] = None,
    phrases: Annotated[bool, Option("--phrases", help="Count each phrase as a term of its own too.")] = False,
    min_df: MinDf = None,
    where: Where = None,
    seed: Seed = 0,
    corpus: CorpusRef = None,
    tokens: TokensRef = None,
    features: Annotated[str | None, Option(metavar="REF", help="Cluster by these features, not by terms.")] = None,
    embeddings: Annotated[
        str | None, Option(metavar="REF", help="Cluster by these embeddings; `default` is made if it is missing.")
    ] = None,
    name: Name = DEFAULT,
    force: Force = False,
    common: Common,
) -> None:
    """Group similar documents, and name each group. Labels are used only to score the result.

    \b
    tmcli cluster
    tmcli cluster -k 12 --method agglomerative --where label=complaint
    """
    options = ClusterOptions(
        parse_k(k), method, seed, tuple(where or ()), reduce, dimensions, min_df, phrases=phrases, **vars(flags)
    )  # fmt: skip
    check(options)
    if phrases and (features or embeddings):
        raise InputError("--phrases adds to terms, not to --features or --embeddings; `featurize` has --type phrases")
    if features and embeddings:
        raise InputError("--features and --embeddings exclude each other; give one")
    with common.pipeline() as pipeline:
        given = refs(corpus=corpus, tokens=tokens, features=features, embeddings=embeddings)
        common.report(pipeline.run("clusters", name, options, given, force=force), render)


def render(out: Output, summary: Json) -> None:
    details = summary["details"]
    counts = {key: summary[key] or None for key in ("filtered_out", "empty", "noise")}
    settings = {key: summary.get(key) for key in ("method", "eps", "min_size")}
    space = None if summary["reduction"] == "none" else f"{summary['reduction']}, {summary['dimensions']} dimensions"
    out.facts({key: summary[key] for key in ("clusters", "documents")} | counts | settings | {"reduced": space})
    out.facts(summary["metrics"])
    highest = max((point["modularity"] for point in summary["curve"]), default=0)
    curve = [[p["k"], p["modularity"], _bar(p, highest, summary["clusters"])] for p in summary["curve"]]
    out.table(["k", "modularity", ""], curve, "Choosing k")
    rows = [
        [c["cluster"], c["size"], c["cohesion"], c["name"], "; ".join(c["phrases"][:3]), snippet(c["typical"])]
        for c in details
    ]
    out.table(["cluster", "size", "cohesion", "name", "phrases", "most typical"], rows)
    if nodes := dendrogram(summary):
        out.line()
        for line in _tree_lines(nodes):
            out.line(line)
    if grid := map_grid(summary):
        _render_grid(out, grid)
    if "by_class" in summary:
        _render_classes(out, summary["by_class"])


def snippet(typical: list[Json]) -> str:
    text: str = typical[0]["text"] if typical else ""
    return text if len(text) <= _SNIPPET else f"{text[: _SNIPPET - 1]}…"


def _bar(point: Json, highest: float, chosen: int) -> str:
    length: int = round(_BAR * point["modularity"] / highest) if highest > 0 else 0
    return "█" * length + (" ← chosen" if point["k"] == chosen else "")


def _tree_lines(nodes: list[Json]) -> Iterator[str]:
    last_children = {node["children"][-1] for node in nodes if node["children"]}
    indents: list[str] = []
    for node in nodes:
        branch, below = ("└─ ", "   ") if node["node"] in last_children else ("├─ ", "│  ")
        indents[node["depth"] :] = [below]
        number = f"{node['cluster']}. " if node["cluster"] else ""
        yield f"{''.join(indents[1:-1])}{branch if node['depth'] else ''}{number}{node['name']} ({node['size']:,})"


def _render_grid(out: Output, grid: list[list[Json | None]]) -> None:
    rows = [
        [number, *(f"{c['cluster']}. {', '.join(c['name'].split(', ')[:2])}" if c else "" for c in cells)]
        for number, cells in enumerate(grid, 1)
    ]
    out.table(["row", *map(str, range(1, len(grid[0]) + 1))], rows, "The map")


def _render_classes(out: Output, by_class: Json) -> None:
    classes, rows = by_class["classes"], list(enumerate(by_class["clusters"], 1))
    named = [*((str(number), row) for number, row in rows), *[("none", by_class["none"])] * any(by_class["none"])]
    if len(classes) <= _WIDEST_TABLE or not out.is_terminal:
        out.table(["cluster", *classes], [[name, *row] for name, row in named], "Clusters by class")
        return

    def commonest(row: list[int]) -> dict[str, int]:
        return dict(sorted(((c, n) for c, n in zip(classes, row, strict=True) if n), key=lambda item: -item[1])[:3])

    out.table(["cluster", "commonest classes"], [[name, commonest(row)] for name, row in named])
