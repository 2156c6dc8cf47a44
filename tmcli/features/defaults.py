"""The feature types and the lowest document frequency that suit some training documents."""

from tmcli.features.registry import AUTO
from tmcli.frozen import frozen
from tmcli.truth import Task

# In tokens. Character n-grams take ten times the room of words, and add little where texts are long and many.
_SHORT_TEXT = 100
_SMALL_CORPUS, _MODEST_CORPUS = 200_000, 2_000_000
_TOKENS_FOR_EACH_MIN_DF = 10_000_000


@frozen
class Profile:
    """Of the train part."""

    documents: int
    tokens: int
    task: Task

    @property
    def is_short(self) -> bool:
        return self.tokens <= _SHORT_TEXT * self.documents

    @property
    def is_scarce(self) -> bool:
        """Whether there is so little text that every scrap of evidence counts."""
        return self.tokens <= (_MODEST_CORPUS if self.is_short else _SMALL_CORPUS)

    def types(self, asked: tuple[str, ...]) -> list[str]:
        """The types asked for, with `auto`, or nothing at all, standing for those that suit."""
        suited = ["words:1-2", *(["chars:1-5"] if self.is_scarce else [])]
        if not self.is_short:
            # A long text opens with its subject, and closes with its verdict.
            suited.append("lead:20" if self.task in (Task.MULTI_CLASS, Task.MULTI_LABEL) else "tail:15")
        return list(dict.fromkeys(spec for given in asked or [AUTO] for spec in (suited if given == AUTO else [given])))

    @property
    def min_df(self) -> int:
        """It rises with a large corpus, whose vocabulary would otherwise outgrow the memory."""
        return 1 if self.is_scarce else max(2, self.tokens // _TOKENS_FOR_EACH_MIN_DF)
