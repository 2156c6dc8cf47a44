import inspect
import shutil
import sys
from importlib import import_module

import numpy as np
import pytest

from tmcli import kernels, precompiling
from tmcli.arrays import Floats
from tmcli.kernels import kernel

PROGRAM = """
import sys, numpy as np
from tmcli.sparse import occurrences
print(occurrences(np.array([1, 1, 0], np.int32), 2).tolist(), "numba" in sys.modules)
"""


@kernel
def _total(values: Floats, count: int) -> float:
    total = 0.0
    for at in range(count):
        total += values[at]
    return total


def test_an_array_of_another_type_or_layout_is_refused():
    values = np.arange(6, dtype=np.float32)
    assert _total(values, 6) == 15
    for wrong in values.astype(np.float64), values[::2]:
        with pytest.raises(TypeError, match="contiguous float32"):
            _total(wrong, 3)


def test_cached_code_is_loaded_without_numba_unless_it_is_damaged(shell, tmp_path):
    def run():
        setting = f"import os; os.environ['TMCLI_CACHE'] = {str(tmp_path / 'cache')!r}"
        return shell(sys.executable, "-c", setting + PROGRAM).out.strip()

    assert [run(), run()] == ["[1, 2] True", "[1, 2] False"]
    (cached,) = (tmp_path / "cache").iterdir()
    cached.write_bytes(cached.read_bytes()[:-9])
    assert run() == "[1, 2] True"


def test_the_modules_that_are_compiled_ahead_hold_kernels():
    for name in precompiling.MODULES:
        assert "@kernel" in inspect.getsource(import_module(name))


def test_other_processes_compile_ahead(shell, tmp_path):
    # A copy of the cache lacks one module's kernels, so that little is compiled.
    for name in precompiling.MODULES:
        kernels.load_kernels_of(import_module(name))
    cache = tmp_path / "cache"
    cache.mkdir()
    for kept in (file for folder in kernels._cache_folders() for file in folder.glob("*.kernel")):
        if not kept.name.startswith(("tmcli_sparse__count_entries", "tmcli_text_tokens")):
            shutil.copy(kept, cache)
    setting = f"import os, tmcli.precompiling as p; os.environ['TMCLI_CACHE'] = {str(cache)!r}; p.cores = 2"
    assert shell(sys.executable, "-c", setting + PROGRAM).out.strip() == "[1, 2] False"
    assert list(cache.glob("tmcli_text_tokens*"))


def test_a_cache_that_cannot_be_written_is_named(monkeypatch, tmp_path):
    (tmp_path / "file").touch()
    monkeypatch.setenv("TMCLI_CACHE", str(tmp_path / "file" / "cache"))
    monkeypatch.setattr(kernels.feedback, "note_once", (notes := []).append)
    assert kernels._build(_total.__wrapped__, "total", "total.kernel")
    assert "TMCLI_CACHE" in notes[0]
