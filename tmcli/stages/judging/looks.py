"""Counts the models that a test part has scored. Each one that is judged by it makes the best score less honest.

The record is an empty file for each pair, beside the artifacts: it needs no lock, and outlasts `clean`.
"""

from collections.abc import Collection
from contextlib import suppress

from tmcli import feedback
from tmcli.project.store import Project

_FOLDER = ".scored"
_MANY = 5


def record_looks(project: Project, test_part: str, models: Collection[str]) -> int:
    """Both are named by a hash of their content. Returns the count, these models included."""
    folder = project.root / _FOLDER / test_part
    known = {path.name for path in folder.glob("*")}
    with suppress(OSError):  # A read-only project can still be compared.
        for model in set(models) - known:
            folder.mkdir(parents=True, exist_ok=True)
            (folder / model).touch()
    if (count := len(known.union(models))) >= _MANY:
        feedback.note(
            f"this test part has now scored {count} models, and the best of many looks better than it is; choose among"
            " them with --on validation or `tmcli evaluate --cv`, and keep test for the last"
        )
    return count
