"""Compiles hot loops with numba once, and from then on loads their machine code without it.

Starting numba to fetch a kernel from its own cache takes five times as long as importing numpy, and every command
would pay that. So a kernel is compiled as a C function, and its object code is kept and loaded through llvmlite.

A kernel takes numbers and flat arrays, annotated with the types in `tmcli.arrays`. The arrays arrive as bare
pointers: a kernel cannot ask their length, allocate or raise, and its caller answers for every index. It releases
the GIL, and may call the plain functions of its own module.
"""

import ctypes
import os
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import cache, wraps
from pathlib import Path
from types import FunctionType, ModuleType
from typing import Any, ParamSpec, TypeVar, cast, get_args

import numpy as np
import xxhash

from tmcli import feedback, lanes, precompiling

P = ParamSpec("P")
R = TypeVar("R")

_C_TYPES: dict[Any, Any] = {int: ctypes.c_int64, bool: ctypes.c_int64, float: ctypes.c_double, None: None}
_C_MATHS = {name + width for name in ("sqrt", "exp", "log", "log1p", "pow") for width in ("", "f")}
_OPTIONS = {"error_model": "numpy", "fastmath": {"reassoc", "contract", "nsz"}}
_CHECKSUM_BYTES = 16
_llvm_lock = threading.Lock()
_defined: list[tuple[Any, bytes]] = []


def kernel(function: Callable[P, R]) -> Callable[P, R]:
    *parameters, result = function.__annotations__.values()
    dtypes = [None if parameter in _C_TYPES else _dtype_of(parameter) for parameter in parameters]
    prototype = ctypes.CFUNCTYPE(_C_TYPES[result], *(_C_TYPES.get(p, ctypes.c_void_p) for p in parameters))
    # Read now: by the first call, an upgrade may have changed the files under a running process.
    sources = b"".join(map(_source, (function.__module__, __name__, lanes.__name__)))
    _defined.append((function, sources))
    native = None

    @wraps(function)
    def call(*arguments: Any) -> Any:
        nonlocal native
        if native is None:
            with _llvm_lock:
                native = prototype(_address(function, sources))
        return native(*(a if d is None else _pointer(a, d) for a, d in zip(arguments, dtypes, strict=True)))

    return cast(Callable[P, R], call)


def load_kernels_of(module: ModuleType) -> None:
    with _llvm_lock:
        for function, sources in _defined:
            if function.__module__ == module.__name__:
                _address(function, sources)


@cache
def _source(module: str) -> bytes:
    return Path(str(sys.modules[module].__file__)).read_bytes()


def _dtype_of(annotation: Any) -> np.dtype[Any]:
    scalar = get_args(annotation)[-1]
    return np.dtype(next(iter(get_args(scalar)), scalar))  # type: ignore[no-any-return]


def _pointer(array: Any, dtype: np.dtype[Any]) -> int:
    if array.dtype != dtype or not array.flags.c_contiguous:
        raise TypeError(f"a kernel needs a contiguous {dtype} array, and got {array.dtype}")
    return int(array.ctypes.data)


@cache
def _host() -> tuple[Any, Any, str]:
    """A code generator for this processor, a loader for its output, and what that output depends on."""
    import llvmlite
    import llvmlite.binding as llvm

    llvm.initialize_native_target()
    llvm.initialize_native_asmprinter()
    triple, cpu, features = llvm.get_process_triple(), llvm.get_host_cpu_name(), llvm.get_host_cpu_features().flatten()
    machine = llvm.Target.from_triple(triple).create_target_machine(cpu, features, opt=3, jit=True)
    loader = llvm.create_mcjit_compiler(llvm.parse_assembly(""), machine)
    return machine, loader, f"{triple} {cpu} {features} {llvmlite.__version__}"


@cache
def _address(function: FunctionType, sources: bytes) -> int:
    import llvmlite.binding as llvm

    _, loader, host = _host()
    symbol = f"{function.__module__}.{function.__name__}".replace(".", "_")
    file_name = f"{symbol}-{xxhash.xxh3_64_hexdigest(sources + host.encode())}.kernel"
    code = _read_cached(file_name) or _build(function, symbol, file_name)
    loader.add_object_file(llvm.ObjectFileRef.from_data(code))
    loader.finalize_object()
    return int(loader.get_function_address(symbol))


