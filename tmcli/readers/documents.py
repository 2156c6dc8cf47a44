"""What every reader hands on: documents in batches, and an account of how they were read."""

from dataclasses import dataclass, field
from datetime import datetime
from typing import Any

from tmcli.frozen import frozen
from tmcli.states import well_typed

# The columns of documents whose labels are on tokens or spans; each cell is a list.
TOKENS, TAGS, SPANS, RELATIONS = "tokens", "tags", "spans", "relations"


@dataclass
class Documents:
    """Consecutive documents, a list for each field. A field that the input lacks is None."""

    text: list[str]
    file: list[str]
    line: list[int]
    # As written in the file: may repeat, and is None for a blank cell.
    id: list[str | None] | None = None
    # Stripped of surrounding space; empty for an unlabelled document.
    labels: list[tuple[str, ...]] | None = None
    target: list[float | None] | None = None
    # UTC, without a time zone attached.
    date: list[datetime | None] | None = None
    # "train", "validation" or "test", where the input itself says so.
    part: list[str | None] | None = None
    # Names of the conversations that a document belongs to; documents that share one are split together.
    threads: list[tuple[str, ...]] | None = None
    # Every column of the input as it was read, in the file's order, those used above included.
    columns: dict[str, list[Any]] = field(default_factory=dict)


@frozen
class Choices:
    """How one input was read."""

    format: str
    encoding: str | None
    text: tuple[str, ...]
    label: tuple[str, ...] = ()
    target: str | None = None
    id: str | None = None
    date: str | None = None
    # A document may have any number of labels, so an empty tuple can mean that none applies.
    multi_label: bool = False
    part: str | None = None
    # What cuts a label cell into several labels.
    label_separator: str | None = None
    # The labels are on tokens, or on spans of them; a document's own are then just the types that occur in it.
    tagged: bool = False
    spans: bool = False
    # The columns with a value for each token that a tagger may learn from.
    given: tuple[str, ...] = ()

    @classmethod
    def from_state(cls, state: dict[str, Any]) -> "Choices":
        values: dict[str, Any] = {key: tuple(v) if isinstance(v, list) else v for key, v in state.items()}
        return well_typed(cls(**values))


@frozen
class Rejected:
    """A malformed record that --skip-bad set aside."""

    file: str
    line: int
    reason: str
    record: str


def known_labels(documents: Documents, choices: Choices) -> list[tuple[str, ...] | None]:
    """An empty list, or a row of zeros, says that no label applies. A blank cell says nothing."""
    if documents.labels is None:
        return [None] * len(documents.text)
    if choices.tagged:
        marks = (documents.columns.get(name) or [None] * len(documents.text) for name in (TAGS, SPANS))
        return [None if cells == [None, None] else own for own, *cells in zip(documents.labels, *marks, strict=True)]
    if not choices.multi_label:
        return [labels or None for labels in documents.labels]
    columns = [documents.columns[name] for name in choices.label if name in documents.columns]
    if not columns:
        return list(documents.labels)
    rows = zip(documents.labels, *columns, strict=True)
    return [labels if labels or any(cell not in (None, "") for cell in cells) else None for labels, *cells in rows]
