"""Instructions that numba has no function for."""

from typing import Any

import numba
from llvmlite import ir
from numba.extending import intrinsic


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
