"""Names for artifacts: `NAME` is the current version, and `NAME@3` a fixed one."""

import re
import sys

from tmcli.errors import InputError
from tmcli.frozen import frozen

DEFAULT = "default"
_NAME = re.compile(r"\w([\w.+-]{0,98}[\w+-])?")
_DEVICE = re.compile(r"(CON|PRN|AUX|NUL|(COM|LPT)[0-9¹²³])(\..*)?", re.IGNORECASE)


def is_name(name: str) -> bool:
    return bool(_NAME.fullmatch(name)) and len(name.encode()) <= 200


def checked_name(name: str) -> str:
    """A name that is safe as one folder's name on this system."""
    if not is_name(name):
        raise InputError(f"{name!r} cannot name an artifact: use up to 100 letters, digits and . _ + - between them")
    if sys.platform == "win32":
        refuse_device_name(name)
    return name


def refuse_device_name(name: str) -> None:
    if _DEVICE.fullmatch(name):
        raise InputError(f"{name!r} cannot name an artifact: on Windows it names a device, and no folder can have it")


@frozen
class Ref:
    kind: str
    name: str = DEFAULT
    version: int | None = None

    def __post_init__(self) -> None:
        checked_name(self.kind)
        checked_name(self.name)

    @classmethod
    def parse(cls, kind: str, text: str) -> "Ref":
        name, at, version = text.partition("@")
        if at and not (version.isdecimal() and len(version) < 19):
            raise InputError(f"{text!r} names no {kind}: write NAME, or NAME@3 for a version")
        return cls(kind, name, int(version) if at else None)

    @property
    def short(self) -> str:
        return self.name if self.version is None else f"{self.name}@{self.version}"

    def __str__(self) -> str:
        return f"{self.kind} {self.short}"
