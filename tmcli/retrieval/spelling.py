"""For a word that no document holds, the word that was probably meant."""

from tmcli.retrieval.index import Index
from tmcli.retrieval.vocabulary import CHARACTER

MOST_CORRECTED = 10


def corrections(index: Index, text: str) -> dict[str, str | None]:
    """The first few unknown words of a text, each with a known word that is near, if there is one."""
    vocabulary = index.vocabulary
    lexicon = vocabulary.analyzer.tokenize([text])[1]
    terms, kinds = vocabulary.terms_of(lexicon)
    unknown = [
        (word, term) for word, term in zip(lexicon.words, terms.tolist(), strict=True) if term >= len(vocabulary)
    ]
    return {
        word: None if kinds[term] == CHARACTER else _nearest(index, word) for word, term in unknown[:MOST_CORRECTED]
    }


def _nearest(index: Index, word: str) -> str | None:
    """The fewest edits, a swap of neighbours being one; and among those, the most documents."""
    from rapidfuzz import process
    from rapidfuzz.distance import OSA

    if len(word) < 3 or any(map(str.isdigit, word)):
        return None
    vocabulary, most_edits = index.vocabulary, 1 if len(word) < 6 else 2
    near = process.extract(word, vocabulary.words, scorer=OSA.distance, score_cutoff=most_edits, limit=None)
    terms = vocabulary.term_of_word[[number for *_, number in near]]
    ranked = zip(near, terms.tolist(), index.frequencies(terms.clip(0))[0].tolist(), strict=True)
    return min(((edits, -spread, other) for (other, edits, _), term, spread in ranked if term >= 0), default=[None])[-1]
