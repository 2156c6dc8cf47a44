from types import SimpleNamespace

import pytest

from tmcli.readers.batches import concatenate
from tmcli.readers.documents import Documents
from tmcli.readers.options import ReadOptions
from tmcli.readers.reading import Reading


@pytest.fixture
def write(tmp_path):
    """Writes text or bytes to a path below the temporary folder."""

    def write(name, content):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return write


@pytest.fixture
def read():
    """Reads paths whole: the fields of one joined batch, and the reading's account."""

    def read(*paths, like=None, need_text=True, jobs=1, **options):
        reading = Reading([str(p) for p in paths], ReadOptions(**options), like=like, need_text=need_text, jobs=jobs)
        batches = list(reading)
        return SimpleNamespace(
            **vars(concatenate(batches or [Documents([], [], [])])),
            batches=len(batches),
            choices=reading.choices,
            rejected=reading.rejected,
            notes="\n".join(reading.notes),
            progress=(reading.bytes_read, reading.bytes_total),
        )

    return read


@pytest.fixture
def small_blocks(monkeypatch):
    """Makes a small file span many blocks."""
    monkeypatch.setattr("tmcli.readers.limits.BLOCK_BYTES", 300)
