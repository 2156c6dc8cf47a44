"""Sentence embeddings of a test part, and search by them, beside a script that runs the same network and runtime."""

import sys
from pathlib import Path

from benchmarks import peers
from benchmarks.contender import Contender, tmcli
from benchmarks.corpus import Corpus
from benchmarks.inputs import in_child_process, read_rows, write_rows
from benchmarks.peers.search_engines import RUN
from benchmarks.race import Race
from benchmarks.targets import faster_than

CORPORA = ["trec6", "banking77"]
QUERIES = 200


def encoder_files() -> tuple[Path, Path]:
    from tmcli.embeddings.encoder import Encoder

    files = Encoder().files
    return files.folder, files.network


def plan(corpus: Corpus, scratch: Path) -> Race:
    ingest, script = tmcli("ingest", corpus.test), Path(peers.__file__).with_name("onnx_script.py")
    encode = [sys.executable, script, *in_child_process(encoder_files), corpus.test]
    pairs = [(Contender("tmcli", [ingest, tmcli("embed")]), Contender("ONNX Runtime", [encode]))]
    is_first = corpus.name == CORPORA[0]
    if is_first:
        write_rows(read_rows(corpus.train)[:QUERIES], queries := scratch / "queries.jsonl")
        peer = Contender("ONNX Runtime, matrix product", [[*encode, queries, RUN]])
        for rank in ("dense", "hybrid"):
            search = tmcli("search", "--queries", queries, "--run", RUN, "--rank", rank)
            pairs.append((Contender(f"tmcli, --rank {rank}", [ingest, search]), peer))
    return Race(
        list({contender.name: contender for pair in pairs for contender in pair}.values()),
        [faster_than(ours.name, theirs.name, None) for ours, theirs in pairs],
        warm_up=is_first,
        notes=["The script ranks by meaning alone; --rank hybrid also ranks by words, and twice."] * is_first,
    )
