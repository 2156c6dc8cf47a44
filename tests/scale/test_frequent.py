import numpy as np
import pytest

from tmcli.features import frequent
from tmcli.features.blocks import TrainingText
from tmcli.parallel import Workers


@pytest.mark.parametrize("seed", range(20))
def test_counts_are_exact_in_memory_and_on_disk(seed, monkeypatch, tmp_path):
    generator = np.random.default_rng(seed)
    monkeypatch.setattr(frequent, "KEYS_IN_MEMORY", int(generator.integers(10, 900)) if seed % 4 else 10**6)
    least, sizes = int(generator.integers(1, 6)), [0, *generator.integers(0, 400, 12).tolist()]
    batches = [generator.zipf(1.5, size) % 70 << 32 | generator.zipf(1.3, size) % 500 for size in sizes]
    keys, counts = np.unique(np.concatenate(batches), return_counts=True)
    training = TrainingText(None, [batch.copy for batch in batches], least, Workers(2), scratch=lambda: tmp_path)
    assert np.array_equal(frequent.frequent(training, np.asarray, sum(sizes), "Counting"), keys[counts >= least])
    assert not any(tmp_path.iterdir())
