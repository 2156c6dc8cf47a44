"""Which files on disk some paths stand for. Light on imports: an up-to-date stage needs nothing else from here."""

import glob
import os
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from tmcli.errors import InputError

STDIN = "-"
_PROJECT_MARK = "tmproject.json"
_JUNK = frozenset(
    {"thumbs.db", "desktop.ini", "__macosx", "__pycache__", "maildirfolder", "maildirsize", "dovecot-uidlist",
     "dovecot-uidvalidity", "dovecot-keywords", "courierimapuiddb"}
)  # fmt: skip
_BEIR_CORPUS = frozenset({"corpus.jsonl", "corpus.jsonl.gz"})
_BEIR_QUERIES = frozenset({"queries.jsonl", "queries.jsonl.gz"})


def files_by_location(paths: Sequence[str]) -> dict[str, str]:
    """Each file's name by its absolute path, as strings: a `Path` costs more to make than a small file to read."""
    found: dict[str, str] = {}
    for path in paths:
        if os.path.isdir(path):
            root = os.path.join(Path(path), "")
            location, prefix = os.path.join(os.path.abspath(root), ""), "" if Path(path) == Path() else root
            below = (file[len(root) :] for file in _expand(root))
            found |= {location + name: prefix + name for name in below}
        elif not is_pipe(path):
            found |= {os.path.abspath(file): str(Path(file)) for file in _expand(path)}
    return found


def is_pipe(path: str) -> bool:
    """Whether a path can be read only once, as standard input and the shell's `<(command)` can."""
    return path == STDIN or (os.path.exists(path) and not os.path.isfile(path) and not os.path.isdir(path))


def _expand(path: str) -> list[str]:
    """The files that one file name, folder or glob stands for."""
    if os.path.isdir(path):
        files = list(_walk(path))
    elif os.path.isfile(path):
        return [path]
    elif any(character in path for character in "*?["):
        matches = sorted(glob.glob(os.path.expanduser(path), recursive=True), key=_components)
        found = (
            file
            for match in matches
            if not _in_project(match)
            for file in (_walk(match) if os.path.isdir(match) else [match])
        )
        files = list(dict.fromkeys(file for file in found if os.path.isfile(file) and not is_junk(Path(file).name)))
    else:
        raise InputError(f"{path}: there is no such file or folder")
    if not files:
        raise InputError(f"{path}: there are no files to read")
    return files


def is_junk(name: str) -> bool:
    """Whether a file or folder is hidden, or left behind by a file manager, an editor or a mail server."""
    return name.startswith((".", "~$")) or name.endswith("~") or name.lower() in _JUNK


def beir_corpus(names: Iterable[str]) -> str | None:
    """The corpus file, if these are the entries of a BEIR folder, whose queries and judgments are no documents."""
    present = set(names)
    return min(present & _BEIR_CORPUS, default=None) if present & _BEIR_QUERIES else None


def _components(path: str) -> tuple[str, ...]:
    return Path(path).parts


def _in_project(path: str) -> bool:
    return any((folder / _PROJECT_MARK).exists() for folder in Path(path).parents if folder.name)


def _walk(folder: str, above: tuple[str, ...] = ()) -> Iterator[str]:
    real = os.path.realpath(folder)
    if real in above:  # A link back to a parent.
        return
    try:
        entries = {entry.name: entry for entry in os.scandir(folder)}
    except OSError as error:
        raise InputError(f"{folder}: {error.strerror}") from None
    if _PROJECT_MARK in entries:
        return
    corpus = beir_corpus(entries)
    for name in [corpus] if corpus else sorted(entries):
        entry = entries[name]
        if is_junk(name):
            continue
        if entry.is_dir():
            yield from _walk(entry.path, (*above, real))
        elif entry.is_file():
            yield entry.path
