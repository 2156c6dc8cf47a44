"""Explains a model as it is, and its decisions. Nothing is stored, and nothing is rebuilt."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import field
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from tmcli import feedback
from tmcli.arrays import Floats, Longs
from tmcli.clustering.matrices import unit_sparse_rows
from tmcli.errors import InputError
from tmcli.evaluation.scored import answers
from tmcli.explaining.decisions import Reasoning, class_number, counts_of, explain_text
from tmcli.explaining.effects import is_additive
from tmcli.explaining.strongest import ClassTerms, TrainingWords, strongest_terms
from tmcli.explaining.structure import steps_taken, written_model
from tmcli.frozen import frozen
from tmcli.model import Model
from tmcli.parallel import Workers
from tmcli.parts import PARTS, TRAIN
from tmcli.phrasing import listed
from tmcli.project.artifact import Artifact
from tmcli.project.refs import DEFAULT, Ref
from tmcli.project.store import Project
from tmcli.sparse import Csr, top_to_bottom
from tmcli.stages.judging.naming import names_file
from tmcli.stages.lineage import fixed_lineage
from tmcli.stages.scoring import stored_counts
from tmcli.stages.stored.corpus import Corpus, field_file
from tmcli.stages.stored.features import Features
from tmcli.stages.stored.model import StoredModel, read_model_file
from tmcli.stages.stored.split import Split
from tmcli.stages.stored.tokens import StoredTokens
from tmcli.stages.viewing import open_as_is

if TYPE_CHECKING:
    from tmcli.tagging.tagger import Tagger

MOST_DOCUMENTS = 200
_OPENING = 300

Answer = str | list[str] | float | None


@frozen
class Overview:
    learner: str
    task: str
    # Whether the weights are the model's own, and not a reading of a model that has none.
    exact: bool
    classes: list[ClassTerms]
    # A tree or a rule list, line by line.
    structure: list[str]


@frozen
class Document:
    text: str
    id: str | None = None
    # Its metadata, as columns of one cell.
    columns: Mapping[str, Sequence[Any]] = field(default_factory=dict)
    # These are known for a document of the model's own corpus.
    row: int | None = None
    part: str | None = None
    true: Answer = None


@frozen
class Neighbour:
    id: str
    similarity: float
    true: Answer
    # Its opening.
    text: str


@frozen
class Explanation:
    id: str | None
    part: str | None
    true: Answer
    text: str
    prediction: dict[str, Any]
    reasons: list[Reasoning]
    # The rules that held, or the way through a tree.
    steps: list[str]
    neighbours: list[Neighbour]


@frozen
class Shelf:
    """The documents that a model of the project came from; an exported one has none."""

    project: Project
    model: Artifact | None
    # The metadata that is read with each.
    columns: Sequence[str]

    @cached_property
    def inputs(self) -> dict[str, Artifact]:
        lineage = fixed_lineage(self.project, self.model) if self.model else {}
        return {kind: link.artifact for kind, link in lineage.items()}

    @cached_property
    def corpus(self) -> Corpus:
        return Corpus(self.inputs["corpus"])

    @cached_property
    def split(self) -> Split:
        return Split(self.inputs["split"])

    def documents(self, ids: Sequence[str]) -> list[Document]:
        """From the model's own corpus or, failing that, from the corpus as it is now."""
        check_count(len(ids))
        found = self._look_up(self.corpus, ids) if self.model else {}
        current = Ref("corpus", self.inputs["corpus"].name if self.model else DEFAULT)
        if missing := [id_ for id_ in ids if id_ not in found]:
            found |= self._look_up(Corpus(self.project.open(current)), missing)
        if missing := [id_ for id_ in ids if id_ not in found]:
            raise InputError(f"{current} has no document {listed(missing)}; `tmcli export corpus` lists the ids")
        return [found[id_] for id_ in ids]

    def _look_up(self, corpus: Corpus, ids: Sequence[str]) -> dict[str, Document]:
        wanted = set(ids)
        everything = (id_ for shard in corpus.shards for id_ in corpus.read(field_file(shard), ["id"])["id"].to_list())
        rows = np.array([row for row, id_ in enumerate(everything) if id_ in wanted], np.int64)
        return {str(document.id): document for document in self.read(corpus, rows)}

    def read(self, corpus: Corpus, rows: Longs) -> list[Document]:
        is_own = self.model is not None and corpus is self.corpus
        has = {*map(str.casefold, corpus.facts["columns"])}
        names = [name for name in self.columns if not corpus.choices.tagged or name.casefold() in has]
        cells = {name: corpus.values_at(name, rows) for name in names}
        return [
            Document(
                text,
                id_,
                {name: [column[n]] for name, column in cells.items()},
                row if is_own else None,
                PARTS[self.split.parts[row]] if is_own else None,
                _answer(corpus, row),
            )
            for n, (row, (id_, text)) in enumerate(zip(rows.tolist(), corpus.ids_and_texts(rows), strict=True))
        ]


