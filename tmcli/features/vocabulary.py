"""Fitted blocks side by side: the whole path from tokens to raw feature values."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np

from tmcli.arrays import Array, Bools, Longs, offsets_of
from tmcli.errors import InputError
from tmcli.features.blocks import Block, Shard, TrainingText, Wording
from tmcli.features.fitting import Layout
from tmcli.features.registry import block_class, parse_type
from tmcli.frozen import frozen
from tmcli.sparse import Csr, side_by_side
from tmcli.states import well_typed
from tmcli.text.analyzer import Analyzer


@frozen
class Vocabulary:
    analyzer: Analyzer
    # By their `--type`, in column order.
    blocks: dict[str, Block]

    @classmethod
    def fit(cls, specs: Sequence[str], training: TrainingText) -> "Vocabulary":
        blocks = {spec: block_class(spec).fit(parse_type(spec)[1], training) for spec in specs}
        return cls(training.wording.analyzer, blocks)

    @property
    def starts(self) -> Longs:
        """Each block's first column, and the total width."""
        return offsets_of([block.width for block in self.blocks.values()])

    @property
    def width(self) -> int:
        return int(self.starts[-1])

    @property
    def layout(self) -> Layout:
        blocks, starts = self.blocks.values(), self.starts
        placed = zip(blocks, starts.tolist(), strict=False)
        phrases = [(at + start, at + end, n) for block, at in placed for start, end, n in block.phrases()]
        return Layout(list(self.blocks), starts, np.array([block.holds_counts for block in blocks]), phrases)

    def extractor(self, wording: Wording) -> Callable[[Shard], Csr]:
        extractors = [block.extractor(wording) for block in self.blocks.values()]
        return lambda shard: side_by_side([extract(shard) for extract in extractors])

    def count(self, texts: Sequence[str], columns: Mapping[str, Sequence[Any]] | None = None) -> Csr:
        """The raw feature values of new texts."""

        def column(name: str) -> list[Any]:
            found = {key.casefold(): cells for key, cells in (columns or {}).items()}.get(name.casefold())
            if found is None:
                raise InputError(f"the model reads the column {name!r}, which the input lacks")
            return list(found)

        analyzer = self.analyzer
        tokens, lexicon = analyzer.tokenize(texts)
        return self.extractor(Wording(analyzer, lexicon))(Shard(tokens, lambda: list(analyzer.stripped(texts)), column))

    def has_evidence(self, counts: Csr) -> Bools:
        """For each row, whether it has a feature that not just any text has; any will do where there is none such."""
        telling = [block.is_evidence for block in self.blocks.values()]
        if all(telling) or not any(telling):
            return np.diff(counts.indptr) > 0
        return np.diff(offsets_of(np.repeat(telling, np.diff(self.starts))[counts.indices])[counts.indptr]) > 0

    def keeping(self, columns: Array) -> "Vocabulary":
        """With only these columns, which ascend. A block with none left is dropped."""
        pieces = np.split(columns, np.searchsorted(columns, self.starts[1:-1]))
        blocks = {
            spec: block if len(piece) == block.width else block.keeping(piece - start)
            for (spec, block), piece, start in zip(self.blocks.items(), pieces, self.starts, strict=False)
            if len(piece)
        }
        return Vocabulary(self.analyzer, blocks)

    def state(self) -> dict[str, Any]:
        return {"analyzer": self.analyzer.state(), "blocks": {spec: b.state() for spec, b in self.blocks.items()}}

    @classmethod
    def from_state(cls, state: dict[str, Any]) -> "Vocabulary":
        blocks = {spec: block_class(spec).from_state(block) for spec, block in state["blocks"].items()}
        if not blocks:
            raise ValueError("it has no features")
        return well_typed(cls(Analyzer.from_state(state["analyzer"]), blocks))
