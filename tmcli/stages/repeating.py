"""The command line that makes an artifact again, from what its manifest records."""

import shlex
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import asdict
from itertools import islice
from typing import Any

from tmcli.errors import DamagedError
from tmcli.project.artifact import Artifact
from tmcli.project.manifest import Json
from tmcli.project.refs import DEFAULT, Ref
from tmcli.project.store import Project
from tmcli.readers.options import ReadOptions
from tmcli.stages import sources
from tmcli.stages.catalog import STAGES


def flags_of(options: Json, defaults: Json) -> Iterator[str]:
    for name, value in options.items():
        flag = name.replace("_", "-")
        if value is None or value == defaults.get(name):
            continue
        if isinstance(value, bool):
            yield f"--{flag}" if value else f"--no-{flag}"
            continue
        for item in value if isinstance(value, list | tuple) else [value]:
            yield from (f"-{flag}" if len(flag) == 1 else f"--{flag}", str(item))


def command_for(project: Project, artifact: Artifact) -> str:
    stage, origin = STAGES[artifact.kind], artifact.origin
    if origin.promoted_from:
        return shlex.join(["tmcli", "promote", origin.promoted_from, "--name", artifact.name])
    words, defaults = ["tmcli", stage.command], asdict(stage.options())
    options: dict[str, Any] = dict(origin.options)
    if artifact.kind == "corpus":
        paths = (sources.located(path, project.root) for path in origin.sources)
        for part, count in options.pop("paths", {}).items():
            words += [word for path in islice(paths, count) for word in ([f"--{part}", path] if part else [path])]
        defaults |= defaults.pop("reading")
    else:
        located = stage.map_files(stage.options_from(options), lambda path: sources.located(path, project.root))
        options = asdict(located)
    if artifact.kind == "evaluation" and (files := options.pop("files")):
        words += [sources.located(path, project.root) for path in files["paths"]]
        options, defaults = options | files["reading"], defaults | asdict(ReadOptions())
    for kind in stage.inputs_among(origin.inputs):
        if (given := origin.inputs[kind].followed(kind).short) != DEFAULT or kind in stage.optional:
            words += [f"--{kind}", given]
    naming = ["--name", artifact.name] if artifact.name != DEFAULT else []
    return shlex.join([*words, *flags_of(options, defaults), *naming])


def repair_hint(project: Project, ref: Ref) -> str:
    with suppress(DamagedError):
        if artifact := project.find(ref):
            if artifact.origin.promoted_from:
                return f"make it again with `{command_for(project, artifact)}`"
            if artifact.kind == "corpus" and artifact.origin.options["append"]:
                return f"ingest its files again, in the order that `tmcli show corpus {ref.name}` lists them"
            return f"make it again with `{command_for(project, artifact)} --force`"
    naming = f" --name {ref.name}" if ref.name != DEFAULT else ""
    return f"make it again with `tmcli {STAGES[ref.kind].command}{naming} --force` and the flags that it had"
