"""One-class learning by nearest neighbours: a document is ordinary if some training documents are much like it."""

from tmcli.clustering.matrices import unit_sparse_rows
from tmcli.learners.examples import Examples
from tmcli.learners.shapes.exemplars import Nearest, Resemblance
from tmcli.learners.tables import Table, memberships
from tmcli.parameters import Settings


def one_class(examples: Examples, settings: Settings) -> Resemblance:
    """With no threshold yet, since that takes documents that it has not seen."""
    points = unit_sparse_rows(Table.of(examples).vectors)
    return Resemblance(Nearest(points, memberships(examples), min(settings["k"], len(points)), 2.0, "none"), 0.0)
