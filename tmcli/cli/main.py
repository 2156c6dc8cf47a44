"""The entry point: sets the process up, runs one command, and turns its failure into a message and an exit status."""

import atexit
import gc
import io
import os
import sys
from collections.abc import Sequence
from contextlib import suppress

from tmcli.allocation import keep_freed_memory
from tmcli.errors import TmcliError

SYSTEM_FAULT, BUG, INTERRUPTED = 3, 4, 130


def main() -> None:
    # Results must not depend on the number of cores, and idle BLAS threads spin on the cores that ours need.
    os.environ["OPENBLAS_NUM_THREADS"] = os.environ["OMP_NUM_THREADS"] = "1"
    # Imports and readers make many objects and few cycles.
    gc.set_threshold(1_000_000, 50, 100)
    # A thread that returns from a kernel waits this long for the interpreter.
    sys.setswitchinterval(0.0005)
    keep_freed_memory()
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", errors="backslashreplace")
    status = execute(sys.argv[1:])
    if status == 0 and "distributed" not in sys.modules and not os.environ.get("TMCLI_CLEAN_EXIT"):
        # Everything is written and closed. Unloading the libraries would add a tenth to a short command.
        atexit._run_exitfuncs()  # Among them, multiprocessing gives its semaphores back.
        sys.stderr.flush()
        os._exit(0)
    sys.exit(status)


def execute(arguments: Sequence[str]) -> int:
    from tmcli.cli.app import application
    from tmcli.cli.messages import complain

    try:
        try:
            application().main(arguments or ["--help"], "tmcli")
        except SystemExit as leaving:
            # Typer exits with 1, a missed gate to us, on a closed pipe or a file that ends too soon.
            if isinstance(cause := leaving.__context__, BrokenPipeError):
                raise cause from None
            if cause and isinstance(cause.__cause__, EOFError):
                raise cause.__cause__ from None
            sys.stdout.flush()
            return int(leaving.code or 0)
        return 0
    except KeyboardInterrupt:
        return INTERRUPTED
    except TmcliError as error:
        complain(str(error))
        return error.exit_status
    except OSError as error:
        from tmcli.cli.output import is_closed_pipe

        if is_closed_pipe(error):
            with suppress(OSError):
                os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
            return 0
        complain(f"{error.filename}: {error.strerror}" if error.filename else error.strerror or str(error))
        return SYSTEM_FAULT
    except MemoryError:
        complain("there is not enough memory; lower --jobs, or use fewer features")
        return SYSTEM_FAULT
    except Exception as error:
        if os.environ.get("TMCLI_DEBUG"):
            raise
        complain(f"this is a bug in tmcli ({type(error).__name__}: {error}); set TMCLI_DEBUG=1 to see where")
        return BUG
