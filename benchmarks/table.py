"""Print one race: a row for each contender, with its targets beside it."""

from itertools import zip_longest

from benchmarks.result import Result, Results
from benchmarks.targets import Verdict

HEADER = ["seconds", "peak MB", "score", "ratio or measure", "value", "target", "verdict"]
NUMERIC = {"seconds", "peak MB", "value"}


def number(value: float | None) -> str:
    if value is None:
        return "-"
    if isinstance(value, int):
        return f"{value:,}"
    return f"{value:.{4 if abs(value) < 1 else 2}f}"


def contender_rows(name: str, result: Result, verdicts: list[Verdict]) -> list[list[str]]:
    usage = [name, "failed", ""] if result.error else [name, f"{result.seconds:.2f}", f"{result.peak_mb:.0f}"]
    scores = [f"{metric} {number(value)}" for metric, value in result.scores.items()]
    targets = [[one.quantity, number(one.value), one.target, one.outcome] for one in verdicts if one.contender == name]
    return [
        [*(left or [""] * 3), score or "", *(right or [""] * 4)]
        for left, score, right in zip_longest([usage], scores, targets)
    ]


def print_table(title: str, results: Results, verdicts: list[Verdict], notes: list[str]) -> None:
    rows = [[title, *HEADER]]
    for name, result in results.items():
        rows += contender_rows(name, result, verdicts)
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    rows.insert(1, ["-" * width for width in widths])
    for row in rows:
        cells = zip(row, widths, rows[0], strict=True)
        print("  ".join(f"{cell:{'>' if head in NUMERIC else '<'}{width}}" for cell, width, head in cells).rstrip())
    for name, result in results.items():
        if result.error:
            print(f"{name} failed: {result.error}")
    for note in notes:
        print(f"Note: {note}")
    print(flush=True)
