"""From the records of document formats to documents; a file's path supplies what its content does not."""

from dataclasses import replace
from typing import Any

from tmcli.errors import unknown
from tmcli.readers.documents import Choices, Documents
from tmcli.readers.fields import FieldReader
from tmcli.readers.options import ReadOptions
from tmcli.readers.parsing import Outcome, Piece
from tmcli.readers.records import MalformedError, Record
from tmcli.readers.roles import NONE, find_column
from tmcli.readers.source import Account

# The names under which Choices reports what came from the path rather than from a column.
FOLDER = "folder"
PATH = "path"
_SHOWN_BYTES = 2000


class Collector:
    def __init__(self, options: ReadOptions, account: Account, like: Choices | None) -> None:
        self._options, self._account = options, account
        self._fields = FieldReader(options, account)
        self._earlier_label = like.label if like and not options.target else ()
        self._columns: dict[str, None] = {}

    def collect(self, parsed: list[tuple[Piece, Outcome]]) -> tuple[Documents, Choices] | None:
        found: list[tuple[Piece, Record]] = []
        ids: list[str | None] = []
        for piece, outcome in parsed:
            if isinstance(outcome, MalformedError):
                start = piece.data[:_SHOWN_BYTES].decode(errors="backslashreplace")
                self._account.reject(piece.file, piece.line + outcome.line - 1, outcome.reason, start)
                continue
            found += [(piece, record) for record in outcome]
            ids += [record.id or _path_id(piece, len(outcome)) for record in outcome]
        if not found:
            return None
        records = [record for _, record in found]
        names = dict.fromkeys(name for record in records for name in record.columns)
        self._columns |= names
        documents = Documents(
            text=[record.text for record in records],
            file=[piece.file for piece, _ in found],
            line=[piece.line + record.line - 1 for piece, record in found],
            id=_if_any(ids),
            labels=_if_any([_labels(piece, record) for piece, record in found]),
            date=_if_any([record.date for record in records]),
            part=_if_any([record.part or piece.place.part for piece, record in found]),
            threads=_if_any([record.threads or () for record in records]),
            columns={name: [record.columns.get(name) for record in records] for name in names},
        )
        return self._with_flags(documents, _choices(found, documents))

    def check_flags(self) -> None:
        """Documents differ in their metadata, so only at the end is it known that a column is in none of them."""
        options = self._options
        for name in filter(None, (*options.text, *options.label, options.target, options.id, options.date)):
            if name not in (NONE, FOLDER, PATH, "text") and not find_column(name, list(self._columns)):
                raise unknown("column", name, ["text", FOLDER, PATH, *self._columns])

    def _with_flags(self, documents: Documents, choices: Choices) -> tuple[Documents, Choices]:
        options = self._options

        def named(*given: str | None) -> tuple[str, ...]:
            own = (None, NONE, FOLDER, PATH)
            return tuple(find_column(name, list(self._columns)) or name for name in given if name and name not in own)

        label = named(*options.label) or tuple(name for name in self._earlier_label if name in self._columns)
        target, id, date = (next(iter(named(name)), None) for name in (options.target, options.id, options.date))
        if options.label == (NONE,) or (target and not label):
            documents.labels, choices = None, replace(choices, label=(), multi_label=False)
        if options.id == NONE:
            documents.id, choices = None, replace(choices, id=None)
        if options.date == NONE:
            documents.date, choices = None, replace(choices, date=None)
        if not (options.text or label or target or id or date):
            return documents, choices
        lists = any(isinstance(cell, list) for name in label for cell in documents.columns.get(name, ()))
        flagged = Choices(choices.format, choices.encoding, named(*options.text), label, target, id, date)
        flagged = replace(flagged, label_separator=options.label_separator)
        filled = self._fields.fill(replace(documents, columns={"text": documents.text} | documents.columns), flagged)
        if "text" not in documents.columns:
            del filled.columns["text"]
        if label:
            choices = replace(choices, multi_label=lists or len(label) > 1 or bool(options.label_separator))
        return filled, replace(choices, **{role: value for role, value in vars(flagged).items() if value})


def _if_any(values: list[Any]) -> list[Any] | None:
    return values if any(values) else None


def _path_id(piece: Piece, records: int) -> str | None:
    # A line number is no id: it changes when a mailbox is tidied. Such documents get ids from their content.
    return piece.place.id if records == 1 and piece.whole_file else None


def _labels(piece: Piece, record: Record) -> tuple[str, ...]:
    if record.labels is not None:
        return record.labels
    return (piece.place.label,) if piece.place.label else ()


def _choices(found: list[tuple[Piece, Record]], documents: Documents) -> Choices:
    piece, record = found[0]
    own_labels = any(record.labels is not None for _, record in found)
    return Choices(
        format=piece.format,
        encoding=record.encoding,
        text=("text",),
        label=("labels",) if own_labels else (FOLDER,) if documents.labels else (),
        id="id" if record.id else PATH if documents.id else None,
        date="date" if documents.date else None,
        multi_label=any(record.multi_label for _, record in found),
    )
