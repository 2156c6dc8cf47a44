"""What the checks share."""

from functools import cached_property

import numpy as np

from tmcli.arrays import Longs
from tmcli.clustering.points import sample_of
from tmcli.frozen import frozen
from tmcli.project.artifact import Artifact
from tmcli.project.refs import Ref
from tmcli.sparse import Csr, count_ids
from tmcli.stages.mining.copies import CopyOptions, CopySearch
from tmcli.stages.pipeline import Pipeline
from tmcli.stages.stored.corpus import Corpus, text_file
from tmcli.stages.stored.split import Split
from tmcli.stages.stored.tokens import StoredTokens
from tmcli.stages.term_counts import Selection

MOST_SAMPLED = 20_000
_HEAD, _TAIL = 3000, 1000
_TABULATED_AT_MOST = 8_000_000


@frozen
class Subject:
    pipeline: Pipeline
    given: list[Ref]
    corpus: Corpus
    split: Split
    tokens: StoredTokens
    # The length of each list; None for no limit.
    top: int | None
    seed: int

    def artifact(self, kind: str) -> Artifact:
        return self.pipeline.inputs([kind], self.given)[kind].artifact

    @cached_property
    def search(self) -> CopySearch:
        return CopySearch(
            Selection(self.corpus, np.arange(len(self.corpus))), None, CopyOptions(), self.pipeline.workers
        )

    def sample(self, rows: Longs) -> Longs:
        return sample_of(rows, MOST_SAMPLED, self.seed)

    def texts(self, corpus: Corpus, rows: Longs) -> list[str]:
        """Some ascending documents as a model sees them, but without the middle of a long one."""
        texts = []
        for shard, local in corpus.locate(rows):
            whole = self.tokens.analyzer.stripped(corpus.read(text_file(shard), ["text"])["text"][local].to_list())
            texts += [text if len(text) <= _HEAD + _TAIL else f"{text[:_HEAD]} {text[-_TAIL:]}" for text in whole]
        return texts

    def thinned(self, texts: list[str]) -> Longs:
        """As many of some texts as are quick to tabulate."""
        most = len(texts) * _TABULATED_AT_MOST // max(sum(map(len, texts)), 1)
        return sample_of(np.arange(len(texts)), most, self.seed)

    def tabulated(self, texts: list[str]) -> tuple[Csr, list[str]]:
        """Counts of words, and the words."""
        tokens, lexicon = self.tokens.analyzer.tokenize(texts)
        of_form = np.where(lexicon.is_punctuation[lexicon.word_of_form], -1, lexicon.word_of_form)
        sequences = tokens.sequences
        return count_ids([of_form[sequences.ids]], [len(lexicon.words)], sequences.offsets), lexicon.words
