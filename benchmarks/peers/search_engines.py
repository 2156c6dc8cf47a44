"""The commands that run bm25s and tantivy. Each writes its hits to RUN in the current folder."""

import sys
from pathlib import Path

from benchmarks.process import Command

RUN = "hits.trec"


def bm25s(corpus: Path, queries: Path, backend: str) -> Command:
    return [sys.executable, Path(__file__).with_name("bm25s_script.py"), corpus, queries, RUN, backend]


def tantivy(corpus: Path, queries: Path) -> Command:
    return [sys.executable, Path(__file__).with_name("tantivy_script.py"), corpus, queries, RUN]
