"""The usual names of columns, best first."""

import re
from collections.abc import Iterable, Sequence
from functools import lru_cache


def _listed(names: str) -> tuple[str, ...]:
    return tuple(names.split())


TEXT = _listed(
    "text full_text body content contents document review review_text review_body message comment comment_text tweet "
    "tweet_text sentence article abstract description feedback utterance post email sms question query passage "
    "paragraph doc txt texts reviews messages comments tweets texte texto testo tekst metin"
)
# Taken for the text only if no other column holds prose.
HEADING = _listed("title headline subject summary")
LABEL = _listed("label labels class classes class_label gold_label")
TARGET = _listed("target")
PLURAL_LABEL = _listed("labels classes categories tags topics genres intents emotions")
CATEGORY = (
    *_listed("category sentiment intent topic tag genre emotion polarity queue label_text label_name"),
    *PLURAL_LABEL,
    *_listed("kategorie klasse catégorie categoria categoría classe clase etiqueta etiket"),
)
SCORE = _listed("score rating stars y")
ID = _listed(
    "id _id doc_id document_id docid docno uid uuid guid text_id tweet_id review_id message_id ticket_id ticket_# "
    "ticket_number"
)
DATE = _listed(
    "date datetime timestamp created_at created created_utc created_date published published_at publication_date "
    "posted posted_at sent sent_at received review_date datum fecha"
)
PART = _listed("split part set subset partition")
# What folders, files and cells call the parts of a split.
PARTS = {
    "train": "train",
    "training": "train",
    "test": "test",
    "testing": "test",
    "validation": "validation",
    "valid": "validation",
    "val": "validation",
    "dev": "validation",
    "development": "validation",
}


@lru_cache(maxsize=4096)
def key(name: str) -> str:
    """A column name without case, spacing and punctuation, so that `Review Text` is `review_text`."""
    return re.sub(r"[\s_-]+", "", name).casefold()


_KNOWN = frozenset(map(key, TEXT + HEADING + LABEL + TARGET + CATEGORY + SCORE + ID + DATE + PART)) - {"y"}


def count_known(cells: Iterable[object], wanted: frozenset[str]) -> int:
    """How many different cells are usual or wanted column names."""
    keys = {key(cell) for cell in cells if isinstance(cell, str) and len(cell) < 200}
    return len(keys & (_KNOWN | {key(name) for name in wanted if not name.isdigit()}))


def matching(usual: Sequence[str], columns: Iterable[str], *, nested: bool = True) -> list[str]:
    """The columns that bear one of these names, best first; then the nested fields whose last part does."""
    rank = {key(name): position for position, name in reversed(list(enumerate(usual)))}
    ranked = [
        (column.count("."), rank[last], column)
        for column in columns
        if (last := key(column.rpartition(".")[2] if nested else column)) in rank
    ]
    return [column for *_, column in sorted(ranked, key=lambda entry: entry[:2])]


def is_among(column: str, usual: Sequence[str]) -> bool:
    return bool(matching(usual, [column]))
