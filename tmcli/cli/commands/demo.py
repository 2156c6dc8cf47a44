import shlex
from pathlib import Path

import tmcli
from tmcli import feedback
from tmcli.cli.app import load_command
from tmcli.cli.common import Common
from tmcli.errors import InputError
from tmcli.project.refs import Ref

_PACKAGE = Path(tmcli.__file__).parent
# A wheel holds the samples inside the package, and a checkout beside it.
_SAMPLES = _PACKAGE / "samples" if (_PACKAGE / "samples").is_dir() else _PACKAGE.parent / "sample_corpora"
SAMPLE = str(_SAMPLES / "support_messages.csv")
STEPS = (
    ["ingest", SAMPLE],
    ["split"],
    ["preprocess"],
    ["featurize"],
    ["train"],
    ["evaluate"],
    ["cluster", "-k", "6"],
    ["search", "late refund", "--top", "5"],
    ["status"],
)


def command(common: Common) -> None:
    """Take a sample of support messages through all eight stages, showing each command.

    \b
    tmcli demo --project demo
    """
    with common.pipeline() as pipeline:
        corpus = pipeline.project.find(Ref("corpus"))
        if corpus and list(corpus.origin.sources) != [SAMPLE]:
            raise InputError(f"the project {common.project} holds other work; give the demo its own with --project DIR")
    feedback.note("the messages are fictional, model-written and model-labelled")
    shared = ["--project", str(common.project), "--jobs", str(common.workers.jobs)]
    shared += ["--json"] * common.json + ["--quiet"] * common.quiet
    for name, *arguments in STEPS:
        if not common.json:
            print(f"\n$ tmcli {shlex.join([name, *arguments])}", flush=True)
        load_command(name).main([*arguments, *shared], f"tmcli {name}", standalone_mode=False)
