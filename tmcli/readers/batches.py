"""Joining and cutting batches of documents."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from tmcli.readers import limits
from tmcli.readers.documents import Documents

# Each per-document field, and what it holds for a document whose input lacks it.
_BLANKS: dict[str, Any] = {
    "text": "",
    "file": "",
    "line": 0,
    "id": None,
    "labels": (),
    "target": None,
    "date": None,
    "part": None,
    "threads": (),
}
_MOST_DOCUMENTS = 50_000


def take(documents: Documents, positions: Sequence[int]) -> Documents:
    def pick(values: list[Any] | None) -> Any:
        if values is not None and isinstance(positions, range):
            return values[positions.start : positions.stop : positions.step]
        return None if values is None else [values[position] for position in positions]

    columns = {name: pick(cells) for name, cells in documents.columns.items()}
    return Documents(**{name: pick(getattr(documents, name)) for name in _BLANKS}, columns=columns)


def concatenate(batches: Sequence[Documents]) -> Documents:
    if len(batches) == 1:
        return batches[0]

    def join(lists: list[list[Any] | None], blank: Any) -> Any:
        if all(values is None for values in lists):
            return None
        joined = []
        for batch, values in zip(batches, lists, strict=True):
            joined += [blank] * len(batch.line) if values is None else values
        return joined

    fields = {name: join([getattr(batch, name) for batch in batches], blank) for name, blank in _BLANKS.items()}
    names = dict.fromkeys(name for batch in batches for name in batch.columns)
    return Documents(**fields, columns={name: join([b.columns.get(name) for b in batches], None) for name in names})


def gathered(batches: Iterable[tuple[Documents, bool]], blocks: int = 1) -> Iterator[Documents]:
    """Small batches joined to about so many blocks of text. One that is marked urgent is handed on at once."""
    waiting: list[Documents] = []
    size = count = 0
    for batch, urgent in batches:
        if not batch.line:
            continue
        waiting.append(batch)
        size += sum(map(len, batch.text))
        count += len(batch.line)
        if urgent or size * 4 >= limits.BLOCK_BYTES * blocks * 3 or count >= _MOST_DOCUMENTS:
            yield concatenate(waiting)
            waiting, size, count = [], 0, 0
    if waiting:
        yield concatenate(waiting)
