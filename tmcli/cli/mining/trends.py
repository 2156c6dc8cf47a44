from itertools import groupby
from typing import Annotated, Literal

from typer import Argument, Option

from tmcli.cli.mining.flags import ClustersRef, MaterialFlags, TaggerRef, check_tagger
from tmcli.errors import unknown
from tmcli.phrasing import counted
from tmcli.project.manifest import Json

_TITLES = {
    "series": "Over time",
    "burst": "Bursts",
    "recurring": "Recurring",
    "follows": "What follows what",
    "rising": "Rising",
    "falling": "Falling",
}


def command(
    *,
    words: Annotated[list[str] | None, Argument(help="Words to follow; by default, the keywords.")] = None,
    of: Annotated[
        list[str] | None, Option(metavar="WHAT", help="terms, entities[:TYPE], label, cluster or a column; repeatable.")
    ] = None,
    kind: Annotated[list[str] | None, Option(metavar="NAME", help=f"Only: {', '.join(_TITLES)}; repeatable.")] = None,
    period: Annotated[
        Literal["hour", "day", "week", "month", "quarter", "year", "decade"] | None,
        Option(help="What to count by; by default, what suits the dates."),
    ] = None,
    top: Annotated[int | None, Option(min=0, metavar="N", help="The most rows of each kind; 0 lists all.")] = None,
    clusters: ClustersRef = None,
    tagger: TaggerRef = None,
    source: MaterialFlags,
) -> None:
    """Follow terms, labels and clusters over time: bursts, recurring events, and what follows what.

    \b
    tmcli mine trends
    tmcli mine trends strike refund --period week
    tmcli mine trends --of label --kind burst
    """
    from tmcli.stages.mining.trends import trends

    for name in sorted(set(kind or ()) - set(_TITLES)):
        raise unknown("kind of trend", name, _TITLES)
    check_tagger(tagger, "--of", of or [])
    with source.material(clusters, tagger) as material:
        rows = trends(material, top, words=words or (), of=of or (), kinds=kind or (), period=period)
    out = source.common.out
    if not out.is_terminal:
        rows = [{**row, "finding": finding(row)} for row in rows]
        out.rows(rows, ["kind", "terms", "sparkline", "finding", "examples"])
        return
    # A table would fold the sparklines.
    for name, group in groupby(rows, lambda row: row["kind"]):
        out.line()
        out.line(_TITLES[name])
        for row in group:
            out.line(f"  {row['sparkline']}  {', '.join(row['terms'])}")
            out.line(f"    {finding(row)} ({', '.join(row['examples'][:2])})")


def finding(row: Json) -> str:
    match row["kind"]:
        case "burst":
            when = row["start"] if row["start"] == row["end"] else f"{row['start']} to {row['end']}"
            return f"{when}, {row['lift']:.1f} times the usual rate"
        case "recurring":
            ahead = f"next {row['next']}" if row["next"] else f"ended {row['last']}"
            return f"{row['when']}, {row['times']} times of {row['due']}; {ahead}"
        case "follows":
            later = counted(row["lag"], row["unit"])
            return f"then {', '.join(row['then'])} after {later}, {row['times']} times of {row['due']}"
    return f"{row['count']:,} in all; ×{row['change']:.3g} in the later half"
