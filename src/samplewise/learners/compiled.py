"""What the compiled loops share. Importing numba is slow, so the kernels are imported only when they run.

Indices are unsigned where it matters, since numba tests every signed one for being negative.
"""

from collections.abc import Callable
from typing import Any

import numba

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
def decay(x: float) -> float:
    """exp(−x) to within 0.00001, for x from 0. Unlike a call of exp, it lets a loop run in the processor's lanes."""
    one, step = numba.float32(1), x * numba.float32(1 / 16)
    growth = one + step * (
        one + step * (numba.float32(1 / 2) + step * (numba.float32(1 / 6) + step * numba.float32(1 / 24)))
    )
    for _ in range(4):
        growth *= growth
    return one / growth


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
