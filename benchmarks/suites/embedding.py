"""Sentence embeddings of a test part, beside a script that runs the same network on the same runtime."""

import sys
from pathlib import Path

from benchmarks import peers
from benchmarks.contender import Contender, tmcli
from benchmarks.corpus import Corpus
from benchmarks.inputs import in_child_process
from benchmarks.race import Race
from benchmarks.targets import faster_than

CORPORA = ["trec6", "banking77"]


def encoder_files() -> tuple[Path, Path]:
    from tmcli.embeddings.encoder import Encoder

    files = Encoder().files
    return files.folder, files.network


def plan(corpus: Corpus, scratch: Path) -> Race:
    ours = Contender("tmcli", [tmcli("ingest", corpus.test), tmcli("embed")])
    script = [sys.executable, Path(peers.__file__).with_name("onnx_script.py")]
    peer = Contender("ONNX Runtime", [[*script, *in_child_process(encoder_files), corpus.test]])
    return Race([ours, peer], [faster_than(ours.name, peer.name, None)])
