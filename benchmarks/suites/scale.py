"""Each streaming stage on 100,000 and on 1,000,000 generated documents, the latter about 1 GB."""

from pathlib import Path

from benchmarks.contender import Contender, metrics, tmcli
from benchmarks.corpus import Corpus
from benchmarks.generated import write_corpus
from benchmarks.inputs import in_child_process
from benchmarks.race import Race
from benchmarks.targets import memory_within, time_within

CORPORA = ["20newsgroups"]
IS_LONG = True
WORDS = 165


def stages(source: Path, project: Path) -> dict[str, Contender]:
    lines = {
        "ingest": ("ingest", source),
        "split": ("split",),
        "preprocess": ("preprocess",),
        "featurize": ("featurize",),
        "train": ("train",),
        "evaluate": ("evaluate", "--json"),
        "predict": ("predict", source, "--json"),
        "k-means": ("cluster", "--method", "kmeans", "-k", "20"),
        "search": ("search", "space station"),
        "duplicates": ("mine", "duplicates"),
    }
    return {
        stage: Contender(
            f"{stage}, {source.stem}",
            [tmcli(*line, "--project", project)],
            metrics("accuracy") if stage == "evaluate" else None,
        )
        for stage, line in lines.items()
    }


def plan(corpus: Corpus, scratch: Path) -> Race:
    by_size = []
    for documents in 10_000, 100_000, 1_000_000:
        in_child_process(write_corpus, corpus.folder.parent, source := scratch / f"{documents}.jsonl", documents, WORDS)
        by_size.append(stages(source, scratch / f"project-{documents}"))
    _, small, large = by_size
    targets = [
        target
        for stage, contender in large.items()
        for target in (time_within(contender.name, small[stage].name, 12), memory_within(contender.name, 2000))
    ]
    contenders = [contender for sized in by_size for contender in sized.values()]
    return Race(contenders, targets, runs=1, warm_up=False, notes=["The smallest size also compiles the kernels."])
