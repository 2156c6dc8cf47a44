"""What the words on the command line of `evaluate` and `compare` stand for. Imports no array library."""

import os
import re
from collections.abc import Sequence

from tmcli.errors import InputError
from tmcli.project.hashing import hash_json
from tmcli.project.store import Project
from tmcli.readers.options import ReadOptions
from tmcli.stages.options import EvaluateOptions

_PARTS = ("test", "validation")
_LONGEST_NAME = 60


def names_file(project: Project, choice: str) -> bool:
    """Whether `--model` means an exported file. A model of the project wins over a file of the same name."""
    if choice.partition("@")[0] in project.names("model"):
        return False
    return os.path.isfile(choice) or os.path.basename(choice) != choice or choice.endswith(".pkl")


def part_or_files(words: Sequence[str], reading: ReadOptions, are_paths: bool = False) -> tuple[str, list[str]]:
    """The part to score on, and the labelled files that take its place, if any."""
    if not words or (len(words) == 1 and words[0] in _PARTS and not are_paths):
        if reading != ReadOptions():
            raise InputError("flags such as --text and --label say how to read a labelled file, and none is given")
        return words[0] if words else _PARTS[0], []
    for word in words:
        if word.isalpha() and not os.path.exists(word):
            raise InputError(f"there is no file {word!r}; the parts to score on are --on test and --on validation")
    return _PARTS[0], list(words)


def evaluation_name(model: str, options: EvaluateOptions) -> str:
    """Only the current model's score on test has the model's own name: nothing else may settle that Make target."""
    words = [model.replace("@", ".")]
    if options.files:
        stem = os.path.basename(options.files["paths"][0].rstrip("/")).partition(".")[0]
        words.append("-".join(["on", *(re.findall(r"\w+", stem) or ["input"])]))
    elif options.cv or options.on != _PARTS[0]:
        words.append("cv" if options.cv else options.on)
    name = ".".join(words)
    if name == model or len(name.encode()) <= _LONGEST_NAME + 40:
        return name
    return f"{name.encode()[:_LONGEST_NAME].decode(errors='ignore')}.{hash_json(name)[:8]}"
