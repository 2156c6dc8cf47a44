"""Each kind of query and of ranking, from a raw file to the answers to a batch, beside tantivy or scikit-learn."""

import gzip
import json
import re
import sys
from pathlib import Path

from benchmarks import peers
from benchmarks.contender import Contender, tmcli
from benchmarks.corpus import Corpus
from benchmarks.inputs import in_child_process, write_rows
from benchmarks.peers import search_engines
from benchmarks.race import Race
from benchmarks.suites.clustering import all_parts
from benchmarks.suites.search import drawn_queries
from benchmarks.targets import faster_than

CORPORA = ["20newsgroups", "goemotions"]
QUERIES = 5_000
# Both engines read these.
BOOLEAN = {"phrases": '"{} {} {}"', "and": "{} AND {} AND {}", "near": '"{} {}"~5'}
# tantivy has none of these, so its BM25 stands beside them.
RANKINGS = ("--rank=bm25", "--rank=tfidf", "--rank=likelihood", "--feedback", "--proximity")


def write_inputs(corpus: Corpus, scratch: Path) -> None:
    lines = [line for path in all_parts(corpus) for line in gzip.decompress(path.read_bytes()).splitlines()]
    texts = [json.loads(line)["text"] for line in lines]
    write_rows([{"id": str(number), "text": text} for number, text in enumerate(texts)], scratch / "documents.jsonl")
    write_rows(queries := drawn_queries(texts, QUERIES), scratch / "plain.jsonl")
    words = [re.findall(r"\b(?!(?:and|or|not)\b)[a-z]+\b", query["text"].lower()) for query in queries]
    for kind, form in BOOLEAN.items():
        rows = [{"id": str(number), "text": form.format(*own)} for number, own in enumerate(words) if len(own) >= 3]
        write_rows(rows, scratch / f"{kind}.jsonl")


def plan(corpus: Corpus, scratch: Path) -> Race:
    in_child_process(write_inputs, corpus, scratch)
    documents, plain = scratch / "documents.jsonl", scratch / "plain.jsonl"

    def ours(name: str, queries: Path, flag: str) -> Contender:
        search = tmcli("search", "--queries", queries, "--run", search_engines.RUN, flag)
        # The kernels are compiled on a small corpus: the queries themselves.
        small = ("--project", scratch / "small")
        setup = [tmcli("ingest", plain, *small), [*search, *small]]
        return Contender(f"tmcli, {name}", [tmcli("ingest", documents), search], setup=setup)

    tantivy = Contender("tantivy", [search_engines.tantivy(documents, plain)])
    pairs = [(ours(flag, plain, flag), tantivy) for flag in RANKINGS]
    for kind in BOOLEAN:
        queries = scratch / f"{kind}.jsonl"
        peer = Contender(f"tantivy, {kind}", [[*search_engines.tantivy(documents, queries), "boolean"]])
        pairs.append((ours(kind, queries, "--boolean"), peer))
    script = [sys.executable, Path(peers.__file__).with_name("sklearn_lsi.py"), documents, plain, search_engines.RUN]
    pairs.append((ours("--rank=lsi", plain, "--rank=lsi"), Contender("scikit-learn", [script])))
    contenders = {contender.name: contender for pair in pairs for contender in pair}
    return Race(list(contenders.values()), [faster_than(a.name, b.name, 1) for a, b in pairs], warm_up=False)
