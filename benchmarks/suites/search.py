"""The speed of search: from a raw file to answers, in a long batch, and for one query on ten times the documents.

On a small judged collection, only the first: there it is nearly all start-up.
"""

import gzip
import json
import random
import sys
from pathlib import Path

from benchmarks.contender import Contender, metrics, tmcli
from benchmarks.corpus import Corpus
from benchmarks.inputs import in_child_process, read_rows, write_rows
from benchmarks.peers import search_engines
from benchmarks.race import Race
from benchmarks.result import Results
from benchmarks.targets import Target, faster_than, ratio, time_within

CORPORA = ["imdb", "cranfield"]
FEW, MANY = 5_000, 50_000


def drawn_queries(texts: list[str], count: int) -> list[dict[str, str]]:
    """A query is 3 to 8 consecutive words of a document."""
    generator, queries = random.Random(0), []
    for number in range(count):
        words, length = generator.choice(texts).split(), generator.randint(3, 8)
        start = generator.randrange(max(len(words) - length, 1))
        queries.append({"id": str(number), "text": " ".join(words[start : start + length])})
    return queries


def write_inputs(corpus: Corpus, scratch: Path) -> None:
    rows = read_rows(corpus.train) + read_rows(corpus.test)
    write_rows(rows, scratch / "1.jsonl")
    with (scratch / "10.jsonl").open("w") as file:
        file.writelines(json.dumps({**row, "id": f"{copy}/{row['id']}"}) + "\n" for copy in range(10) for row in rows)
    queries = drawn_queries([row["text"] for row in rows], MANY)
    for count in (FEW, MANY):
        write_rows(queries[:count], scratch / f"{count}.jsonl")


def from_raw_file(documents: Path, queries: Path) -> tuple[Contender, Contender]:
    commands = [tmcli("ingest", documents), tmcli("search", "--queries", queries, "--run", search_engines.RUN)]
    return Contender("tmcli ingest, search", commands), Contender(
        "tantivy", [search_engines.tantivy(documents, queries)]
    )


def plan(corpus: Corpus, scratch: Path) -> Race:
    if (judged := corpus.folder / "queries.jsonl").exists():
        documents = scratch / "corpus.jsonl"
        documents.write_bytes(gzip.decompress((corpus.folder / "corpus.jsonl.gz").read_bytes()))
        whole, tantivy = from_raw_file(documents, judged)
        return Race([whole, tantivy], [faster_than(whole.name, tantivy.name, 1)])
    in_child_process(write_inputs, corpus, scratch)
    documents, few, many = (scratch / f"{name}.jsonl" for name in (1, FEW, MANY))
    run = ("--run", search_engines.RUN)

    def on_copies(name: str, copies: int, *arguments: str | Path) -> Contender:
        project = ("--project", scratch / f"project{copies}")
        setup = [tmcli("ingest", scratch / f"{copies}.jsonl", *project), tmcli("index", *project)]
        return Contender(name, [tmcli("search", *arguments, *project)], setup=setup)

    whole, tantivy = from_raw_file(documents, few)
    batch = on_copies(f"tmcli, {MANY:,} queries", 1, "--queries", many, *run)
    bm25s = Contender("bm25s with numba", [search_engines.bm25s(documents, many, "numba")], metrics("queries/s"))
    one = on_copies("tmcli, one query", 1, "slow but wonderful")
    one_on_more = on_copies("tmcli, one query, 10 times the documents", 10, "slow but wonderful")
    numpy = Contender("import numpy", [[sys.executable, "-c", "import numpy"]])

    def rate(results: Results) -> float | None:
        return ratio(ratio(MANY, results[batch.name].seconds), results[bm25s.name].scores.get("queries/s"))

    return Race(
        [whole, tantivy, batch, bm25s, one, one_on_more, numpy],
        [
            faster_than(whole.name, tantivy.name, 1),
            Target(batch.name, f"queries a second / {bm25s.name}", rate, 2),
            time_within(one.name, numpy.name, 5),
            time_within(one_on_more.name, one.name, 1.5),
        ],
        notes=["tmcli's rate is of its whole process, files included; that of bm25s is of its search call alone."],
    )
