"""Failures that a user can act on. Each message says what failed, where, and what mends it."""

from collections.abc import Iterable

_MOST_CHOICES = 100


class TmcliError(Exception):
    """A failure that is shown without a traceback."""

    exit_status: int


class GateMissedError(TmcliError):
    """A score fell outside a bound that the user set."""

    exit_status = 1


class InputError(TmcliError):
    """Bad usage or bad input."""

    exit_status = 2


class DamagedError(TmcliError):
    """A stored artifact is not what was committed."""

    exit_status = 3


class ClusterError(TmcliError):
    """A Dask cluster failed. Finished shards are kept."""

    exit_status = 3


def missing_extra(what: str, extra: str) -> InputError:
    return InputError(f"{what} needs the extra tmcli[{extra}]; in tmcli's folder, run: pip install '.[{extra}]'")


def unknown(what: str, name: str, choices: Iterable[str]) -> InputError:
    """The error for a name that is not among the valid ones, which it lists; of very many, the most alike."""
    names = list(choices)
    if len(names) > _MOST_CHOICES:
        from difflib import get_close_matches

        names = [*get_close_matches(name, names, 10, 0), f"and {len(names) - 10:,} more"]
    return InputError(f"there is no {what} {name!r}; choose from: {', '.join(names)}")
