"""Where a public corpus keeps its parts."""

from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Corpus:
    folder: Path

    @property
    def name(self) -> str:
        return self.folder.name

    @property
    def train(self) -> Path:
        return self.folder / "train.jsonl.gz"

    @property
    def test(self) -> Path:
        return self.folder / "test.jsonl.gz"

    @property
    def sources(self) -> list[str | Path]:
        """The arguments that hand every part to `tmcli ingest` or `tmcli run`."""
        dev = self.folder / "dev.jsonl.gz"
        return [self.train, "--test", self.test, *(["--validation", dev] if dev.exists() else [])]
