import random
import shutil

import pytest

from tmcli.cli.main import execute


@pytest.fixture(scope="session")
def _trained_once(tmp_path_factory, sample):
    folder = tmp_path_factory.mktemp("trained")
    shutil.copy(sample, folder / "data.csv")
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(folder)
        assert execute(["run", "data.csv", "--learner", "nb", "--project", "tmproject", "--quiet"]) == 0
    return folder


@pytest.fixture
def trained(_trained_once, tmp_path):
    """The working folder, with a copy of the sample as data.csv and a project that has been run on it."""
    shutil.copytree(_trained_once, tmp_path, dirs_exist_ok=True)
    return tmp_path


@pytest.fixture
def texts():
    """Makes distinct texts, the same ones in every test."""
    generator = random.Random(0)
    return lambda: " ".join("".join(generator.choices("abcdefgh", k=4)) for _ in range(5))


@pytest.fixture
def exported(tmcli):
    """The rows of `tmcli export`, by id."""
    return lambda *words: {row["id"]: row for row in tmcli("export", *words, "--json").rows}


@pytest.fixture
def flip_a_byte():
    def flip(path):
        data = bytearray(path.read_bytes())
        data[len(data) // 2] ^= 1
        path.write_bytes(data)

    return flip
