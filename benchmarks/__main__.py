"""Time tmcli beside its peers on the public corpora in the folder that TMCLI_CORPORA names.

Exits with 1 if a command failed. A missed target is only reported, since times vary with the machine.
"""

import argparse
import json
import os
import sys
import tempfile
from dataclasses import asdict
from pathlib import Path

from benchmarks.corpus import Corpus
from benchmarks.race import run_race
from benchmarks.suites import SUITES
from benchmarks.table import print_table


def select(only: list[str]) -> list[tuple[str, str]]:
    """The (suite, corpus) pairs that the --only values name; if there are none, all but the long ones."""
    known = [(name, corpus) for name, suite in SUITES.items() for corpus in suite.CORPORA]
    chosen = []
    for wanted in only:
        matches = [pair for pair in known if wanted in (pair[0], ":".join(pair))]
        if not matches:
            raise ValueError(f"no benchmark {wanted!r}; choose from {', '.join(map(':'.join, known))}")
        chosen += matches
    return list(dict.fromkeys(chosen)) or [pair for pair in known if not hasattr(SUITES[pair[0]], "IS_LONG")]


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument("--runs", type=int, metavar="N", help="timed runs of each command (default: the suite's own)")
    parser.add_argument(
        "--only", action="append", default=[], metavar="SUITE[:CORPUS]", help=f"repeatable: {', '.join(SUITES)}"
    )
    parser.add_argument("--json", type=Path, metavar="FILE", help="also write the results to this file")
    arguments = parser.parse_args()
    arguments.corpora = os.environ.get("TMCLI_CORPORA", "")
    if not os.path.isdir(arguments.corpora):
        parser.error("set TMCLI_CORPORA to the folder that holds the public corpora")
    if arguments.runs is not None and arguments.runs < 1:
        parser.error("--runs must be at least 1")
    if arguments.json and not arguments.json.parent.is_dir():
        parser.error(f"--json: there is no folder {arguments.json.parent}")
    try:
        arguments.chosen = select(arguments.only)
    except ValueError as error:
        parser.error(str(error))
    return arguments


def main() -> int:
    arguments = parse_arguments()
    records = []
    failed = False
    for suite, name in arguments.chosen:
        corpus = Corpus(Path(arguments.corpora).resolve() / name)
        if not corpus.folder.exists():
            print(f"{suite}:{name} skipped: there is no {corpus.folder}\n")
            continue
        with tempfile.TemporaryDirectory(prefix="tmcli-bench-") as scratch:
            race = SUITES[suite].plan(corpus, Path(scratch))
            results = run_race(race, arguments.runs or race.runs)
        verdicts = [target.judge(results) for target in race.targets]
        print_table(f"{suite}:{name}", results, verdicts, race.notes)
        failed |= any(result.error for result in results.values())
        records.append(
            {
                "suite": suite,
                "corpus": name,
                "results": {who: asdict(result) | {"seconds": result.seconds} for who, result in results.items()},
                "targets": [asdict(verdict) for verdict in verdicts],
                "notes": race.notes,
            }
        )
        # Rewritten after every race, so that an interrupted run keeps what it measured.
        if arguments.json:
            arguments.json.write_text(json.dumps(records, indent=2) + "\n")
    return int(failed)


if __name__ == "__main__":
    sys.exit(main())
