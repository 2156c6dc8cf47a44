import zipfile
from pathlib import Path

import pytest

from tmcli.project.manifest import FORMAT

KEPT = Path(__file__).parent / "formats" / f"{FORMAT}.zip"


@pytest.fixture
def kept(tmcli, tmp_path, monkeypatch):
    """A project with every kind of artifact and a model of every learner, which commands then use."""
    with zipfile.ZipFile(KEPT) as archive:
        archive.extractall(tmp_path)
    monkeypatch.setenv("TMCLI_PROJECT", "project")
    return tmp_path / "project"
