"""Where long work leaves plain data for the run that takes over if this one is interrupted."""

from collections.abc import Callable
from typing import Any, Self, TypeVar

R = TypeVar("R")


class Checkpoints:
    """This one keeps nothing; a draft's does. In plain data, a tuple may come back as a list."""

    def named(self, *parts: object) -> Self:
        """The checkpoint of a part of the work, which `parts` (arrays, or values with a full repr) tell from others."""
        return self

    def load(self) -> Any:
        """What was saved last, or None."""
        return None

    def save(self, value: Any) -> None:
        pass

    @property
    def is_worthwhile(self) -> bool:
        """Whether the whole work has taken so long that saving pays."""
        return False

    def once(self, work: Callable[[], R]) -> R:
        result: R | None = self.load()
        if result is None:
            result = work()
            if self.is_worthwhile:
                self.save(result)
        return result


NO_CHECKPOINTS = Checkpoints()
