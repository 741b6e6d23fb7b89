"""Cholesky factors that know how far they can be trusted."""

from bisect import bisect_left

import numpy as np
from scipy.linalg import lapack

from samplewise.core.arrays import Floats, Ints

SMALLEST_EIGENVALUE = 1e-8
"""Relative to the diagonal. Rounding then moves a solution by about 1e-8 of its length at most."""


class Cholesky:
    """The factor of a symmetric matrix, equilibrated so that the units of its columns do not matter.

    Args:
        magnitude: For each column, the size of the sums that its diagonal entry came from.
    """

    def __init__(self, matrix: Floats, magnitude: Floats) -> None:
        self.unit = 1 / np.sqrt(magnitude)[:, None]
        self.lower, failed = lapack.dpotrf((matrix * self.unit * self.unit.T).T, lower=1, overwrite_a=1)
        self.smallest = 0.0 if failed else smallest_eigenvalue(self.lower)

    @property
    def is_accurate(self) -> bool:
        return self.smallest > SMALLEST_EIGENVALUE

    def solve(self, right: Floats) -> Floats:
        return self.unit * lapack.dpotrs(self.lower, self.unit * right, lower=1)[0]

    def whitener(self) -> Floats:
        """W such that WᵀW is the matrix's inverse."""
        return lapack.dtrtri(self.lower, lower=1)[0] * self.unit.T


class NestedSystems:
    """Solves A[:n, :n]·x = b[:n] for many n. A leading block's factor is the leading block of the factor.

    Args:
        matrix: In Fortran order. Only its lower triangle is read, and it is overwritten.
        sizes: The n that will be asked for.
        floor: Distrust a block with an eigenvalue below this share of its trace.
        magnitude: For each row, the size of the terms that its entries came from, if above the diagonal's.
    """

    def __init__(
        self, matrix: Floats, right: Floats, sizes: Ints, floor: float = 0.0, magnitude: Floats | float = 0.0
    ) -> None:
        diagonal = matrix.diagonal()
        largest = np.maximum.accumulate(np.maximum(diagonal, magnitude))
        needed = np.maximum(SMALLEST_EIGENVALUE * largest, floor * diagonal.cumsum())
        self._lower, failed_at = lapack.dpotrf(matrix, lower=1, overwrite_a=1, clean=0)
        candidates = (sizes[sizes < failed_at] if failed_at else sizes).tolist()

        def is_doubtful(size: int) -> bool:
            return not smallest_eigenvalue(self._lower[:size, :size]) > needed[size - 1]

        if candidates and is_doubtful(candidates[-1]):
            del candidates[bisect_left(candidates, True, hi=len(candidates) - 1, key=is_doubtful) :]
        self.trusted = candidates[-1] if candidates else 0
        self.forward = self._triangular(right[: self.trusted], transpose=False) if candidates else right[:0]

    def backward(self, forward: Floats) -> Floats:
        """The solutions, from `prefixes` of `self.forward` or sums of them, in the same shape."""
        flat = forward.reshape(-1, forward.shape[-1])
        return self._triangular(flat.T, transpose=True).T.reshape(forward.shape)

    def _triangular(self, right: Floats, transpose: bool) -> Floats:
        # Whole columns are contiguous, so LAPACK reads the leading block in place.
        columns = self._lower[:, : len(right)]
        return lapack.dtrtrs(columns, right, lower=1, trans=transpose, lda=len(columns))[0]


def smallest_eigenvalue(lower: Floats) -> float:
    """An estimate, on the low side, for the matrix with this factor."""
    return float(lapack.dpocon(lower, 1.0, uplo="L")[0])


def prefixes(columns: Floats, sizes: Ints) -> Floats:
    """(sizes, columns, rows): each column with zeros from each size on, up to the last size."""
    inside = np.arange(sizes[-1]) < sizes[:, None, None]
    return np.ascontiguousarray(columns[: sizes[-1]].T) * inside
