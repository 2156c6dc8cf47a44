"""Which words are worth showing as a summary of many documents."""

import re
import unicodedata

import numpy as np

from tmcli.arrays import Bools

# It begins with a letter, and is neither a lone letter of an alphabet or kana, nor an address, a path or a code.
_WORD = re.compile(r"(?![A-Za-z\u00aa-\u052f\u3040-\u30ff]$)[^\W\d_][^\d@/\\_]{0,27}\d{0,2}")
# Stop lists spare these, since a classifier or a query can need them. They say nothing of a subject,
# and nor do the last line's scraps of markup and of contractions.
_ENGLISH_FILLER = frozenset(
    """
    able actually ago almost already also although always among another anybody anyone anything anyway around ask away
    became become came can cannot come comes could done either else enough especially etc even ever every everyone
    everything get gets getting give given go goes going gone got hello hi however just know knew let like likely lot
    made make makes making many may maybe might mr mrs ms much must need neither never no nobody none nor not nothing
    now often ok okay one per perhaps please probably put quite rather re really said saw say says see seem seems seen
    several shall since somebody someone something sometimes still sure take takes tell thank thanks thing things think
    though three thus told took two upon use used uses using via want wanted way well went whether will within without
    would yes yet
    br cant didnt doesnt dont gt im isnt ive ll lt nbsp thats ve
    """.split()  # noqa: SIM905
)


def readable(words: list[str], *, english: bool) -> Bools:
    found = np.fromiter(map(bool, map(_WORD.fullmatch, words)), bool, len(words))
    if english:
        lowered = map(str.lower, words)
        found &= np.array([w not in _ENGLISH_FILLER and not w.endswith(("n't", "n’t")) for w in lowered], bool)
    return found


def joined(first: str, second: str) -> str:
    """As a phrase: scripts that are written without spaces get none."""
    is_unspaced = all(
        unicodedata.name(character, "").startswith(("CJK", "HIRAGANA", "KATAKANA", "THAI", "LAO", "KHMER", "MYANMAR"))
        for character in (first[-1], second[0])
    )
    return first + second if is_unspaced else f"{first} {second}"
