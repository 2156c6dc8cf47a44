import os
from pathlib import Path

import pytest


@pytest.fixture(scope="session")
def corpora():
    """The folder of public corpora; tests that need it are skipped without it."""
    folder = os.environ.get("TMCLI_CORPORA")
    if not folder:
        pytest.skip("TMCLI_CORPORA does not name the folder of public corpora")
    return Path(folder).resolve()
