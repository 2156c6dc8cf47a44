"""`tmcli topics --by`: each topic's share of the documents in each period, class, or value of a column."""

import numpy as np

from tmcli.arrays import Array, Longs, owners
from tmcli.errors import InputError
from tmcli.project.artifact import Artifact
from tmcli.project.manifest import Json
from tmcli.readers.cells import as_text
from tmcli.readers.numbers import NumberParser
from tmcli.stages.filtering import role_of
from tmcli.stages.stored.corpus import Corpus
from tmcli.stages.stored.topics import StoredTopics

PERIODS = ("day", "week", "month", "quarter", "year", "decade")
MOST_GROUPS = 5000
# `--by date` takes the shortest period of which there are no more than this.
_READABLE_GROUPS = 30


class Grouping:
    """Pairs of a document and a group; a document with several labels is in several."""

    def __init__(self, corpus: Corpus, by: str) -> None:
        name, columns = by.casefold(), [column.casefold() for column in corpus.facts["columns"]]
        self.by, self.documents, role = by, np.arange(len(corpus)), role_of(corpus, by)
        if role == "date" or (name in PERIODS and name not in columns):
            self.by, values = periods_of(corpus.arrays["dates"], name)
        elif role == "label":
            if not corpus.truth.classes:
                raise InputError("--by label: the corpus has no labels; ingest it with --label COLUMN")
            self.documents = owners(corpus.truth.offsets)
            values = [corpus.truth.classes[label] for label in corpus.truth.ids.tolist()]
        else:
            values = [as_text(cell).strip() for cell in corpus.values_at(corpus.column_named(by), self.documents)]
        self.groups = sorted(set(values) - {""})
        if len(self.groups) > MOST_GROUPS:
            raise InputError(f"--by {by} has {len(self.groups):,} values, and the limit is {MOST_GROUPS:,}")
        if None not in (numbers := NumberParser().parse(self.groups, {})):
            self.groups = [self.groups[place] for place in np.argsort(np.array(numbers), kind="stable")]
        places = {group: place for place, group in enumerate(self.groups)}
        self._places: Longs = np.array([places.get(value, len(places)) for value in values], np.int64)
        ungrouped = np.setdiff1d(np.arange(len(corpus)), self.documents)
        self.documents = np.append(self.documents, ungrouped)
        self._places = np.append(self._places, np.full(len(ungrouped), len(places)))

    def shares(self, topics: Artifact) -> Json:
        """The mean mixture in each group. Documents with no value come last, as a group of null."""
        stored = StoredTopics(topics)
        rows = np.searchsorted(stored.documents, self.documents).clip(max=len(stored.documents) - 1)
        counted = (stored.documents[rows] == self.documents) & ~np.isnan(stored.mixtures[rows, 0])
        places, rows, width = self._places[counted], rows[counted], len(self.groups) + 1
        sizes = np.bincount(places, minlength=width)
        sums = np.column_stack([np.bincount(places, column[rows], width) for column in stored.mixtures.T])
        groups = [
            {"group": group, "documents": int(size), "shares": (row / size).tolist()}
            for group, size, row in zip([*self.groups, None], sizes, sums, strict=True)
            if size
        ]
        return {"by": self.by, "groups": groups}


def periods_of(dates: Array, wanted: str) -> tuple[str, list[str]]:
    if np.isnat(dates).all():
        raise InputError(f"--by {wanted}: no document has a date; ingest with --date COLUMN")
    days, of_document = np.unique(dates.astype("datetime64[D]"), return_inverse=True)
    for period in [wanted] if wanted in PERIODS else PERIODS:
        names = ["" if np.isnat(day) else _period_of(day, period) for day in days]
        if len(set(names)) <= _READABLE_GROUPS:
            break
    return period, [names[day] for day in of_document.tolist()]


def _period_of(day: np.datetime64, period: str) -> str:
    date = day.astype(object)
    year, week, _ = date.isocalendar()
    return {
        "day": f"{date.year:04}-{date.month:02}-{date.day:02}",
        "week": f"{year:04}-W{week:02}",
        "month": f"{date.year:04}-{date.month:02}",
        "quarter": f"{date.year:04}-Q{(date.month + 2) // 3}",
        "year": f"{date.year:04}",
        "decade": f"{date.year // 10 * 10:04}s",
    }[period]
