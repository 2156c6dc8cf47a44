"""Topics: each document's mixture, and each topic's weight for each term."""

from tmcli.project.array_files import read_arrays
from tmcli.project.artifact import Artifact

ARRAYS, WORDS = "topics.npz", "words.json"


class StoredTopics:
    def __init__(self, artifact: Artifact) -> None:
        arrays = read_arrays(artifact, ARRAYS)
        # The documents that `--where` selected, and a row for each, of NaN where it has no topic.
        self.documents, self.mixtures = arrays["documents"], arrays["mixtures"]
        # A row for each entry of words.json.
        self.terms = arrays["terms"]
        self.names: list[str] = [topic["name"] for topic in artifact.summary["details"]]
