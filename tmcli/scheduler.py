"""Runs functions on a Dask cluster whose workers share the project folder.

A function, with all that it holds, is written to that folder once, and each task names the file and one item. So the
scheduler carries little, and a worker that dies or joins late needs nothing from the others.
"""

import asyncio
import logging
import pickle
from collections.abc import Callable, Iterator
from concurrent.futures import CancelledError, Executor
from contextlib import contextmanager
from functools import lru_cache, partial
from pathlib import Path
from typing import Any

import xxhash

import tmcli
from tmcli import feedback
from tmcli.errors import ClusterError, InputError, missing_extra

_CONNECTING_SECONDS, _WAITING_SECONDS = 10, 120


class Cluster:
    """Connects when the first task needs it, so a stage that is up to date never does."""

    def __init__(self, address: str) -> None:
        self._address = address
        self._client: Any = None
        self._shipped: tuple[Callable[[Any], Any], Path, Callable[[Any], Any]] | None = None

    @property
    def threads(self) -> int:
        return max(sum(self._connected().nthreads().values()), 1)

    @contextmanager
    def executor(self) -> Iterator[Executor]:
        client = self._connected()
        from distributed import KilledWorker

        try:
            yield client.get_executor(pure=False)
        except KilledWorker:
            raise ClusterError("one task killed several workers in turn; give them more memory") from None
        except (CancelledError, asyncio.CancelledError):
            raise ClusterError(f"lost the scheduler at {self._address}; run the command again to resume") from None

    def shipped(self, function: Callable[[Any], Any], folder: Path) -> Callable[[Any], Any]:
        """A small stand-in for the function. Sending the same one again costs nothing."""
        import cloudpickle

        if self._shipped is None or self._shipped[0] != function or not self._shipped[1].exists():
            content = cloudpickle.dumps(function, protocol=5)
            path = folder.resolve() / f"{xxhash.xxh3_128_hexdigest(content)}.task"
            if not path.exists():
                path.write_bytes(content)
            self._shipped = function, path, partial(_call, str(path), tmcli.__version__)
        return self._shipped[2]

    def close(self) -> None:
        if self._client is not None:
            self._client.close()
            self._client = None

    def _connected(self) -> Any:
        if self._client is None:
            try:
                from distributed import Client
            except ImportError:
                raise missing_extra("--scheduler", "dask") from None
            logging.getLogger("distributed").setLevel(logging.CRITICAL)
            try:
                self._client = Client(self._address, timeout=_CONNECTING_SECONDS, set_as_default=False)
            except ValueError as error:
                raise InputError(f"--scheduler takes an address such as tcp://127.0.0.1:8786 ({error})") from None
            except OSError:
                raise ClusterError(f"no Dask scheduler answers at {self._address}") from None
            self._await_a_worker()
        return self._client

    def _await_a_worker(self) -> None:
        if not self._client.nthreads():
            feedback.note(f"waiting for a worker to join {self._address}")
            try:
                self._client.wait_for_workers(1, _WAITING_SECONDS)
            except TimeoutError:
                raise ClusterError(f"no worker joined; start one with `dask worker {self._address}`") from None


def _call(path: str, version: str, item: Any) -> Any:
    if version != tmcli.__version__:
        raise ClusterError(f"a worker has tmcli {tmcli.__version__}, and this is {version}; install the same on both")
    return _loaded(path)(item)


@lru_cache(maxsize=1)
def _loaded(path: str) -> Any:
    try:
        content = Path(path).read_bytes()
    except FileNotFoundError:
        raise ClusterError(f"a worker cannot see {path}; all need the project folder at the same path") from None
    if xxhash.xxh3_128_hexdigest(content) != Path(path).stem:
        raise ClusterError(f"{path} changed on its way to a worker")
    return pickle.loads(content)
