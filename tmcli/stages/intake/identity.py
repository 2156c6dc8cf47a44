"""Gives every document an id of its own, and recognises the documents that a corpus already has."""

import operator
from functools import cached_property

import numpy as np
import polars as pl

from tmcli.errors import InputError, unknown
from tmcli.phrasing import counted
from tmcli.project.hashing import content_id
from tmcli.stages.intake.labelling import values_at
from tmcli.stages.intake.table import Table

POLICIES = ("error", "first", "last", "rename")


class Identities:
    """The table's first `held` rows are the corpus being appended to; the others are new."""

    def __init__(
        self,
        table: Table,
        held: int,
        policy: str | None,
        warnings: list[str],
        known_hashes: dict[int, pl.Series | None],
    ) -> None:
        """`known_hashes` are the `content_ids` of some shards."""
        if policy not in (None, *POLICIES):
            raise unknown("--on-duplicate choice", str(policy), POLICIES)
        self._table, self._held, self._policy, self._warnings = table, held, policy, warnings
        self._known_hashes = known_hashes
        self.uses_given_ids = True
        self.skipped = self.dropped = 0

    def settle(self, id_column: str | None, is_guess: bool, held_has_given_ids: bool) -> None:
        frame, held = self._table.frame, self._held
        ids, is_new = frame["id"], pl.Series(np.arange(len(frame)) >= held)
        repeats = _repeats(ids[held:].drop_nulls())
        if is_guess and ((repeats and self._policy is None) or (held and not held_has_given_ids)):
            if repeats and id_column:
                self._warnings.append(f"the column {id_column!r} repeats values, so ids come from the texts instead")
            ids = ids[:held].extend_constant(None, len(ids) - held)
        self.uses_given_ids = ids[held:].count() > 0

        present = pl.Series(np.zeros(len(frame), bool))
        if (anonymous := ids.is_null()).any():
            by_content = pl.concat([_numbered(self._hashes[:held]), _numbered(self._hashes[held:])])
            present = anonymous & by_content.is_in(by_content[:held].implode())
            ids = ids.zip_with(~anonymous, by_content)
        if held:
            present |= self._is_held(ids) & is_new
        kept = ~present
        if _repeats(ids.filter(kept)):
            ids, kept = self._resolve(ids, kept, is_new)
            if held and self._policy == "rename":
                present |= self._is_held(ids) & is_new
                kept &= ~present

        self.skipped, self.dropped = int(present.sum()), int((~kept & ~present).sum())
        if self.dropped:
            self._warnings.append(f"dropped for a repeated id: {counted(self.dropped, 'document')}")
        self._table.frame = frame.with_columns(id=ids)
        if self.skipped and (relabelled := self._count_relabelled(present)):
            self._warnings.append(
                f"kept the corpus's label for {counted(relabelled, 'document')} that came again with another;"
                " `tmcli label FILE` changes labels"
            )
        if not kept.all():
            self._table.keep(kept.to_numpy())

    def _count_relabelled(self, present: pl.Series) -> int:
        rows = self._table.frame.with_row_index("row")
        held = rows[: self._held].filter(pl.col("label_source").is_null())
        pairs = rows.filter(present).join(held, on="id", suffix="_held")
        differs = [pl.col(n).is_not_null() & pl.col(n).ne_missing(pl.col(f"{n}_held")) for n in ("labelling", "target")]
        pairs = pairs.filter(pl.any_horizontal(differs))
        new, old = (values_at(self._table, pairs[name].to_list()) for name in ("row", "row_held"))
        return sum(map(operator.ne, new, old))

    @cached_property
    def _hashes(self) -> pl.Series:
        return pl.concat(map(self._hashes_of, range(self._table.shard_count)))

    def _hashes_of(self, shard: int) -> pl.Series:
        if (known := self._known_hashes.get(shard)) is not None:
            return known
        return content_ids(self._table.read_shard(shard, ["text"])["text"].cast(pl.Binary).to_list())

    def _is_held(self, ids: pl.Series) -> pl.Series:
        """Whether the corpus has a document with this id and this text."""
        if not ids[self._held :].is_in(ids[: self._held].implode()).any():
            return pl.Series(np.zeros(len(ids), bool))
        keys = self._hashes + ids
        return keys.is_in(keys[: self._held].implode())

    def _resolve(self, ids: pl.Series, kept: pl.Series, is_new: pl.Series) -> tuple[pl.Series, pl.Series]:
        live = ids.zip_with(kept, pl.Series([None], dtype=pl.String))
        if self._policy == "first":
            return ids, kept & live.is_first_distinct()
        if self._policy == "last":
            return ids, kept & live.is_last_distinct()
        later = kept & ~live.is_first_distinct()
        if self._policy == "rename":
            renamed = pl.concat([ids[: self._held], _numbered((ids + "-" + self._hashes.str.head(8))[self._held :])])
            return renamed.zip_with(later, ids), kept
        second = int(later.arg_true()[0])
        first = int((live == ids[second]).arg_true()[0])
        places = [f"{self._table.frame['file'][row]} line {self._table.frame['line'][row]}" for row in (first, second)]
        where = "the corpus, from " if not is_new[first] else ""
        raise InputError(
            f"the id {ids[second]!r} is in {where}{places[0]} and again in {places[1]}; keep one document with"
            " --on-duplicate first or last, or both with --on-duplicate rename"
        )


def content_ids(texts: list[bytes]) -> pl.Series:
    return pl.Series([*map(content_id, texts)])


def _repeats(names: pl.Series) -> bool:
    # Numbers are compared several times faster, and distinct hashes prove distinct names.
    return names.hash().n_unique() < len(names) and names.n_unique() < len(names)


def _numbered(names: pl.Series) -> pl.Series:
    """The second of some equal names gets the ending -2, and so on."""
    if not _repeats(names):
        return names
    later, seen = (~names.is_first_distinct()).arg_true(), dict[str, int]()
    numbered = []
    for name in names.gather(later).to_list():
        seen[name] = seen.get(name, 1) + 1
        numbered.append(f"{name}-{seen[name]}")
    return names.clone().scatter(later, numbered)
