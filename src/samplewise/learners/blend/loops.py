"""Loops over matrices that take NumPy five times as long."""

import math

from numba import uint64

from samplewise.core.arrays import Array
from samplewise.learners.compiled import decay, kernel


@kernel
def matern(products: Array, row_squares: Array, column_squares: Array, slope: bool) -> None:
    """Turns −2a·b, for all pairs of points, into their kernel, or into its `slope` over their distance."""
    for i in range(len(products)):
        for j in range(products.shape[1]):
            distance = math.sqrt(abs(products[i, j] + row_squares[i] + column_squares[j]))
            fallen = decay(distance)
            products[i, j] = fallen if slope else fallen + distance * fallen


@kernel
def mix_with_ranks(positions: Array, columns: Array, knots: Array, ranks: Array) -> None:
    """Moves these columns halfway to their ranks, which are straight between 33 knots. The search has no branch."""
    for i in range(len(positions)):
        for j in columns:
            value, low = positions[i, uint64(j)], uint64(0)
            for halvings in range(5):
                low += uint64(16 >> halvings) * uint64(knots[uint64(j), low + uint64(16 >> halvings)] <= value)
            own, high = ranks[uint64(j)], low + uint64(1)
            left, right = knots[uint64(j), low], knots[uint64(j), high]
            share = (value - left) / (right - left) if right > left else 1.0
            positions[i, uint64(j)] = (value + own[low] + share * (own[high] - own[low])) / 2
