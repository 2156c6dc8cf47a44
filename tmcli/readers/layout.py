"""What a file's path says about it: its id, its class, and the part of a split that it belongs to."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from tmcli.readers.names import PARTS

_MAILDIR = frozenset({"cur", "new", "tmp"})
# Maildir names begin with the time of delivery; this tells its `new` from a class of that name.
MAILDIR_FILE = re.compile(r"\d{9,}\.")
_NO_CLASS = frozenset({"unsup", "unlabeled", "unlabelled"})
_REUTERS_FILE = re.compile(r"reut2-\d+\.sgm(\.gz)?")
_PAGES = (".html", ".htm")
_SHARD = re.compile(r"-\d+-of-\d+.*")
_ABOUT = re.compile(r"(?i)(readme|license|licence|copying)(\.\w+)?")
# What Hugging Face and Kaggle put beside the data.
_BESIDE_DATA = re.compile(r"dataset_(infos?|dict)\.json|dataset-metadata\.json|sample_?[sS]ubmission\.csv")


class Place(NamedTuple):
    id: str | None = None
    label: str | None = None
    part: str | None = None
    # The only file there is, rather than one of a collection.
    alone: bool = False


def describing_files(paths: Sequence[tuple[str, ...]]) -> set[tuple[str, ...]]:
    """The files that are about a collection and not in it: a read-me, a licence, the styles of a saved page."""
    top = min(map(len, paths), default=0)
    if any(_REUTERS_FILE.fullmatch(path[-1]) for path in paths if len(path) == top):  # It ships with lists of topics.
        return {path for path in paths if len(path) == top and not _REUTERS_FILE.fullmatch(path[-1])}
    about = {path for path in paths if len(path) == top and _ABOUT.fullmatch(path[-1])}
    # In a flat folder of Markdown files, README.md is one of them.
    kinds = {_suffix(path) for path in paths if len(path) == top and path not in about}
    nested = any(len(path) > top for path in paths)
    about = {path for path in about if nested or (kinds and _suffix(path) not in kinds)}
    assets = {(*path[:-1], path[-1].rpartition(".")[0] + "_files") for path in paths if path[-1].endswith(_PAGES)}
    beside = {path for path in paths if path[:-1] in assets or _BESIDE_DATA.fullmatch(path[-1])}
    return about | beside if len(beside) < len(paths) else about


def places(paths: Sequence[tuple[str, ...]], *, keep_sole_class: bool = False) -> list[Place]:
    """The place of each file of a collection, given the components of its path.

    Folders that all files share are no class, unless `keep_sole_class` asks for the last of them.
    """
    folders = _class_folders(paths)
    shared = _shared_depth(folders)
    if keep_sole_class and shared and len(set(folders)) == 1 and not _part(folders[0][-1]):
        shared -= 1
    folders = [folder[shared:] for folder in folders]
    part_folders = _parts_among({name for folder in set(folders) for name in folder})
    stems = [_SHARD.sub("", path[-1].partition(".")[0]) for path in paths]
    # Among other documents, `training.txt` is one about training.
    part_stems = _parts_among(set(stems)) if all(map(_part, stems)) else {}
    meanings = {folder: _label_and_part(folder, part_folders) for folder in set(folders)}
    return [
        Place("/".join(path[shared:]), label, part or part_stems.get(stem))
        for path, (label, part), stem in zip(paths, map(meanings.__getitem__, folders), stems, strict=True)
    ]


def _label_and_part(folder: tuple[str, ...], part_folders: dict[str, str]) -> tuple[str | None, str | None]:
    at = next((depth for depth, name in enumerate(folder) if name in part_folders), None)
    label = "/".join(name for depth, name in enumerate(folder) if depth != at).strip()
    return None if label in _NO_CLASS else label or None, None if at is None else part_folders[folder[at]]


def _suffix(path: tuple[str, ...]) -> str:
    return path[-1].partition(".")[2].lower()


def _class_folders(paths: Sequence[tuple[str, ...]]) -> list[tuple[str, ...]]:
    maildirs = {
        path[:-2]
        for path in paths
        if len(path) > 1 and path[-2] in _MAILDIR and (path[-2] == "cur" or MAILDIR_FILE.match(path[-1]))
    }
    return [
        path[:-2] if path[:-2] in maildirs and path[-2:-1] and path[-2] in _MAILDIR else path[:-1] for path in paths
    ]


def _shared_depth(folders: Sequence[tuple[str, ...]]) -> int:
    depth = 0
    for names in zip(*set(folders), strict=False):
        if len(set(names)) > 1:
            break
        depth += 1
    return depth


def _part(name: str) -> tuple[str, str] | None:
    """The stem and the part of a name such as `train` or `20news-bydate-train`."""
    match = re.fullmatch(r"(.*[-_ ])?([a-z]+)", name.lower())
    return (match[1] or "", PARTS[match[2]]) if match and match[2] in PARTS else None


def _parts_among(names: set[str]) -> dict[str, str]:
    # A lone `dev` or `training` is a class. It takes a train and a held-out part, named alike, to make a split.
    found = {name: part for name in names if (part := _part(name))}
    trained = {stem for stem, part in found.values() if part == "train"}
    held_out = {stem for stem, part in found.values() if part != "train"}
    return {name: part for name, (stem, part) in found.items() if stem in trained & held_out}
