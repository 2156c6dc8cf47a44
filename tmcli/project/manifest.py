"""What is recorded about one version of an artifact."""

import json
from dataclasses import asdict, field
from pathlib import Path, PureWindowsPath
from typing import Any

from tmcli.errors import DamagedError
from tmcli.frozen import frozen
from tmcli.project.hashing import hash_json
from tmcli.project.refs import Ref, is_name

FORMAT = 1
MANIFEST = "manifest.json"

Json = dict[str, Any]


@frozen
class Input:
    """A version that an artifact rests on. A pinned one is never replaced by a newer version."""

    name: str
    version: int
    hash: str
    pinned: bool = False

    def exact(self, kind: str) -> Ref:
        return Ref(kind, self.name, self.version)

    def followed(self, kind: str) -> Ref:
        return Ref(kind, self.name, self.version if self.pinned else None)


@frozen
class Origin:
    """All that decides an artifact's content."""

    revision: int
    options: Json
    inputs: dict[str, Input] = field(default_factory=dict)
    # Path to content hash, for files outside the project.
    sources: dict[str, str] = field(default_factory=dict)
    promoted_from: str | None = None

    @property
    def key(self) -> str:
        inputs = {kind: (given.name, given.hash, given.pinned) for kind, given in self.inputs.items()}
        return hash_json([self.revision, self.options, inputs, list(self.sources.values()), self.promoted_from])


@frozen
class Manifest:
    origin: Origin
    # File name to its size and hash.
    files: dict[str, tuple[int, str]]
    summary: Json
    created: str
    libraries: dict[str, str]

    @property
    def hash(self) -> str:
        return hash_json(self.files)

    def encode(self) -> bytes:
        record = {"format": FORMAT, **asdict(self)}
        return json.dumps({**record, "checksum": hash_json(record)}, indent=1, allow_nan=False).encode()

    @classmethod
    def decode(cls, data: bytes, path: Path) -> "Manifest":
        """Raises ValueError, KeyError, TypeError or AttributeError where the data is not a whole manifest."""
        record = json.loads(data)
        if record["format"] > FORMAT:
            raise DamagedError(
                f"{path} has format {record['format']}, and this tmcli reads up to format {FORMAT}; upgrade tmcli"
            )
        if record.pop("checksum") != hash_json(record):
            raise ValueError("its checksum does not match")
        for name in record["files"]:
            if (listed := PureWindowsPath(name)).anchor or ".." in listed.parts or not listed.parts or "\0" in name:
                raise ValueError(f"it lists a file outside its folder: {name}")
        inputs = {kind: Input(**given) for kind, given in record["origin"]["inputs"].items()}
        for kind, given in inputs.items():
            if not (is_name(kind) and is_name(given.name) and type(given.version) is int):
                raise ValueError(f"it names an input outside the project: {kind} {given.name}@{given.version}")
        files = {name: (size, digest) for name, (size, digest) in record["files"].items()}
        origin = Origin(**{**record["origin"], "inputs": inputs})
        return cls(origin, files, record["summary"], record["created"], record["libraries"])
