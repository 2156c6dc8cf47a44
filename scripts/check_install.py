"""Installs the last commit as users do, outside the checkout, and runs it: `python -m scripts.check_install`.

Each installer takes a wheel and a git URL into a fresh environment. It needs git and uv, and a few minutes.
"""

import argparse
import json
import os
import shutil
import socket
import subprocess
import sys
import tempfile
import time
from itertools import product
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
WAYS = [f"{installer}-{source}" for installer, source in product(("pip", "uv"), ("wheel", "git"))]
NEEDING_EXTRAS = {
    "embeddings": ["embed"],
    "lemmas": ["preprocess", "--lemmas"],
    "png": ["report", "--plots", "plots", "--plot-format", "png"],
}


def run(*words: object, folder: Path, status: int = 0) -> subprocess.CompletedProcess[str]:
    environment = {name: value for name, value in os.environ.items() if not name.startswith(("TMCLI_", "PYTHONPATH"))}
    done = subprocess.run(list(map(str, words)), cwd=folder, env=environment, capture_output=True, encoding="utf-8")
    if done.returncode != status:
        sys.exit(f"{' '.join(done.args)} ended with {done.returncode}, not {status}:\n{done.stdout}{done.stderr}")
    return done


def install(installer: str, package: object, python: str, folder: Path) -> Path:
    """The folder of the new environment's programs."""
    programs = folder / "environment" / ("Scripts" if os.name == "nt" else "bin")
    if installer == "pip":
        run(python, "-m", "venv", programs.parent, folder=folder)
        run(programs / "python", "-m", "pip", "install", package, folder=folder)
    else:
        run("uv", "venv", "--python", python, programs.parent, folder=folder)
        run("uv", "pip", "install", "--python", programs.parent, package, folder=folder)
    return programs


def exercise(tmcli: Path, folder: Path) -> str:
    start = time.perf_counter()
    run(tmcli, "demo", "--project", "demo", folder=folder)
    seconds = time.perf_counter() - start
    run(tmcli, "export", "corpus", "--project", "demo", "-o", "messages.xlsx", folder=folder)
    scores = json.loads(run(tmcli, "run", "messages.xlsx", "--min", "accuracy=0.8", "--json", folder=folder).stdout)
    run(tmcli, "predict", "messages.xlsx", "-o", "routed.csv", folder=folder)
    with socket.create_server(("127.0.0.1", 0)) as scheduler:
        on_dask = ["preprocess", "--force", "--scheduler", f"127.0.0.1:{scheduler.getsockname()[1]}"]
        for extra, words in {**NEEDING_EXTRAS, "dask": on_dask}.items():
            if f"pip install '.[{extra}]'" not in (said := run(tmcli, *words, folder=folder, status=2).stderr):
                sys.exit(f"without the extra {extra}, the error does not name its install command:\n{said}")
    return f"first demo {seconds:.1f} s, accuracy {scores['metrics']['accuracy']:.4f}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--python", action="append", help="an interpreter to install on; repeatable")
    parser.add_argument("--only", action="append", choices=WAYS, help="a way to install; repeatable")
    options = parser.parse_args()
    if missing := [program for program in ("git", "uv") if not shutil.which(program)]:
        parser.error(f"{missing[0]} is not on the path")
    with tempfile.TemporaryDirectory(prefix="tmcli-install-") as name:
        scratch = Path(name)
        # Without symbolic links, as git checks out on Windows.
        run("git", "clone", "--config", "core.symlinks=false", ROOT, "clone", folder=scratch)
        run("uv", "build", "clone", "--out-dir", "dist", folder=scratch)
        packages = {"wheel": next(scratch.glob("dist/*.whl")), "git": f"git+{(scratch / 'clone').as_uri()}"}
        for python, way in product(options.python or [sys.executable], options.only or WAYS):
            installer, source = way.split("-")
            with tempfile.TemporaryDirectory(dir=scratch) as own:
                programs = install(installer, packages[source], python, Path(own))
                version = run(programs / "python", "--version", folder=scratch).stdout.strip()
                print(f"{version}, {way}: {exercise(programs / 'tmcli', Path(own))}", flush=True)


if __name__ == "__main__":
    main()
