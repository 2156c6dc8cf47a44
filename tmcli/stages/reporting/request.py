"""What can be asked of a report. Imports no array library."""

from tmcli.frozen import frozen

# By the name of the module whose `fill(subject, section)` gathers it, in the order of the page.
SECTIONS = {
    "corpus": "Corpus",
    "models": "Models",
    "explanations": "Explanations",
    "audit": "Audit",
    "clusters": "Clusters",
    "topics": "Topics",
    "search": "Search",
    "mining": "Mining",
    "lineage": "Lineage",
}
TOP = 10


@frozen
class Request:
    sections: tuple[str, ...] = tuple(SECTIONS)
    title: str | None = None
    corpus: str | None = None
    model: str | None = None
    # The length of each list.
    top: int = TOP
    # Whether to check every label, mine every document, and to map every clustering, however long it takes.
    full: bool = False
    # For concordances, and seed pairs for relations.
    words: tuple[str, ...] = ()
    pairs: tuple[str, ...] = ()
    # Whether a bug in a section is raised, and not written on the page.
    debug: bool = False
