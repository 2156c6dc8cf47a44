"""How high `mine outliers` ranks documents that are planted from other corpora of a like length."""

import gzip
import json
import random
from bisect import bisect_left
from pathlib import Path
from statistics import mean

from benchmarks.contender import Contender, Scores, tmcli
from benchmarks.corpus import Corpus
from benchmarks.inputs import write_rows
from benchmarks.race import Race
from benchmarks.targets import score

FAMILIES = [["banking77", "trec6", "goemotions", "sms_spam", "emobank"], ["bbc_news", "reuters90"]]
CORPORA = [name for family in FAMILIES for name in family]
HOSTS, GUESTS, DRAWS = 2000, 10, 3


def texts_of(folder: Path) -> list[str]:
    with gzip.open(next(path for name in ("train", "all") for path in folder.glob(f"{name}.jsonl.gz"))) as lines:
        return [json.loads(line)["text"] for line in lines]


def roc_area(stdout: str) -> Scores:
    rows = [json.loads(line) for line in stdout.splitlines()]
    hosts = sorted(row["score"] for row in rows if row["id"].startswith("host"))
    guests = (row["score"] for row in rows if not row["id"].startswith("host"))
    return {"ROC area": mean(bisect_left(hosts, guest) for guest in guests) / len(hosts)}


def plan(corpus: Corpus, scratch: Path) -> Race:
    family = next(family for family in FAMILIES if corpus.name in family)
    sources = {name: texts_of(corpus.folder.with_name(name)) for name in family}
    contenders = []
    for draw in range(DRAWS):
        generator, rows, path = random.Random(draw), [], scratch / f"{draw}.jsonl"
        for name, texts in sources.items():
            prefix, count = ("host", HOSTS) if name == corpus.name else (name, GUESTS)
            rows += [{"id": f"{prefix} {n}", "text": text} for n, text in enumerate(generator.sample(texts, count))]
        write_rows(rows, path)
        commands = [tmcli("ingest", path), tmcli("mine", "outliers", "--top", "0", "--json")]
        contenders.append(Contender(f"tmcli, draw {draw + 1}", commands, roc_area))
    notes = [f"{GUESTS} documents of each of {', '.join(name for name in family if name != corpus.name)} are planted."]
    targets = [score(contender.name, "ROC area", 0.95) for contender in contenders]
    return Race(contenders, targets, runs=1, warm_up=False, notes=notes)
