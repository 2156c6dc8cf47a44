"""Checkpoints as files in a draft. One that is cut short or altered counts as missing."""

import time
from contextlib import suppress
from dataclasses import field, replace
from pathlib import Path
from typing import Any, Self

from tmcli.checkpoints import Checkpoints
from tmcli.frozen import frozen
from tmcli.project.hashing import Hasher, hash_bytes

# Work that is over sooner than this is cheaper to repeat than to save.
WORTHWHILE_SECONDS = 2.0


@frozen
class CheckpointFiles(Checkpoints):
    folder: Path
    name: str = ""
    # By the clock, since it is compared on other machines.
    began: float = field(default_factory=time.time)

    def named(self, *parts: object) -> Self:
        hasher = Hasher(self.name.encode())
        for part in parts:
            hasher.update(hash_bytes(part.tobytes() if hasattr(part, "tobytes") else repr(part).encode()).encode())
        return replace(self, name=hasher.hexdigest())

    def load(self) -> Any:
        with suppress(OSError, ValueError):
            content = (self.folder / self.name).read_bytes()
            from tmcli.project import safe_pickle

            return safe_pickle.loads(content)
        return None

    def save(self, value: Any) -> None:
        from tmcli.project import safe_pickle

        self.folder.mkdir(parents=True, exist_ok=True)
        # Swapped in, so that an interruption does not cost the one before too.
        with (unfinished := self.folder / f"{self.name}.part").open("wb") as file:
            safe_pickle.dump(value, file)
        unfinished.replace(self.folder / self.name)

    @property
    def is_worthwhile(self) -> bool:
        return time.time() - self.began >= WORTHWHILE_SECONDS
