"""The Matérn kernel in one pass over a matrix, where NumPy takes seven."""

import math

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
