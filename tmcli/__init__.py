"""A command-line text mining workbench."""

import os
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from tmcli.model import Model
    from tmcli.tagging.tagger import Tagger

__version__ = "0.1.0"


def load_model(path: "str | os.PathLike[str]") -> "Model | Tagger":
    """The model in a file that `tmcli export model` wrote. Loading it runs no code from the file."""
    from pathlib import Path

    from tmcli.stages.stored.model import read_any_model_file

    return read_any_model_file(Path(path))
