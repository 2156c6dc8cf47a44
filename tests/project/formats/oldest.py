"""Checks that models predict the same under the oldest libraries that pyproject.toml allows as under those here.

    python tests/project/formats/oldest.py

It installs the oldest ones in build/oldest. Each environment trains every learner, and the other repeats its answers.
"""

import os
import subprocess
import sys
import tomllib
import venv
from pathlib import Path

HERE = Path(__file__).resolve().parent
ROOT = HERE.parents[2]
FOLDER = ROOT / "build" / "oldest"


def run(*words, **variables):
    if subprocess.run(words, cwd=ROOT, env={**os.environ, "PYTHONPATH": str(ROOT), **variables}).returncode:
        sys.exit(f"failed: {' '.join(map(str, words))}")


def main():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    wanted = [*project["dependencies"], *project["optional-dependencies"]["embeddings"]]
    venv.create(FOLDER, with_pip=True)
    oldest = FOLDER / Path(sys.executable).parent.name / Path(sys.executable).name
    run(
        oldest,
        "-m",
        "pip",
        "install",
        "--quiet",
        "pytest",
        *(line.replace(">=", "==") for line in wanted),
        PYTHONPATH="",
    )
    for maker, user, name in (sys.executable, oldest, "newest.zip"), (oldest, sys.executable, "oldest.zip"):
        run(maker, HERE / "keep.py", FOLDER / name)
        run(user, "-m", "pytest", "-q", HERE.with_name("test_formats.py"), TMCLI_KEPT=str(FOLDER / name))


if __name__ == "__main__":
    main()
