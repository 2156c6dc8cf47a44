"""From a table's rows to documents, once the columns have their roles."""

from dataclasses import replace
from typing import Any

from tmcli.errors import InputError
from tmcli.formulas import unguarded
from tmcli.readers import batches, labels
from tmcli.readers.cells import Faults, as_text, as_texts, quoted
from tmcli.readers.dates import DateParser
from tmcli.readers.documents import Choices, Documents
from tmcli.readers.names import PARTS
from tmcli.readers.numbers import NumberParser
from tmcli.readers.options import ReadOptions
from tmcli.readers.records import Rows
from tmcli.readers.source import Account


class FieldReader:
    """Converts the batches of one input, and remembers how its numbers and dates are spelled."""

    def __init__(self, options: ReadOptions, account: Account, *, dates_optional: bool = False) -> None:
        self._account = account
        self._numbers = NumberParser(options.decimal)
        self._dates = DateParser(options.date_format)
        # A file to predict is not refused over a date column that nobody asked for.
        self._dates_optional = dates_optional and not options.date

    def fill(self, documents: Documents, choices: Choices) -> Documents:
        """The documents with each chosen field taken from their columns, less those that were rejected."""

        def column(name: str) -> list[Any]:
            return documents.columns.get(name) or [None] * len(documents.line)

        def names(name: str) -> list[Any]:
            """Ids and labels must match those of the corpus that a sheet was exported from."""
            return unguarded(as_texts(column(name))) if choices.format in ("csv", "tsv") else column(name)

        faults: Faults = {}
        documents = replace(documents)
        if choices.text:
            texts = [as_texts(column(name)) for name in choices.text]
            joined = ("\n".join(filter(None, pieces)) for pieces in zip(*texts, strict=True))
            documents.text = texts[0] if len(texts) == 1 else list(joined)
        if choices.id:
            documents.id = [text.strip() or None for text in as_texts(names(choices.id))]
        if len(choices.label) > 1:
            documents.labels = labels.from_indicators({name: column(name) for name in choices.label}, faults)
        elif choices.label:
            documents.labels = labels.from_cells(names(choices.label[0]), choices.label_separator, choices.multi_label)
        if choices.target:
            documents.target = self._numbers.parse(column(choices.target), faults)
        if choices.date:
            date_faults: Faults = {}
            documents.date = self._dates.parse(column(choices.date), date_faults)
            for position, reason in date_faults.items():
                if self._dates_optional:
                    self._account.note(
                        "left out dates that could not be read", f"{_where(documents, position)}: {reason}"
                    )
                elif self._dates.ambiguous:  # Setting these aside would drop good rows.
                    raise InputError(f"{_where(documents, position)}: {reason}")
                else:
                    faults[position] = reason
        if choices.part:
            documents.part = _parts(column(choices.part), faults)
        return self._without(documents, faults)

    def _without(self, documents: Documents, faults: Faults) -> Documents:
        if not faults:
            return documents
        for position, reason in sorted(faults.items()):
            record = "\t".join(as_text(cells[position]) for cells in documents.columns.values())
            self._account.reject(documents.file[position], documents.line[position], reason, record)
        return batches.take(documents, [position for position in range(len(documents.line)) if position not in faults])


def blank_documents(file: str, rows: Rows) -> Documents:
    count = len(rows.line)
    return Documents([""] * count, [file] * count, rows.line, columns=rows.columns)


def _where(documents: Documents, position: int) -> str:
    return f"{documents.file[position]}, line {documents.line[position]}"


def _parts(cells: list[Any], faults: Faults) -> list[str | None]:
    texts = [text.strip().lower() for text in as_texts(cells)]
    for position, text in enumerate(texts):
        if text and text not in PARTS:
            faults[position] = f"{quoted(text)} is not train, validation or test, as the rest of its column is"
    return list(map(PARTS.get, texts))
