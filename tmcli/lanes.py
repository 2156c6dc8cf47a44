"""What kernels cannot say in Python: arithmetic on sixteen numbers at once, and loading ahead.

Left to itself, the compiler vectorises the wrong loop.
"""

from typing import Any

import numpy as np

from tmcli.arrays import Array, Floats

LANES = 16


def new_lanes() -> Any:
    """Numbers that are not yet set. Unlike an argument's, they can live in registers."""
    return np.empty(LANES, np.float32)


def add_products(into: Floats, at: int, first: Floats, first_at: int, second: Floats, factor: float) -> None:
    into[at : at + LANES] += factor * first[first_at : first_at + LANES] * second[:LANES]


def prefetch(array: Array, at: int) -> None:
    """Start loading an element into the cache. It may lie past the end."""


def native_forms() -> dict[Any, Any]:
    """What the functions above become inside a kernel."""
    import numba
    from llvmlite import ir
    from numba.core import cgutils

    vector = ir.VectorType(ir.FloatType(), LANES)

    def allocate(_: Any) -> Any:
        def emit(_: Any, builder: Any, *__: Any) -> Any:
            return builder.bitcast(cgutils.alloca_once(builder, vector), ir.FloatType().as_pointer())

        return numba.types.CPointer(numba.float32)(), emit

    def add(_: Any, into: Any, at: Any, first: Any, first_at: Any, second: Any, factor: Any) -> Any:
        def emit(_: Any, builder: Any, __: Any, values: Any) -> None:
            def pointer(base: Any, offset: Any) -> Any:
                return builder.bitcast(builder.gep(base, [offset]), vector.as_pointer())

            zero, fused = ir.IntType(32)(0), ("contract",)
            places = pointer(*values[0:2]), pointer(*values[2:4]), pointer(values[4], zero)
            total, left, right = (builder.load(place, align=4) for place in places)
            single = builder.insert_element(vector(ir.Undefined), values[5], zero)
            spread = builder.shuffle_vector(single, single, ir.VectorType(zero.type, LANES)(None))
            product = builder.fmul(builder.fmul(spread, right), left, flags=fused)
            builder.store(builder.fadd(total, product, flags=fused), places[0], align=4)

        return numba.void(into, numba.int64, first, numba.int64, second, numba.float32), emit

    def fetch(_: Any, array: Any, at: Any) -> Any:
        def emit(_: Any, builder: Any, __: Any, values: Any) -> None:
            address, word = builder.bitcast(builder.gep(values[0], [values[1]]), cgutils.voidptr_t), ir.IntType(32)
            signature = ir.FunctionType(ir.VoidType(), [address.type, word, word, word])
            function = cgutils.get_or_insert_function(builder.module, signature, "llvm.prefetch.p0")
            builder.call(function, [address, word(0), word(3), word(1)])  # To read, into every level, as data.

        return numba.void(array, numba.int64), emit

    forms = {new_lanes: allocate, add_products: add, prefetch: fetch}
    return {plain: numba.extending.intrinsic(form) for plain, form in forms.items()}
