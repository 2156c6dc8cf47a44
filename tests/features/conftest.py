import csv
import json
from pathlib import Path

import numpy as np
import pytest
from scipy import sparse

from tmcli.embeddings.names import DEFAULT_ENCODER


@pytest.fixture(scope="session")
def encoder():
    """The default encoder, downloaded by name."""
    for library in ("onnxruntime", "tokenizers", "huggingface_hub"):
        pytest.importorskip(library, reason="needs the extra tmcli[embeddings]")
    from tmcli.embeddings.encoder import Encoder

    return Encoder(DEFAULT_ENCODER)


@pytest.fixture(scope="session")
def messages():
    """Texts and labels from a seeded generator: three classes, each with its own mix of the same 60 words."""
    generator = np.random.default_rng(7)
    words = [consonant + vowel + ending for consonant in "bdklm" for vowel in "aeio" for ending in ("", "n", "rt")]
    mixes = generator.dirichlet(np.full(len(words), 0.3), 3)
    classes = generator.choice(3, 90, p=[0.5, 0.3, 0.2])
    return [(" ".join(generator.choice(words, generator.integers(2, 25), p=mixes[c])), "xyz"[c]) for c in classes]


@pytest.fixture
def ingest(tmcli, table):
    """Makes a corpus of these training rows and then these test rows."""

    def run(train, test, header=("text", "label"), flags=()):
        files = table(train, header, "train.csv"), table(test, header, "test.csv")
        tmcli("ingest", files[0], "--test", files[1], "--text", "text", "--label", "label", *flags)

    return run


@pytest.fixture
def featurize(tmcli):
    """Returns the features' names and raw values, read without tmcli."""

    def run(*flags):
        folder = Path("tmproject/features", tmcli("featurize", *flags, "--json").json["artifact"].replace("@", "/"))
        blocks = json.loads((folder / "vocabulary.json").read_bytes()).values()
        by_block = [sorted(folder.glob(f"shards/*-{block}.npz")) for block in range(len(blocks))]
        matrix = sparse.hstack([sparse.vstack([*map(sparse.load_npz, files)]) for files in by_block])
        return [name for names in blocks for name in names], matrix.toarray().astype(np.float64)

    return run


@pytest.fixture
def weighted(tmcli, featurize):
    """Returns the features' names, their raw values and their weighted ones."""

    def run(*flags):
        names, counts = featurize(*flags)
        tmcli("export", "features", "-o", "weighted.npz")
        return names, counts, sparse.load_npz("weighted.npz").toarray()

    return run


@pytest.fixture(scope="session")
def support(sample):
    """Some rows of the sample corpus."""
    with sample.open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))