class Explainer:
    def __init__(self, project: Project, choice: str | None, workers: Workers) -> None:
        """`choice` is a model of the project, or an exported file, which has no training documents to show."""
        self.project, self.workers = project, workers
        self.stored: StoredModel | None = None
        if choice and names_file(project, choice):
            self.model: Model = read_model_file(Path(choice))
        else:
            self.stored = StoredModel(open_as_is(project, Ref.parse("model", choice or DEFAULT)))
            self.model = self.stored.model
        self._shelf = Shelf(project, self.stored.artifact if self.stored else None, self._columns)
        self._words = TrainingWords(lambda: self._word_of_term)

    def overview(self, top: int, label: str | None = None) -> Overview:
        model, analyzer = self.model, self.model.vocabulary.analyzer
        wanted = None if label is None else class_number(model, label)
        if analyzer.stem and not self.stored:
            feedback.note("an exported model holds stems, and not the words that they came from")
        classes = strongest_terms(model, top, self._words)
        lines = written_model(model, self._words.of_stems(analyzer))
        chosen = classes if wanted is None else [classes[wanted]]
        return Overview(model.plan.learner, model.task.value, is_additive(model.fitted.shape), chosen, lines)

    def explain(
        self, documents: Sequence[Document], neighbours: int = 3, label: str | None = None, against: str | None = None
    ) -> list[Explanation]:
        check_count(len(documents))
        model, stems = self.model, self._words.of_stems(self.model.vocabulary.analyzer)
        vectors = [model.fitted.vectors(counts_of(model, own.text, own.columns)) for own in documents]
        nearest, usual = self._survey(vectors, [own.row for own in documents], neighbours)

        def explained(own: Document, vector: Csr, near: list[Neighbour]) -> Explanation:
            found = explain_text(model, own.text, own.columns, label, against, usual, stems)
            steps = steps_taken(model, vector, stems)
            return Explanation(own.id, own.part, own.true, found.text, found.prediction, found.reasons, steps, near)

        return [*map(explained, documents, vectors, nearest)]

    def documents(self, ids: Sequence[str]) -> list[Document]:
        return self._shelf.documents(ids)

    def documents_at(self, rows: Longs) -> list[Document]:
        """By their numbers in the model's own corpus."""
        return self._shelf.read(self._shelf.corpus, rows)

    def check_columns(self, given: Collection[str]) -> None:
        for name in self._columns:
            if name.casefold() not in map(str.casefold, given):
                raise InputError(f"the model reads the column {name!r} too; give it with --column {name}=VALUE")

    @property
    def _columns(self) -> list[str]:
        specs = (spec.partition(":") for spec in self.model.vocabulary.blocks)
        return [name for kind, _, name in specs if kind in ("column", "category")]

    @cached_property
    def _word_of_term(self) -> dict[str, str]:
        if not self.stored:
            return {}
        tokens = StoredTokens(self._shelf.inputs["tokens"])
        lexicon, terms = tokens.lexicon, tokens.wording.terms
        uses = np.zeros(len(lexicon.words), np.int64)
        for shard, rows in self._shelf.corpus.locate(self._shelf.split.rows(TRAIN)):
            own = tokens.tokens(shard).take(rows)
            np.add.at(uses, lexicon.word_of_form[own.forms], np.bincount(own.sequences.ids, minlength=len(own.forms)))
        words: dict[str, str] = {}
        order = np.argsort(-uses, kind="stable")
        for word in order[((uses > 0) & (terms.of_word >= 0))[order]].tolist():
            words.setdefault(terms.names[terms.of_word[word]], lexicon.words[word])
        return words

    def _survey(
        self, vectors: list[Csr], own_rows: list[int | None], count: int
    ) -> tuple[list[list[Neighbour]], Floats | None]:
        """One pass over train: each vector's nearest documents by cosine, itself excepted, and their mean vector."""
        if not (self.stored and count and vectors):
            return [[] for _ in vectors], None
        corpus, queries = self._shelf.corpus, unit_sparse_rows(top_to_bottom(vectors)).transposed()
        counter, train = (
            stored_counts(self.stored, Features(self._shelf.inputs["features"], corpus)),
            self._shelf.split.rows(TRAIN),
        )

        def survey(place: tuple[int, Longs]) -> tuple[Floats, Longs, Floats]:
            own = self.model.fitted.vectors(counter(*place))
            cosines = unit_sparse_rows(own).dot_sparse(queries)
            leading = np.argsort(-cosines, axis=0, kind="stable")[: count + 1]
            rows = place[1][leading] + corpus.starts[place[0]]
            return np.take_along_axis(cosines, leading, 0), rows, own.column_sums()

        candidates: list[list[tuple[float, int]]] = [[] for _ in vectors]
        total = np.zeros(self.model.vocabulary.width, np.float32)
        for cosines, rows, sums in self.workers.map(survey, list(corpus.locate(train)), "Finding neighbours"):
            total += sums
            for pairs, own, *found in zip(candidates, own_rows, cosines.T.tolist(), rows.T.tolist(), strict=True):
                pairs += [(cosine, row) for cosine, row in zip(*found, strict=True) if cosine > 0 and row != own]
        nearest = [sorted(pairs, key=lambda pair: -pair[0])[:count] for pairs in candidates]
        shown = np.unique(np.array([row for pairs in nearest for _, row in pairs], np.int64))
        named = dict(zip(shown.tolist(), corpus.ids_and_texts(shown), strict=True))

        def neighbour(cosine: float, row: int) -> Neighbour:
            return Neighbour(named[row][0], min(cosine, 1.0), _answer(corpus, row), named[row][1][:_OPENING])

        return [[neighbour(*pair) for pair in pairs] for pairs in nearest], total / np.float32(len(train))


def read_documents(model: "Model | Tagger", path: str, ids: Sequence[str], workers: Workers) -> list[Document]:
    """Those of a file, which is read as the model's corpus was; with `ids`, only these."""
    from tmcli.readers.documents import Choices
    from tmcli.readers.options import ReadOptions
    from tmcli.stages.predict import applied, ids_of

    found: list[Document] = []
    for batch, own_ids in applied(ids_of, [path], ReadOptions(), Choices.from_state(model.reading), workers):
        for n in (n for n, id_ in enumerate(own_ids) if not ids or id_ in ids):
            found.append(Document(batch.text[n], own_ids[n], {name: [c[n]] for name, c in batch.columns.items()}))
            check_count(len(found))
    if missing := [id_ for id_ in ids if all(document.id != id_ for document in found)]:
        raise InputError(f"{path} has no document {listed(missing)}; `tmcli predict {path}` lists the ids")
    return found


def check_count(documents: int) -> None:
    if documents > MOST_DOCUMENTS:
        raise InputError(f"explain takes up to {MOST_DOCUMENTS} documents at a time; pick some with --id")


def _answer(corpus: Corpus, row: int) -> Answer:
    truth = corpus.truth
    return answers(truth, np.array([row]))[0] if truth.known[row] else None
