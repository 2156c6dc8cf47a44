"""Compiles the kernels that nearly every pipeline needs in one go, on several cores.

Otherwise each of a first pipeline's commands would start numba again, and numba compiles on one core.
"""

import os
import sys
from contextlib import suppress
from importlib import import_module
from pathlib import Path

# The slowest to compile come first, so that the processes end together.
MODULES = (
    "tmcli.text.scanner",
    "tmcli.learners.descent",
    "tmcli.sparse",
    "tmcli.mining.copies.signatures",
    "tmcli.features.pairs",
    "tmcli.mining.copies.shingles",
    "tmcli.features.recipe",
    "tmcli.text.interning",
    "tmcli.features.frequent",
    "tmcli.mining.copies.links",
    "tmcli.text.tokens",
)
_MOST_PROCESSES = 4
# Set by the command line. A program that only imports tmcli gets no processes that it did not ask for.
cores = 0


def precompile(cache_folder: Path) -> None:
    """Whatever a process fails to compile is compiled when it is called, and any error shows then."""
    import subprocess
    import tempfile

    global cores
    count, cores = min(cores, _MOST_PROCESSES), 0
    with suppress(OSError), tempfile.TemporaryDirectory(prefix="tmcli-") as claims:
        command, silent = [sys.executable, "-P", "-m", __name__, claims], subprocess.DEVNULL
        environment = {**os.environ, "TMCLI_CACHE": str(cache_folder)}
        processes = [
            subprocess.Popen(command, stdin=silent, stdout=silent, stderr=silent, env=environment) for _ in range(count)
        ]
        for process in processes:
            process.wait()


def _compile_unclaimed(claims: Path) -> None:
    from tmcli.kernels import load_kernels_of

    for module in MODULES:
        with suppress(FileExistsError):
            (claims / module).mkdir()
            load_kernels_of(import_module(module))


if __name__ == "__main__":
    import gc

    gc.disable()
    _compile_unclaimed(Path(sys.argv[1]))
    os._exit(0)
