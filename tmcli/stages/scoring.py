"""Applies models to labelled documents, a bounded piece at a time, and keeps what metrics need."""

from collections.abc import Callable, Iterator
from dataclasses import replace

import numpy as np

from tmcli.arrays import Array, Longs
from tmcli.errors import InputError
from tmcli.evaluation.scored import Scored, numbers_among, with_classes
from tmcli.learners.registry import ONE_CLASS, OUTLIER
from tmcli.model import Model
from tmcli.parallel import Workers
from tmcli.parts import PARTS
from tmcli.project.hashing import hash_bytes
from tmcli.sparse import Csr
from tmcli.stages.stored.corpus import Corpus
from tmcli.stages.stored.features import Features
from tmcli.stages.stored.model import StoredModel
from tmcli.stages.stored.split import Split
from tmcli.truth import Truth

_PROBABILITIES_AT_ONCE = 4_000_000
# From a shard and some rows of it, to their raw values in a model's own columns.
Counter = Callable[[int, Longs], Csr]


def labelled_rows(corpus: Corpus, split: Split, part: str) -> tuple[Longs, int]:
    """Those of a part, and the number of its other documents."""
    everything = split.rows(PARTS.index(part))
    rows = everything[corpus.truth.known[everything]]
    if not len(everything) and part == "test":
        raise InputError(
            "the test part has no labelled documents; it needs more distinct ones, or `tmcli split` with a larger"
            " --test-size or a finer --group; `tmcli evaluate --cv` needs no test part"
        )
    if not len(rows):
        other = ", or use `tmcli evaluate --cv`"
        raise InputError(
            f"the {part} part has no labelled documents; make one with `tmcli split --{part}-size 0.2`{other}"
        )
    return rows, len(everything) - len(rows)


def part_hash(corpus: Corpus, rows: Longs) -> str:
    """Equal for the same texts, in whatever corpus and order."""
    return hash_bytes(np.sort(corpus.arrays["fingerprints"][rows]).tobytes())


def stored_counts(stored: StoredModel, features: Features) -> Counter:
    def count(shard: int, rows: Longs) -> Csr:
        counts = features.counts(shard, rows)
        return counts if stored.columns is None else counts.keep_columns(stored.columns)

    return count


def fresh_counts(model: Model, corpus: Corpus) -> Counter:
    """From the texts, for a model of another corpus."""

    def count(shard: int, rows: Longs) -> Csr:
        wanted, texts = rows.tolist(), corpus.texts(shard)
        columns = {name: [cells[row] for row in wanted] for name, cells in corpus.metadata(shard).items()}
        return model.counts([texts[row] for row in wanted], columns)

    return count


def score_rows(
    model: Model, count: Counter, corpus: Corpus, rows: Longs, workers: Workers, classes: list[str] | None = None
) -> Scored:
    """Of labelled documents, whose numbers ascend. `classes` are the corpus's, then any that only models know."""
    truth = replace(corpus.truth, classes=classes or with_classes(corpus.truth.classes, model.classes))
    fingerprints = corpus.arrays["fingerprints"]

    def score(place: tuple[int, Longs]) -> list[Scored]:
        own = place[1] + corpus.starts[place[0]]
        return [*score_counts(model, count(*place), truth.take(own), fingerprints[own])]

    step = _rows_at_once(truth)
    places = [(shard, own[at : at + step]) for shard, own in corpus.locate(rows) for at in range(0, len(own), step)]
    return Scored.gathered(piece for pieces in workers.spread(score, places, "Predicting") for piece in pieces)


def _rows_at_once(truth: Truth) -> int:
    return max(_PROBABILITIES_AT_ONCE // max(len(truth.classes), 1), 1)


def flags_outliers(model: Model) -> bool:
    """Whether its last class stands for every label that it did not learn."""
    return model.plan.learner == ONE_CLASS and model.classes[-1] == OUTLIER


def truth_for(model: Model, truth: Truth, classes: list[str]) -> Truth:
    """What the model should have said. `classes` start with those of `truth`, and include the model's."""
    if not flags_outliers(model):
        return replace(truth, classes=classes)
    own = numbers_among(model.classes, classes)
    return replace(truth, classes=classes, ids=np.where(np.isin(truth.ids, own), truth.ids, own[-1]))


def score_counts(model: Model, counts: Csr, truth: Truth, fingerprints: Array) -> Iterator[Scored]:
    truth = truth_for(model, truth, truth.classes)
    step = _rows_at_once(truth)
    if len(truth) <= step:
        yield Scored.of(model.from_counts(counts), truth, fingerprints)
        return
    for start in range(0, len(truth), step):
        rows = np.arange(start, min(start + step, len(truth)))
        yield Scored.of(model.from_counts(counts.take(rows)), truth.take(rows), fingerprints[rows])
