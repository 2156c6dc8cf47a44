"""The names in the selected documents: a tagger's spans, those that are annotated, or else capitalised words."""

from collections import Counter, defaultdict
from collections.abc import Iterator

import numpy as np

from tmcli import feedback
from tmcli.arrays import Longs
from tmcli.errors import unknown
from tmcli.phrasing import counted
from tmcli.stages.mining.material import Material
from tmcli.stages.tagging.material import entities_of, open_tagger
from tmcli.tagging.names import COMPANY, NAME, capitalised_names, name_key, sure_names
from tmcli.tagging.passages import Passages
from tmcli.tagging.tokenizing import Habits
from tmcli.text.stop_words import built_in_stop_words

# A document's number in the corpus, a name as it is written there, and its type.
Mention = tuple[int, str, str]


def mentions_of(material: Material) -> list[Mention]:
    corpus, rows, pipeline = material.corpus, material.rows, material.pipeline
    if not material.tagger and not corpus.choices.spans:
        return list(_capitalised(material))
    tagger = open_tagger(pipeline.project, material.tagger) if material.tagger else None
    if not tagger and (unmarked := int((~corpus.truth.known[rows]).sum())):
        feedback.note(f"found no entities in {counted(unmarked, 'document')} without annotations; --tagger would")
    return [(own.row, own.text, own.label) for own in entities_of(corpus, rows, tagger, pipeline.workers)]


def _capitalised(material: Material) -> Iterator[Mention]:
    corpus, analyzer = material.corpus, material.tokens.analyzer
    stop_words = frozenset(built_in_stop_words(analyzer.language or "en"))
    if analyzer.language == "de":
        feedback.note("German gives every noun a capital, so these are not all names; --tagger finds entities")

    def find(place: tuple[int, Longs]) -> list[Mention]:
        rows = place[1] + corpus.starts[place[0]]
        passages = Passages.of(analyzer.stripped(corpus.values_at("text", rows)), {}, Habits())
        spans = sure_names(passages, capitalised_names(passages, stop_words))
        starts, ends = np.array([span[:2] for span in spans], np.int64).reshape(-1, 2).T
        places, bounds = passages.document_of(starts), passages.bounds
        columns = places, rows[places], bounds[starts, 0], bounds[ends - 1, 1]
        return [
            (row, passages.texts[at][left:right], span[2])
            for at, row, left, right, span in zip(*(column.tolist() for column in columns), spans, strict=True)
        ]

    for found in material.pipeline.workers.map(find, list(corpus.locate(material.rows)), "Finding names"):
        yield from found


def numbered(material: Material, kind: str) -> tuple[list[str], Longs, Longs]:
    """The names, each in its commonest spelling; each mention's number; each document's count of mentions."""
    mentions = material.mentions
    if not mentions and not material.tagger:
        feedback.note("found no names by their capitals; --tagger finds those that have none")
    keys = {text: name_key(text.split()) or (text,) for text in {own[1] for own in mentions}}
    spellings: dict[tuple[str, ...], Counter[str]] = defaultdict(Counter)
    for text, uses in Counter(own[1] for own in mentions).items():
        spellings[keys[text]][" ".join(text.split())] += uses
    if kind:
        kinds = sorted({own[2] for own in mentions}) or [COMPANY, NAME]
        if not (wanted := [own for own in kinds if own.casefold() == kind.casefold()]):
            raise unknown("type of entity", kind, kinds)
        mentions = [own for own in mentions if own[2] in wanted]
    numbers: dict[tuple[str, ...], int] = {}
    ids = np.array([numbers.setdefault(keys[own[1]], len(numbers)) for own in mentions], np.int64)
    lengths = np.bincount(material.rows.searchsorted([own[0] for own in mentions]), minlength=len(material.rows))
    return [spellings[key].most_common(1)[0][0] for key in numbers], ids, lengths
