"""What only Windows does, acted out on any system."""

import errno
import os
import sys

import pytest

from tmcli.cli.output import is_closed_pipe
from tmcli.errors import InputError
from tmcli.project.refs import Ref


@pytest.mark.parametrize("name", ["CON", "nul", "Aux.v2", "com1", "LPT9"])
def test_a_device_names_no_artifact(monkeypatch, name):
    monkeypatch.setattr(sys, "platform", "win32")
    with pytest.raises(InputError, match="device"):
        Ref("model", name)
    assert Ref("model", f"my-{name}") and Ref("model", "console")


def test_an_invalid_argument_is_a_closed_pipe_only_if_the_pipe_is_closed(monkeypatch):
    error, (reader, writer) = OSError(errno.EINVAL, "Invalid argument"), os.pipe()
    with open(writer, "w") as stream, monkeypatch.context() as windows:
        windows.setattr(sys, "platform", "win32")
        windows.setattr(sys, "stdout", stream)
        assert not is_closed_pipe(error)
        os.close(reader)
        assert is_closed_pipe(error)
        assert not is_closed_pipe(OSError(errno.EINVAL, "Invalid argument", "a?.csv"))


def test_no_system_makes_an_artifact_with_the_name_of_a_device(tmcli, sample):
    assert "device" in tmcli("ingest", sample, "--name", "NUL", status=2).err
