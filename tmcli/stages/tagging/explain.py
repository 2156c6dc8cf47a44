"""Explains a tagger as it is, and its tags. Nothing is stored, and nothing is rebuilt."""

from collections.abc import Sequence
from pathlib import Path

from tmcli import feedback
from tmcli.errors import InputError, unknown
from tmcli.project.manifest import Json
from tmcli.project.refs import DEFAULT, Ref
from tmcli.project.store import Project
from tmcli.readers.documents import RELATIONS, SPANS, TAGS, TOKENS
from tmcli.stages.explain import Document, Shelf
from tmcli.stages.judging.naming import names_file
from tmcli.stages.sources import is_tagger
from tmcli.stages.stored.model import holds_tagger
from tmcli.stages.tagging.material import open_tagger
from tmcli.tagging.explaining import explain_tokens, strongest_features
from tmcli.tagging.passages import Marks
from tmcli.tagging.settings import CRF

_MOST_CHARACTERS = 100_000


def names_tagger(project: Project, choice: str | None) -> bool:
    if choice and names_file(project, choice):
        return Path(choice).is_file() and is_tagger(Path(choice).read_bytes())
    return holds_tagger(project.open(Ref.parse("model", choice or DEFAULT)))


class TagExplainer:
    def __init__(self, project: Project, choice: str | None) -> None:
        self.model = open_tagger(project, choice)
        is_file = choice and names_file(project, choice)
        artifact = None if is_file else project.open(Ref.parse("model", choice or DEFAULT))
        self._shelf = Shelf(project, artifact, [TOKENS, TAGS, SPANS, RELATIONS, *self.model.features.columns])

    def overview(self, top: int, label: str | None = None) -> Json:
        """With the keys of an `Overview`."""
        self._check(label)
        terms: dict[str, list[Json]] = {name: [] for name in self.model.classes}
        for row in strongest_features(self.model, top):
            terms[row["class"]].append({"term": row["feature"], "weight": row["weight"]})
        classes = [{"label": name, "terms": own, "against": []} for name, own in terms.items() if label in (None, name)]
        return {"learner": CRF, "task": self.model.task.value, "exact": True, "classes": classes, "structure": []}

    def documents(self, ids: Sequence[str]) -> list[Document]:
        return self._shelf.documents(ids)

    def explain(self, document: Document, top: int, label: str | None = None, against: str | None = None) -> Json:
        """What `predict` says, and `reasons` for each token; with `label`, for those of that class."""
        self._check(label, against)
        tagger, text, cells = self.model, document.text, document.columns
        if len(text) > _MOST_CHARACTERS:
            raise InputError(f"a tagger is explained on up to {_MOST_CHARACTERS:,} characters, not {len(text):,}")
        (prediction,), reasons = tagger.predict([text], cells), explain_tokens(tagger, text, cells, top, against)
        if document.true is not None:
            truth = Marks.of(tagger.passages([text], cells), cells, tagger.has_spans).tags
            reasons = [{**own, "true": tag} for own, tag in zip(reasons, truth, strict=True)]
        if not reasons:
            feedback.note("the text has no tokens")
        elif label is not None and all(own["label"] != label for own in reasons):
            feedback.note(f"no token is tagged {label}; --against {label} tells why not")
        reasons = [own for own in reasons if label in (None, own["label"])]
        return {"id": document.id, **prediction, "part": document.part, "text": text, "reasons": reasons}

    def _check(self, *names: str | None) -> None:
        for name in names:
            if name is not None and name not in self.model.classes:
                raise unknown("type of span" if self.model.has_spans else "tag", name, self.model.classes)
