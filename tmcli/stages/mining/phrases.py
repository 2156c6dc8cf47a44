"""`tmcli mine phrases`, and phrases as terms of their own for clustering."""

import numpy as np

from tmcli import feedback
from tmcli.features.types.phrases import LONGEST, Phrases
from tmcli.features.vocabulary import Vocabulary
from tmcli.mining.lookup import first_holders, sets_of
from tmcli.mining.ranking import best_first
from tmcli.piles import Piles
from tmcli.project.manifest import Json
from tmcli.sparse import side_by_side, top_to_bottom
from tmcli.stages.job import Job
from tmcli.stages.mining.material import Material, text_of
from tmcli.stages.mining.settings import TOP
from tmcli.stages.term_counts import TermCounts


def _usual_min_df(documents: int) -> int:
    return 1 if documents < 10 else 2 if documents < 500 else 3 if documents < 5000 else 5


def phrases(
    material: Material, top: int = TOP, measure: str = "llr", min_df: int | None = None, max_size: int = LONGEST
) -> list[Json]:
    min_df = min_df or _usual_min_df(len(material.rows))
    text = text_of(material.corpus, material.tokens, material.rows, min_df, material.pipeline)
    block, found = Phrases.find(max_size, text)
    # Among the many phrases with an NPMI of 1, the commoner come first.
    scores = found.log_likelihood if measure == "llr" else found.npmi.round(9) + 1e-10 * (1 - 1 / found.counts)
    is_listed = found.counts > 1
    if material.tokens.analyzer.language == "ja" and material.tokens.analyzer.pattern is None:
        from tmcli.stages.mining.compounds import KANA

        # Other runs with kana are endings, or pieces of a word.
        terms = material.terms
        uses = dict(zip(terms.words, terms.counts.whole().column_sums().tolist(), strict=True))
        is_listed &= np.array([uses.get(n, 0) if KANA.search(n) else np.inf for n in block.names()]) > found.counts / 2
    repeated = np.flatnonzero(is_listed)
    if not len(order := repeated[best_first(scores[repeated], top)]):
        feedback.note("no words stand together more often than by chance; more text or a lower --min-df may show some")
        return []
    shown, places = block.keeping(np.sort(order)), np.argsort(np.argsort(order))
    holders = top_to_bottom([*text.map(shown.extractor(text.wording), "Finding examples")]).transposed()
    names, documents = shown.names(), np.diff(holders.indptr)
    rows = [
        {
            "phrase": names[place],
            "count": int(found.counts[number]),
            "documents": int(documents[place]),
            "log_likelihood": float(found.log_likelihood[number]),
            "npmi": float(found.npmi[number]),
        }
        for number, place in zip(order.tolist(), places.tolist(), strict=True)
    ]
    examples = first_holders(holders, sets_of(places[:, None]))
    return material.add_examples(rows, examples, [names[place] for place in places.tolist()])


def with_phrases(job: Job, terms: TermCounts) -> tuple[Vocabulary, Piles]:
    """The terms' vocabulary and counts, with a further column for each phrase."""
    corpus, min_df = terms.selection.corpus, max(_usual_min_df(len(terms.rows)), 2)
    text = text_of(corpus, terms.tokens, terms.rows, min_df, job)
    block = Phrases.find(LONGEST, text)[0]
    if not block.width:
        return terms.vocabulary, terms.counts
    counts = top_to_bottom([*text.map(block.extractor(text.wording), "Counting phrases")])
    whole = side_by_side([terms.counts.whole(), counts])
    piles = Piles.deal([([whole], np.arange(len(whole)))], len(whole.data), job.out.scratch())
    return Vocabulary(terms.vocabulary.analyzer, {**terms.vocabulary.blocks, "phrases": block}), piles
