"""The kinds of compiled function in this package, and the records that they share."""

from collections.abc import Callable
from typing import Any

import numba
import numpy as np
from numba.extending import intrinsic

from arm_kinematics.kernels.jit import InternalCompiler, kernel_with

Record = Any  # one element of a structured array; compiled code reads its fields as attributes
# Kernels pass `np.True_` and `np.False_`: numba would compile once more for each plain literal.
Flag = bool | np.bool_
Records = np.ndarray  # such an array with one element, which is how Python passes a record

_FUSED = {"contract"}  # allow fused multiply-add, but keep NaN and the order of operations
_INTERNAL = {"cache": False, "no_cpython_wrapper": True, "pipeline_class": InternalCompiler}

formula = kernel_with(fastmath=_FUSED, forceinline=True, **_INTERNAL)
"""A few lines of arithmetic, merged into the caller so that its loop can be vectorised."""

routine = kernel_with(fastmath=_FUSED, **_INTERNAL)
"""A function that only compiled code calls."""

step = kernel_with(inline="always", **_INTERNAL)
"""A long function with one caller. It is pasted in, so that what it calls is compiled once less."""

entry = kernel_with(fastmath=_FUSED)
"""A function that Python calls. Its machine code is cached, with all that it calls."""

lean_entry = kernel_with(fastmath=_FUSED, _nrt=False)
"""An `entry` that allocates no array. It counts no references, so a call costs half as much."""

brief_entry = kernel_with(fastmath=_FUSED, _nrt=False, nogil=False)
"""A `lean_entry` that is over in a microsecond, so that giving up the GIL would not pay."""

_intrinsic: Callable[[Any], Callable[..., Any]] = intrinsic  # its first argument is numba's own


@_intrinsic
def on_stack(_context: Any, layout: Any) -> Any:
    """An uninitialised record of this dtype, which lives until its function returns.

    It is the only safe way for a kernel to make one. A record holds no reference to its array, so
    numba frees `np.empty(1, layout)[0]` at once.
    """

    def allocate(context: Any, builder: Any, *_: Any) -> Any:
        with builder.goto_entry_block():  # once, even if it is asked for in a loop
            memory = builder.alloca(context.get_data_type(layout.dtype))
        memory.align = 64
        return memory

    return layout.dtype(layout), allocate


@_intrinsic
def use_widest_vectors(_context: Any) -> Any:
    """Let the calling function's loops use AVX-512 where there is any, which LLVM would not."""

    def mark(context: Any, builder: Any, *_: Any) -> Any:
        # llvmlite's own `add` knows only the attributes that have no value.
        set.add(builder.function.attributes, '"prefer-vector-width"="512"')
        return context.get_dummy_value()

    return numba.types.none(), mark


def bind(function: Any, *arguments: Records | int) -> Callable[..., Any]:
    """Compile an `entry`, and return it without numba's search for a matching signature.

    Each argument is an array of records, or the number of dimensions of a C-ordered float64 array,
    with 0 for a float. The result checks neither, so its caller must. A read-only array then needs
    no second compilation.
    """
    return function.compile(tuple(map(_type_of, arguments)))


def _type_of(argument: Records | int) -> Any:
    if not isinstance(argument, int):
        return numba.typeof(argument)
    return numba.types.Array(numba.float64, argument, "C") if argument else numba.float64


def record(layout: np.dtype, **fields: Any) -> Records:
    """A record with these fields. An array shorter than its field fills the start of it."""
    result = np.zeros(1, layout)
    for name, value in fields.items():
        if layout[name].shape:
            result[name][0][tuple(slice(size) for size in np.shape(value))] = value
        else:
            result[name] = value
    return result


@routine
def copy_into(target: np.ndarray, source: np.ndarray) -> None:
    """`target[:] = source`, which would take numba seconds to compile."""
    for i in range(len(target)):
        target[i] = source[i]
