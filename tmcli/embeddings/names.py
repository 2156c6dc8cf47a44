"""How a user names an encoder. Imports no library."""

import os
import re

from tmcli.errors import InputError

DEFAULT_ENCODER = "Xenova/all-MiniLM-L6-v2"
_HUB_NAME = re.compile(r"\w[\w.-]*/\w[\w.-]*", re.ASCII)


def encoder_name(choice: str | None) -> str:
    """A hub name, or a folder's absolute path. A folder wins over a hub name that is spelled the same."""
    if not choice:
        return DEFAULT_ENCODER
    path = os.path.expanduser(choice)
    if os.path.isdir(path) or os.path.isabs(path):
        return os.path.abspath(path)
    if not _HUB_NAME.fullmatch(choice):
        raise InputError(f"the encoder {choice!r} is neither a folder nor a hub name such as {DEFAULT_ENCODER}")
    return choice
