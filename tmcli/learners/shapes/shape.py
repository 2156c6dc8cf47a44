"""What every form of trained model provides."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Any, Self

from tmcli import lazy
from tmcli.arrays import Floats
from tmcli.sparse import Csr

# By the name that is stored, which never changes. Below tmcli.learners.shapes, as `module:Class`.
SHAPES = {
    "linear": "linear:Linear",
    "presence": "presence:Presence",
    "trees": "trees:Trees",
    "network": "network:Network",
    "nearest": "exemplars:Nearest",
    "resemblance": "exemplars:Resemblance",
    "kernel": "exemplars:KernelMachine",
    "rules": "rules:Rules",
    "ensemble": "ensemble:Ensemble",
}
# The log-odds of a label that every training document has.
CERTAIN = 10.0


class Shape(ABC):
    """From weighted vectors to a score for each class, or to a number.

    Scores are log-odds or log-probabilities up to a factor, which calibration finds. For two exclusive classes there
    may be one score, in favour of the second.
    """

    # The training loss after each epoch, where the learner has epochs. It is not stored.
    losses: tuple[float, ...] = ()

    @property
    @abstractmethod
    def width(self) -> int: ...

    @property
    @abstractmethod
    def outputs(self) -> int: ...

    @abstractmethod
    def scores(self, vectors: Csr) -> Floats:
        """A row for each vector. Thread-safe; entries may be zero, and come in any order."""

    def describe(self, names: Sequence[str], classes: Sequence[str]) -> list[str] | None:
        """The model as lines of text, given each feature's name; None for a form that cannot be read so."""
        return None

    @abstractmethod
    def state(self) -> dict[str, Any]:
        """Built-in types and arrays only."""

    @classmethod
    @abstractmethod
    def from_state(cls, state: dict[str, Any]) -> Self:
        """Raises ValueError where the parts do not fit together, since kernels trust every index."""


def shape_state(shape: Shape) -> dict[str, Any]:
    names = {location.partition(":")[2]: name for name, location in SHAPES.items()}
    name = next(names[kind.__name__] for kind in type(shape).__mro__ if kind.__name__ in names)
    return {"shape": name, **shape.state()}


def restore_shape(state: dict[str, Any]) -> Shape:
    shape: Shape = lazy.load(f"tmcli.learners.shapes.{SHAPES[state['shape']]}").from_state(state)
    return shape
