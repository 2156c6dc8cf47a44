"""From links to what people want of them: groups to read, documents to drop, and families to keep in one part."""

from collections.abc import Iterator

import numpy as np

from tmcli.arrays import Array, Bools, Doubles, Longs, offsets_of, select_runs
from tmcli.frozen import frozen
from tmcli.mining.copies.links import MOST_COMPARED, Copies
from tmcli.mining.graphs import components


@frozen
class Group:
    documents: Longs
    # The number of distinct texts among them.
    texts: int
    # That of the least alike pair or, if the group is chained, of its weakest link.
    similarity: float
    # In a family too large to compare in full, each document is a copy of some other, but maybe not of all.
    is_chained: bool = False


def groups_of(copies: Copies, sides: Bools | None = None) -> list[Group]:
    """The largest first. Any two documents of a group are copies, so one that resembles two unlike texts is in two.

    Given each document's side, only the groups that have both.
    """
    count, families = len(copies.originals), copies.families
    by_text, text_starts = _gathered(copies.originals, count)
    by_family, link_starts = _gathered(families[copies.first], count)
    # For each text, a bit for each side that has it.
    held = np.zeros(count, np.int8)
    np.bitwise_or.at(held, copies.originals, 3 if sides is None else 1 + sides.astype(np.int8))
    groups = []
    for family in np.flatnonzero(np.bincount(families) > 1).tolist():
        links = by_family[link_starts[family] : link_starts[family + 1]]
        ends, alike = (copies.first[links], copies.second[links]), copies.similarities[links]
        texts = np.unique(np.concatenate([[family], *ends]))
        is_chained = len(texts) > MOST_COMPARED
        if is_chained or len(links) == len(texts) * (len(texts) - 1) // 2:
            found = [(texts, float(alike.min(initial=1)))]
        else:
            table = np.eye(len(texts))
            first, second = np.searchsorted(texts, ends)
            table[first, second] = table[second, first] = alike
            cliques = _cliques(table, held[texts, None] | held[texts] == 3)
            found = [(texts[clique], float(table[np.ix_(clique, clique)].min())) for clique in cliques]
        for members, similarity in found:
            documents = np.sort(by_text[select_runs(text_starts, members)[0]])
            if sides is None or sides[documents].any() != sides[documents].all():
                groups.append(Group(documents, len(members), similarity, is_chained))
    return sorted(groups, key=lambda group: (-len(group.documents), -group.similarity))


def _gathered(keys: Longs, count: int) -> tuple[Longs, Longs]:
    return np.argsort(keys, kind="stable"), offsets_of(np.bincount(keys, minlength=count))


def _cliques(table: Doubles, is_wanted: Bools) -> Iterator[list[int]]:
    """Until each text is in one with its closest wanted copy. The table has 0 for a pair that is not linked."""
    others = table - np.eye(len(table))
    merits = np.where(others > 0, others + is_wanted, 0)
    is_settled, closest = np.zeros(len(table), bool), merits.argmax(axis=1)
    while not is_settled.all():
        clique = [first := int(is_settled.argmin()), int(closest[first])]
        fits = others[clique].min(axis=0)
        while fits.any():
            clique.append(int(fits.argmax()))
            fits = np.minimum(fits, others[clique[-1]])
        is_settled[clique] |= np.isin(closest[clique], clique)
        yield clique


def redundant(copies: Copies, is_preferred: Bools) -> Bools:
    """The documents that copy one that stays. Preferred ones stay first, and then earlier ones."""
    count = len(copies.originals)
    turns = np.arange(count) + count * ~is_preferred
    text_turns = np.full(count, 2 * count)
    np.minimum.at(text_turns, copies.originals, turns)
    ends = np.sort([text_turns[copies.first], text_turns[copies.second]], axis=0)
    ends = ends[:, np.argsort(ends[0])] % count
    is_dropped = bytearray((turns != text_turns[copies.originals]).tobytes())
    for keeper, copy in zip(ends[0].copy().data, ends[1].copy().data, strict=True):
        if not is_dropped[keeper]:
            is_dropped[copy] = True
    return np.frombuffer(is_dropped, bool)


def shared_fingerprints(fingerprints: Array, families: Longs) -> Array:
    """For each document, the lowest fingerprint among those that a chain of families and equal fingerprints reaches."""
    if not len(moved := np.flatnonzero(fingerprints != fingerprints[families])):
        return fingerprints
    distinct, numbers = np.unique(fingerprints, return_inverse=True)
    return distinct[components(len(distinct), numbers[moved], numbers[families[moved]])[numbers]]
