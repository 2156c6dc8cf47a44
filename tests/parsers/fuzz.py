"""Searches for an input that gets neither a result nor a clear error from a parser, or that takes it seconds.

    pip install atheris
    python tests/parsers/fuzz.py [SECONDS [PARSER]]

By default each parser gets 20 seconds. Inputs that fail are left in build/fuzz.
"""

import subprocess
import sys
from pathlib import Path

import atheris

with atheris.instrument_imports(include=["tmcli.readers", "tmcli.retrieval", "tmcli.learners", "tmcli.stages"]):
    from test_any_input import PARSERS, SAMPLES, is_accepted, mutants

FOLDER = Path(__file__).resolve().parents[2] / "build" / "fuzz"


def fuzz(seconds, name):
    (inputs := FOLDER / name).mkdir(parents=True, exist_ok=True)
    for number, data in enumerate([*map(str.encode, SAMPLES[name]), *mutants(name, 100)]):
        (inputs / str(number)).write_bytes(data)
    # A format's module is imported when it is first needed.
    with atheris.instrument_imports(include=["tmcli.readers", "tmcli.tagging"]):
        is_accepted(name, SAMPLES[name][0].encode())
    flags = [f"-max_total_time={seconds}", "-timeout=5", "-max_len=4096", f"-artifact_prefix={inputs}-"]
    atheris.Setup([sys.argv[0], str(inputs), *flags], lambda data: is_accepted(name, data))
    atheris.Fuzz()


if __name__ == "__main__":
    seconds = sys.argv[1] if sys.argv[1:] else "20"
    if sys.argv[2:]:
        fuzz(seconds, sys.argv[2])
    elif failed := [name for name in PARSERS if subprocess.run([sys.executable, __file__, seconds, name]).returncode]:
        sys.exit(f"failed: {', '.join(failed)}")
