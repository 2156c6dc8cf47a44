"""`export`, `predict -o`, `split`, `preprocess`, `label` and `show`, each beside a script or a plainer command."""

import sys
from pathlib import Path

from benchmarks import peers
from benchmarks.contender import Contender, tmcli
from benchmarks.corpus import Corpus
from benchmarks.formats import write_formats
from benchmarks.inputs import in_child_process
from benchmarks.process import Command
from benchmarks.race import Race
from benchmarks.targets import faster_than

DOCUMENTS = {"imdb": 20_000, "banking77": 100_000}
CORPORA = list(DOCUMENTS)


def script(*arguments: str | Path) -> Command:
    return [sys.executable, Path(peers.__file__).with_name("writers_script.py"), *arguments]


def plan(corpus: Corpus, scratch: Path) -> Race:
    table, corrections, matrix = scratch / "rows.parquet", scratch / "corrections.csv", scratch / "matrix.npz"
    megabytes = in_child_process(write_formats, [corpus.train, corpus.test], [table], DOCUMENTS[corpus.name])
    corrections.write_text("id,label\n" + "".join(f"d{number},other\n" for number in range(0, 20_000, 2)))
    project = ("--project", scratch / "project")
    setup = [
        tmcli("run", table, "--learner", "nb", "--type", "words:1", *project),
        tmcli("export", "features", "-o", matrix, *project),
        tmcli("cluster", "-k", "5", "--method", "kmeans", *project),
    ]
    read = {"reading the table": script("table", table)}
    jobs: dict[str, dict[str, Command]] = {
        **{
            f"export corpus -o out.{suffix}": {"polars": script("convert", table, f"out.{suffix}")}
            for suffix in ("csv", "jsonl", "json", "parquet", "xlsx")
        },
        "export corpus -o out.ft": {"a loop": script("convert_by_rows", table, "out.ft")},
        "export corpus": {"csv": script("convert_by_rows", table, "out.csv")},
        "export tokens -o out.jsonl": {"polars": script("tokenize", table, "out.jsonl")},
        "export tokens -o out.parquet": {"polars": script("tokenize", table, "out.parquet")},
        "export features -o out.svm": {"scikit-learn": script("matrix", matrix, "out.svm")},
        "export features -o out.mtx": {"SciPy": script("matrix", matrix, "out.mtx")},
        "export features -o out.npz": {"SciPy": script("matrix", matrix, "out.npz")},
        **{f"export {kind} -o out.csv": read for kind in ("split", "clusters")},
        "export model -o out.pkl": read,
        **{
            f"predict TABLE -o out.{suffix}": {"printing": tmcli("predict", table, *project)}
            for suffix in ("csv", "jsonl", "parquet")
        },
        "split --force --name other": {"scikit-learn": script("split", table)},
        "preprocess --force --name other": {"polars": script("tokenize", table)},
        "label CORRECTIONS --name other": {"polars": script("label", table, corrections)},
        "show corpus": read,
    }
    jobs["export corpus -o out.csv"]["csv"] = script("convert_by_rows", table, "out.csv")
    jobs["export corpus -o out.jsonl"]["json"] = script("convert_by_rows", table, "out.jsonl")

    notes = [
        f"{DOCUMENTS[corpus.name]:,} documents, {megabytes:.1f} MB of text.",
        "The scripts escape no formulas, sync no file and keep no version. Their matrix is weighted already.",
    ]
    race = Race([], [], warm_up=False, notes=notes)
    names: dict[tuple[str | Path, ...], str] = {}
    for job, rivals in jobs.items():
        words = [{"TABLE": table, "CORRECTIONS": corrections}.get(word, word) for word in job.split()]
        race.contenders.append(Contender(job, [tmcli(*words, *project)], setup=() if race.contenders else setup))
        for peer, command in rivals.items():
            # These do less than the job, and show only what it adds.
            is_floor = peer in ("reading the table", "printing")
            if (key := tuple(command)) not in names:
                names[key] = peer if is_floor else f"{peer}, for {job}"
                race.contenders.append(Contender(names[key], [command]))
            race.targets.append(faster_than(job, names[key], None if is_floor else 1))
    return race
