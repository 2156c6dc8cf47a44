"""Runs functions on a Dask cluster whose workers share the project folder.

A function, with all that it holds, is written to that folder once, and each task names the file and one item. So the
scheduler carries little, and a worker that dies or joins late needs nothing from the others.
"""

import asyncio
import logging
import pickle
from collections.abc import Callable, Iterator
from concurrent.futures import CancelledError, Executor
from contextlib import contextmanager, suppress
from functools import lru_cache, partial
from pathlib import Path
from threading import Event, Thread
from typing import Any

import xxhash

import tmcli
from tmcli import feedback
from tmcli.allocation import keep_freed_memory
from tmcli.errors import ClusterError, InputError, missing_extra

_CONNECTING_SECONDS, _WAITING_SECONDS, _LOOKING_SECONDS = 10, 120, 5


class Cluster:
    """Connects when the first task needs it, so a stage that is up to date never does."""

    def __init__(self, address: str) -> None:
        self._address = address
        self._client: Any = None
        self._shipped: tuple[Callable[[Any], Any], Path, Callable[[Any], Any]] | None = None

    @property
    def threads(self) -> int:
        client = self._connected()
        try:
            return max(sum(client.nthreads().values()), 1)
        except Exception:  # Which one Dask raises depends on how far it has got with closing.
            raise self._lost() from None

    @contextmanager
    def executor(self) -> Iterator[Executor]:
        client = self._connected()
        from distributed import KilledWorker

        pool, ended, deserted = client.get_executor(pure=False), Event(), Event()

        def watch() -> None:
            """Dask would wait for ever when the last worker has gone."""
            with suppress(Exception):  # The tasks themselves tell of a lost scheduler.
                while not ended.wait(_LOOKING_SECONDS):
                    if not self._has_a_worker(client):
                        deserted.set()
                        pool.shutdown(wait=False)
                        return

        Thread(target=watch, daemon=True).start()
        try:
            yield pool
        except KilledWorker:
            raise ClusterError("one task killed several workers in turn; give them more memory") from None
        except (Exception, asyncio.CancelledError) as error:
            if deserted.is_set():
                raise self._no_worker() from None
            if isinstance(error, CancelledError | asyncio.CancelledError) or client.status != "running":
                raise self._lost() from None
            raise
        finally:
            ended.set()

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
            for name in ("distributed", "distributed.client"):
                logging.getLogger(name).setLevel(logging.CRITICAL)
            _check_address(self._address)
            try:
                self._client = Client(self._address, timeout=_CONNECTING_SECONDS, set_as_default=False)
                if not self._has_a_worker(self._client):
                    raise self._no_worker()
            except OSError:
                raise ClusterError(f"no Dask scheduler answers at {self._address}") from None
        return self._client

    def _has_a_worker(self, client: Any) -> bool:
        """Waits for one, if need be."""
        if not client.nthreads():
            feedback.note(f"waiting for a worker to join {self._address}")
            try:
                client.wait_for_workers(1, _WAITING_SECONDS)
            except TimeoutError:
                return False
        return True

    def _no_worker(self) -> ClusterError:
        return ClusterError(f"no worker joined; start one with `dask worker {self._address}`")

    def _lost(self) -> ClusterError:
        return ClusterError(f"lost the scheduler at {self._address}; run the command again to resume")


def _check_address(address: str) -> None:
    """A client that is given a malformed one hangs when it is closed."""
    from distributed.comm.addressing import get_address_host_port

    try:
        if not 0 < get_address_host_port(address)[1] < 2**16:
            raise ValueError("the port is out of range")
    except ValueError as error:
        raise InputError(f"--scheduler takes an address such as tcp://127.0.0.1:8786 ({error})") from None


def _call(path: str, version: str, item: Any) -> Any:
    if version != tmcli.__version__:
        raise ClusterError(f"a worker has tmcli {tmcli.__version__}, and this is {version}; install the same on both")
    keep_freed_memory()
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
