import numpy as np
import pytest

from tmcli.stages.intake import shards


@pytest.fixture
def sharded(tmcli, table, monkeypatch):
    """A file that is ingested as eight shards, in the projects that the returned function is given."""
    monkeypatch.setattr(shards, "SHARD_DOCUMENTS", 100)
    generator = np.random.default_rng(0)
    labels = generator.integers(0, 20, 800)
    words = np.hstack(
        [generator.zipf(1.3, (800, 20)) % 900, 1000 + 5 * labels[:, None] + generator.integers(0, 9, (800, 3))]
    )
    path = table(
        [(" ".join(f"w{word}" for word in row), f"c{label}") for row, label in zip(words, labels, strict=True)]
    )

    def ingest(*projects):
        for project in projects:
            tmcli("ingest", path, "--project", project)

    return ingest


@pytest.fixture
def files_of(tmp_path):
    """Reads every file of an artifact's first version but its manifest."""

    def read(project, kind):
        folder = tmp_path / project / kind / "default" / "1"
        found = {p.relative_to(folder): p.read_bytes() for p in folder.rglob("*.*") if p.name != "manifest.json"}
        assert found
        return found

    return read
