"""What the compiled loops share. Importing numba is slow, so the kernels are imported only when they run.

Indices are unsigned where it matters, since numba tests every signed one for being negative.
"""

from collections.abc import Callable
from typing import Any

import numba
from llvmlite import ir
from numba.extending import intrinsic

from samplewise.core.arrays import Array


def kernel(function: Callable[..., Any]) -> Any:
    """Compiled at the first call and kept on disk. Sums are never reordered, so they round as written.

    A kernel allocates nothing, so it can do without counting references to arrays, which is slow in short calls.
    """
    options = {"nogil": True, "error_model": "numpy", "no_cfunc_wrapper": True, "_nrt": False, "forceinline": True}
    try:
        return numba.njit(function, cache=True, **options)
    except RuntimeError:  # no folder can be written to
        return numba.njit(function, **options)


@kernel
def partition(order: Array, start: int, stop: int, column: Array, threshold: float, spare: Array) -> int:
    """Move the rows at or under the threshold to the front, keeping their order. Returns where the rest begin."""
    rows = order[start:stop]
    # Reading the values in a loop of their own lets the processor wait for many of them at once.
    for i in range(len(rows)):
        spare[i] = rows[i] << 1 | (column[rows[i]] <= threshold)
    left = right = numba.uint64(0)
    for i in range(len(rows)):
        row, under = spare[i] >> 1, numba.uint64(spare[i] & 1)
        rows[left] = spare[right] = row
        left += under
        right += numba.uint64(1) - under
    for j in range(right):
        rows[left + j] = spare[j]
    return start + numba.int64(left)


@intrinsic
def lowest_bit(_: Any, word: Any) -> Any:
    """The position of the lowest bit that is set."""
    return word(word), lambda _, builder, __, values: builder.cttz(values[0], ir.IntType(1)(1))


@intrinsic
def add_to_bin(_: Any, histogram: Any, position: Any, gradient: Any, hessian: Any) -> Any:
    """Add (gradient, hessian, 1, 0) to a row of a contiguous float64 array of four columns, in one instruction."""

    def build(context: Any, builder: Any, signature: Any, values: Any) -> None:
        four = ir.VectorType(ir.DoubleType(), 4)
        data = context.make_array(signature.args[0])(context, builder, values[0]).data
        place = builder.gep(builder.bitcast(data, four.as_pointer()), [values[1]])
        step = four([0.0, 0.0, 1.0, 0.0])
        for lane in (0, 1):
            step = builder.insert_element(step, values[2 + lane], ir.IntType(32)(lane))
        builder.store(builder.fadd(builder.load(place, align=8), step), place, align=8)

    return numba.void(histogram, numba.uint64, numba.float64, numba.float64), build
