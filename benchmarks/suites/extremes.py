"""`tmcli run` on corpora of unusual shapes, beside the scikit-learn script."""

import gzip
import json
import random
from pathlib import Path

from benchmarks.contender import Contender, metrics, tmcli
from benchmarks.corpus import Corpus
from benchmarks.inputs import in_child_process, read_rows
from benchmarks.peers import scikit_learn
from benchmarks.race import Race
from benchmarks.targets import faster_than

# Very short texts; a few hundred in another script; and the sources of many labels and of long texts.
CORPORA = ["trec6", "sib200_hindi", "banking77", "imdb"]
LABELS_FOR_EACH_CLASS = 13
TEXTS_IN_A_LONG_ONE = 40


def plan(corpus: Corpus, scratch: Path) -> Race:
    shapes = {"": corpus}
    if corpus.name == "banking77":
        sizes = {"1,001 labels, 3,000 texts: ": 3000, "1,001 labels, 10,000 texts: ": 10_000}
        shapes = {name: _rewritten(corpus, scratch / str(size), _many_labels, size) for name, size in sizes.items()}
    elif corpus.name == "imdb":
        shapes = {"50 KB texts: ": _rewritten(corpus, scratch / "long", _long_texts)}
    race = Race([], [])
    for name, shape in shapes.items():
        script = scikit_learn.train_and_score(shape)
        ours = Contender(f"{name}tmcli run", [tmcli("run", *shape.sources, "--json")], metrics("accuracy"))
        race.contenders += [ours, peer := Contender(name + script.name, script.commands, script.read_scores)]
        race.targets.append(faster_than(ours.name, peer.name, 1))
    return race


def _rewritten(corpus: Corpus, folder: Path, change, *arguments) -> Corpus:
    folder.mkdir()
    for source, path in (corpus.train, Corpus(folder).train), (corpus.test, Corpus(folder).test):
        in_child_process(_rewrite, source, path, change, *arguments)
    return Corpus(folder)


def _rewrite(source: Path, path: Path, change, *arguments) -> None:
    with gzip.open(path, "wt", compresslevel=1, encoding="utf-8") as file:
        file.writelines(json.dumps(row) + "\n" for row in change(read_rows(source), *arguments))


def _many_labels(rows, most: int):
    """Each class is divided by a product code, which three texts in four mention."""
    generator = random.Random(0)
    for row in generator.sample(rows, min(most, len(rows))):
        code = f"p{generator.randrange(LABELS_FOR_EACH_CLASS)}"
        yield {"text": row["text"] + f" {code}" * (generator.random() < 0.75), "label": f"{row['label']} {code}"}


def _long_texts(rows):
    for label in sorted({row["label"] for row in rows}):
        texts = [row["text"] for row in rows if row["label"] == label]
        for start in range(0, len(texts), TEXTS_IN_A_LONG_ONE):
            yield {"text": "\n".join(texts[start : start + TEXTS_IN_A_LONG_ONE]), "label": label}
