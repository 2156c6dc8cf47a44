"""A model's one file, with which `tmcli predict --model FILE` works anywhere."""

from typing import IO

from tmcli.project.manifest import Json
from tmcli.stages.exports.request import Request


def copy(request: Request, file: IO[bytes]) -> Json:
    return {"bytes": file.write(request.artifact.read("model.pkl"))}
