"""Refuses flags of `tmcli cluster` that do not go together, before any work is done."""

import re

from tmcli.clustering.registry import LINKAGES, METHODS, METRICS, MOST_CLUSTERS, REDUCTIONS
from tmcli.errors import InputError, unknown
from tmcli.stages.options import ClusterOptions


def parse_k(text: str, most: int = MOST_CLUSTERS) -> int | None:
    if text.strip().lower() == "auto":
        return None
    if not re.fullmatch(r"\s*[0-9]{1,9}\s*", text) or not 1 <= int(text) <= most:
        raise InputError(f"-k takes auto or a whole number from 1 to {most:,}, not {text!r}")
    return int(text)


def parse_grid(text: str) -> tuple[int, int]:
    match = re.fullmatch(r"([0-9]{1,4}) ?[x×] ?([0-9]{1,4})", text.strip().lower())
    if not match or not 1 <= int(match[1]) * int(match[2]) <= MOST_CLUSTERS:
        raise InputError(f"--grid takes rows and columns, as in 4x6, for up to {MOST_CLUSTERS:,} cells; not {text!r}")
    return int(match[1]), int(match[2])


def check(options: ClusterOptions) -> None:
    for what, value, choices in (
        ("clustering method", options.method, METHODS),
        ("linkage", options.linkage, LINKAGES),
        ("metric", options.metric, METRICS),
        ("reduction", options.reduce, REDUCTIONS),
    ):
        if value is not None and value not in choices:
            raise unknown(what, value, choices)
    for flag in ("k", "metric", "linkage", "eps", "min_size", "grid"):
        if getattr(options, flag) is None or flag in METHODS[options.method].flags:
            continue
        if flag == "k":
            raise InputError(
                f"{options.method} finds the number of clusters itself; drop -k, and steer it by --min-size"
            )
        takers = " or ".join(name for name, method in METHODS.items() if flag in method.flags)
        raise InputError(f"--{flag.replace('_', '-')} applies to --method {takers}, not to {options.method}")
    if options.eps is not None and not 0 < options.eps < 2:
        raise InputError("--eps is a cosine distance, above 0 and below 2; try 0.2")
    if options.grid and parse_grid(options.grid) and options.k:
        raise InputError("--grid fixes the number of cells; drop -k")
    if options.dimensions and not REDUCTIONS[options.reduce or METHODS[options.method].reduction]:
        reducing = ", ".join(name for name, dimensions in REDUCTIONS.items() if dimensions)
        raise InputError(f"--dimensions needs --reduce, with one of: {reducing}")
