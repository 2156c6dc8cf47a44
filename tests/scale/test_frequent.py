import numpy as np
import pytest

from tmcli.features import frequent


@pytest.mark.parametrize("seed", range(20))
def test_spilled_counts_are_exact(seed, monkeypatch, tmp_path):
    generator = np.random.default_rng(seed)
    monkeypatch.setattr(frequent, "KEYS_IN_MEMORY", int(generator.integers(1, 900)))
    monkeypatch.setattr(frequent, "_STRIDE", int(generator.integers(1, 40)))
    least = int(generator.integers(1, 6))
    batches = [
        generator.zipf(1.5, size) % 70 << 32 | generator.zipf(1.3, size) % 500
        for size in generator.integers(0, 400, 12)
    ]
    keys, counts = np.unique(np.concatenate(batches), return_counts=True)
    found = frequent.frequent(batches, least, lambda: tmp_path)
    assert np.array_equal(found, keys[counts >= least])
    assert not any(tmp_path.iterdir())
