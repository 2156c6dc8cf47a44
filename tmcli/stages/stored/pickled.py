"""Objects stored as pickles of plain data."""

from collections.abc import Callable
from typing import Any, TypeVar

from tmcli.errors import InputError
from tmcli.project import safe_pickle
from tmcli.project.artifact import Artifact, DamagedArtifactError
from tmcli.project.draft import Draft

T = TypeVar("T")


def write_pickled(out: Draft, name: str, state: Any) -> None:
    with out.create(name) as file:
        safe_pickle.dump(state, file)


def restore(data: Any, from_state: Callable[[Any], T]) -> T:
    """Raises ValueError where the data does not make a whole object."""
    try:
        return from_state(safe_pickle.loads(data))
    except (LookupError, TypeError, AttributeError, OverflowError, InputError) as error:
        raise ValueError(f"a part is missing or of the wrong kind ({error})") from None


def read_pickled(artifact: Artifact, name: str, from_state: Callable[[Any], T]) -> T:
    try:
        return restore(artifact.read(name), from_state)
    except ValueError as error:
        raise DamagedArtifactError(artifact.ref, f"{artifact.folder / name} is refused: {error}") from None