def _build(function: FunctionType, symbol: str, file_name: str) -> bytes:
    folder = next(filter(_is_writable, _cache_folders()), None)
    how_often = "each only once" if folder else "as every run must until TMCLI_CACHE names a folder that can be written"
    feedback.note_once(f"compiling inner loops for this processor, {how_often}")
    if folder and precompiling.cores and function.__module__ in precompiling.MODULES:
        precompiling.precompile(folder)
    # Another process may have got there first.
    if (code := _read_cached(file_name)) is None:
        code = _compile(function, symbol)
        if folder:
            with suppress(OSError):  # The checksum tells a reader of a half-written file.
                (folder / file_name).write_bytes(xxhash.xxh3_128_digest(code) + code)
    return code


@cache
def _scope(module: str) -> dict[str, Any]:
    """A module's names as its kernels see them. They share its helpers, so that each is compiled once."""
    from numba.extending import register_jitable

    scope, native_forms = dict(vars(sys.modules[module])), lanes.native_forms()
    for name, value in scope.items():
        if isinstance(value, FunctionType) and value in native_forms:
            scope[name] = native_forms[value]
        elif isinstance(value, FunctionType) and value.__code__.co_filename == scope["__file__"]:
            # `njit` would compile a helper again for each constant that it is called with.
            scope[name] = register_jitable(forceinline=True, **_OPTIONS)(FunctionType(value.__code__, scope))
    return scope


def _compile(function: FunctionType, symbol: str) -> bytes:
    import llvmlite.binding as llvm
    import numba

    scalars = {int: numba.int64, bool: numba.int64, float: numba.float64, None: numba.void}

    def pointer(dtype: np.dtype[Any]) -> Any:
        return numba.types.CPointer(numba.uint8 if dtype == np.bool_ else numba.from_dtype(dtype))

    *parameters, result = (scalars.get(a) or pointer(_dtype_of(a)) for a in function.__annotations__.values())
    compiled = numba.cfunc(result(*parameters), **_OPTIONS)(
        FunctionType(function.__code__, _scope(function.__module__))
    )

    module = llvm.parse_assembly(compiled.inspect_llvm())
    module.get_function(compiled.native_name).name = symbol
    # Drop all that the entry point does not reach, which includes every call into numba's runtime.
    for definition in (*module.functions, *module.global_variables):
        if not definition.is_declaration and definition.name != symbol:
            definition.linkage = "internal"
    machine = _host()[0]
    passes = llvm.create_new_module_pass_manager()
    passes.add_ipsccp_pass()
    passes.add_simplify_cfg_pass()
    passes.add_global_dead_code_eliminate_pass()
    passes.run(module, llvm.create_pass_builder(machine, llvm.create_pipeline_tuning_options()))
    declared = {f.name for f in module.functions if f.is_declaration and not f.name.startswith("llvm.")}
    if needed := sorted(declared - _C_MATHS):
        raise TypeError(f"the kernel {symbol} allocates or raises: it needs {', '.join(needed)}")
    return bytes(machine.emit_object(module))


def _cache_folders() -> Iterator[Path]:
    if chosen := os.environ.get("TMCLI_CACHE"):
        yield Path(chosen)
        return
    yield Path(__file__).parent / "__pycache__"
    import platformdirs

    yield platformdirs.user_cache_path("tmcli")


def _read_cached(file_name: str) -> bytes | None:
    for folder in _cache_folders():
        with suppress(OSError):
            stored = (folder / file_name).read_bytes()
            checksum, code = stored[:_CHECKSUM_BYTES], stored[_CHECKSUM_BYTES:]
            if checksum == xxhash.xxh3_128_digest(code):
                return code
    return None


def _is_writable(folder: Path) -> bool:
    probe = folder / f"probe-{os.getpid()}"
    try:
        folder.mkdir(parents=True, exist_ok=True)
        probe.touch()
        probe.unlink()
    except OSError:
        return False
    return True
