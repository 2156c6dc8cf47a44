"""Training documents that are kept, and compared with each new one."""

from functools import cached_property
from typing import Any, Self

import numpy as np

from tmcli.arrays import Array, Floats
from tmcli.clustering.matrices import squared_lengths, unit_rows
from tmcli.clustering.neighbours import Neighbours
from tmcli.clustering.products import Products, blocks
from tmcli.frozen import frozen
from tmcli.learners.shapes.links import checked_link, linked
from tmcli.learners.shapes.shape import Shape
from tmcli.sparse import Csr

KERNELS = ("rbf", "polynomial", "linear")
# The weight of the mean answer among the neighbours; it decides for a document that is like none.
_PRIOR_VOTE = 1e-12
# Numbers too small for a normal float would slow down all that is computed from them.
_LEAST_EXPONENT = -50


@frozen
class Nearest(Shape):
    """The mean answer of the nearest points by cosine, each weighed by a power of that cosine."""

    # Of length 1.
    points: Csr
    # A row for each point.
    answers: Csr
    count: int
    power: float
    link: str

    @property
    def width(self) -> int:
        return self.points.width

    @property
    def outputs(self) -> int:
        return self.answers.width

    def scores(self, vectors: Csr) -> Floats:
        return self.verdicts(*self.neighbours(vectors))

    def neighbours(self, vectors: Csr) -> tuple[Array, Floats]:
        """For each vector, the nearest points and their cosines."""
        return self._index.nearest(unit_rows(vectors), self.count)

    def verdicts(self, found: Array, cosines: Floats) -> Floats:
        # Beside the nearest, so that a high power does not round every vote to nothing.
        closeness = cosines.clip(0) / np.maximum(cosines[:, :1], np.float32(1e-20))
        votes = np.where(cosines > 0, closeness ** np.float32(self.power), np.float32(0))
        ballots = Csr.of(np.arange(len(found) + 1) * self.count, found.ravel(), votes.ravel(), len(self.points))
        totals = ballots.dot_sparse(self.answers) + _PRIOR_VOTE * self.answers.column_sums() / len(self.answers)
        return linked(totals / (votes.sum(axis=1, keepdims=True) + _PRIOR_VOTE), self.link)

    @cached_property
    def _index(self) -> Neighbours:
        return Neighbours(self.points)

    def state(self) -> dict[str, Any]:
        settings = {"count": self.count, "power": self.power, "link": self.link}
        return {"points": self.points.state(), "answers": self.answers.state(), **settings}

    @classmethod
    def from_state(cls, state: dict[str, Any]) -> Self:
        points, answers, count = Csr.from_state(state["points"]), Csr.from_state(state["answers"]), int(state["count"])
        if not 1 <= count <= len(points) == len(answers):
            raise ValueError("its neighbours do not fit their answers")
        return cls(points, answers, count, float(state["power"]), checked_link(state["link"]))


@frozen
class Resemblance(Shape):
    """The class that the nearest points vote for scores their mean cosine. A last output is the score to beat."""

    nearest: Nearest
    threshold: float

    @property
    def width(self) -> int:
        return self.nearest.width

    @property
    def outputs(self) -> int:
        return self.nearest.outputs + 1

    def scores(self, vectors: Csr) -> Floats:
        found, cosines = self.nearest.neighbours(vectors)
        votes = self.nearest.verdicts(found, cosines)
        by_class = votes / votes.max(axis=1, keepdims=True) * cosines.clip(0).mean(axis=1, keepdims=True)
        return np.column_stack([by_class, np.full(len(vectors), self.threshold)]).astype(np.float32)

    def state(self) -> dict[str, Any]:
        return {**self.nearest.state(), "threshold": self.threshold}

    @classmethod
    def from_state(cls, state: dict[str, Any]) -> Self:
        return cls(Nearest.from_state(state), float(state["threshold"]))


@frozen
class Kernel:
    """How alike any vector is to each of some points."""

    points: Csr
    name: str
    gamma: float
    degree: int

    def similarities(self, vectors: Csr) -> Floats:
        products, squares = self._prepared
        found, gamma = products.of(vectors), np.float32(self.gamma)
        if self.name != "rbf":
            return (gamma * found + 1) ** self.degree if self.name == "polynomial" else found
        found *= 2 * gamma
        found -= gamma * squares
        found -= gamma * squared_lengths(vectors)[:, None]
        return np.exp(found.clip(_LEAST_EXPONENT, 0, found), found)

    @cached_property
    def _prepared(self) -> tuple[Products, Floats]:
        return Products(self.points), squared_lengths(self.points)


@frozen
class KernelMachine(Shape):
    """A weighted sum of the similarities to its support vectors."""

    kernel: Kernel
    # A row for each point.
    weights: Floats
    biases: Floats

    @property
    def width(self) -> int:
        return self.kernel.points.width

    @property
    def outputs(self) -> int:
        return len(self.biases)

    def scores(self, vectors: Csr) -> Floats:
        scores = np.empty((len(vectors), self.outputs), np.float32)
        for rows, block in blocks(vectors, len(self.weights)):
            scores[rows] = self.kernel.similarities(block) @ self.weights + self.biases
        return scores

    def state(self) -> dict[str, Any]:
        kernel = self.kernel
        settings = {"kernel": kernel.name, "gamma": kernel.gamma, "degree": kernel.degree}
        return {"points": kernel.points.state(), "weights": self.weights, "biases": self.biases, **settings}

    @classmethod
    def from_state(cls, state: dict[str, Any]) -> Self:
        kernel = Kernel(Csr.from_state(state["points"]), state["kernel"], float(state["gamma"]), int(state["degree"]))
        weights, biases = np.asarray(state["weights"], np.float32), np.asarray(state["biases"], np.float32).ravel()
        if kernel.name not in KERNELS or weights.shape != (len(kernel.points), len(biases)):
            raise ValueError("its support vectors do not fit their weights")
        return cls(kernel, weights, biases)
