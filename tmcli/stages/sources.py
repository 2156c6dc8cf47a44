"""Files outside the project that artifacts were made from."""

import os
import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path

from tmcli.embeddings.names import encoder_name
from tmcli.errors import InputError
from tmcli.features.registry import TYPES, parse_type
from tmcli.project.hashing import hash_file, hash_json
from tmcli.project.refs import Ref
from tmcli.project.store import Project
from tmcli.readers.files import STDIN, files_by_location
from tmcli.stages.judging.naming import names_file
from tmcli.stages.options import FeaturizeOptions, PreprocessOptions, SearchOptions, TrainOptions

PathMap = Callable[[str], str]
# Stands for the hash of a pipe.
PIPED = "piped"


def portable(path: str, root: Path) -> str:
    """A relative path as seen from the project, so that the two can move together."""
    if os.path.isabs(path) or path == STDIN:
        return path
    seen = _relative(path, root)
    return seen if os.path.isabs(seen) else f"./{seen}"


def located(recorded: str, root: Path) -> str:
    """Undoes `portable`."""
    if os.path.isabs(recorded) or recorded == STDIN:
        return recorded
    path = os.path.normpath(root / recorded)
    return os.path.relpath(path) if not root.is_absolute() else path


def _relative(path: str, start: str | Path) -> str:
    try:
        return Path(os.path.relpath(path, start)).as_posix()
    except ValueError:  # On Windows, no relative path leads to another drive.
        return Path(os.path.abspath(path)).as_posix()


def short_names(arguments: Sequence[str]) -> PathMap:
    """Names a file below the folder that holds what was asked for, so that a corpus is the same wherever it is made."""
    fixed = (own if os.path.exists(own) else re.split(r"[*?\[]", own)[0] + "x" for own in arguments)
    parents = {os.path.dirname(os.path.abspath(own)) for own in fixed}

    @cache
    def prefix(folder: str) -> str:
        below = [name for parent in parents if (name := _relative(folder or ".", parent)).split("/")[0] != ".."]
        shortest = min((name for name in below if not os.path.isabs(name)), key=len, default=".")
        return "" if shortest == "." else f"{shortest}/"

    def shortened(file: str) -> str:
        folder, name = os.path.split(file)
        return prefix(folder) + name

    return shortened


def hash_source(path: str) -> str | None:
    """The hash of the names and content of a file, folder or glob; None for a pipe, which can be read only once."""
    files, shorten = files_by_location([path]).values(), short_names([path])
    try:
        return hash_json([(shorten(file), hash_file(file)) for file in files]) if files else None
    except OSError as error:
        raise InputError(f"{error.filename}: {error.strerror}") from None


def is_tagger(content: bytes) -> bool:
    return content.startswith(b"\x80") and b"tmcli_tagger" in content[:64]


def with_tagger_files(types: Sequence[str], project: Project) -> tuple[str, ...]:
    """Each `--type` once, with the file of a model's current version in place of its name."""

    def resolved(spec: str) -> str:
        name, argument = parse_type(spec)
        if not argument or not TYPES[name].reads_tagger or names_file(project, argument):
            return spec
        return f"{name}:{project.open(Ref.parse('model', argument)).verified_path('model.pkl')}"

    return tuple(dict.fromkeys(map(resolved, types)))


def text_of(path: str, content: bytes) -> str:
    """The text of a file that an option names."""
    import gzip
    import zlib

    from tmcli.readers.decoding import decode
    from tmcli.readers.records import MalformedError

    if is_tagger(content):  # A character for each byte.
        return content.decode("latin-1")
    try:
        return decode(gzip.decompress(content) if content.startswith(b"\x1f\x8b") else content)
    except (OSError, EOFError, zlib.error) as error:
        raise InputError(f"{path} cannot be unpacked: {error}") from None
    except MalformedError:
        raise InputError(f"{path} is not text in UTF-8, UTF-16 or Windows-1252; save it as UTF-8") from None


def names_stop_file(choice: str) -> bool:
    return not choice.replace("-", "").replace("_", "").isalpha() or (len(choice) > 4 and os.path.isfile(choice))


def map_stop_list(options: PreprocessOptions, change: PathMap) -> PreprocessOptions:
    if options.stop_words is None or not names_stop_file(options.stop_words):
        return options
    return replace(options, stop_words=change(options.stop_words))


def map_run_files(options: SearchOptions, change: PathMap) -> SearchOptions:
    queries, score = (path and change(path) for path in (options.queries, options.score))
    return replace(options, queries=queries, score=score, qrels=change(options.qrels))


def map_rules(options: TrainOptions, change: PathMap) -> TrainOptions:
    return options if options.rules is None else replace(options, rules=change(options.rules))


def map_types(options: FeaturizeOptions, change: PathMap) -> FeaturizeOptions:
    def mapped(spec: str) -> str:
        name, argument = parse_type(spec)
        if name == "embeddings" and argument:
            return f"{name}:{encoder_name(argument)}"
        return f"{name}:{change(argument)}" if argument and TYPES[name].reads_file else spec

    return replace(options, type=tuple(map(mapped, options.type)))
