"""One size by orthogonal factors, which do not square the condition number and can tell the rank."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from scipy.linalg import lapack

from samplewise.core.arrays import Array, Floats, Ints
from samplewise.paths.inputs import row_pieces
from samplewise.paths.linear.design import DesignMatrix
from samplewise.paths.linear.views import PrefixView
from samplewise.paths.steps import EPSILON

_SMALLEST_SINGULAR_VALUE = 1e-8


class RunningTriangle:
    """R of the QR factorisation of the design's first rows: few rows with the same least-squares problem."""

    def __init__(self, design: DesignMatrix) -> None:
        self._design, self._done = design, 0
        self._triangle: Any = np.empty((0, design.width))

    def at(self, size: int) -> Floats:
        width = self._triangle.shape[1]
        for part in row_pieces(size, 2 * width, self._done):
            rows = self._design.weighted(part)
            if len(self._triangle) == width:
                self._triangle = lapack.dtpqrt(0, min(width, 16), self._triangle, rows, overwrite_a=1)[0]
            elif len(rows := rows[rows[:, 0] > 0]):
                self._triangle = np.linalg.qr(np.vstack([self._triangle, rows]), mode="r")
        self._done = size
        return self._triangle


def minimum_norm_slopes(view: PrefixView, triangle: Floats, size: int, alphas: Sequence[float]) -> list[Floats | None]:
    """For each penalty, None if rounding would decide the answer."""
    design = view.design
    rows = triangle[int(design.recipe.intercept) : design.inputs]  # the first row holds the means
    features, targets = view.features(rows), view.targets(rows)
    if not features.any():
        return [None] * len(alphas)
    cutoff = design.recipe.cutoff(size, design.count)
    if not any(alphas) and (slopes := _with_clear_rank(features, targets, cutoff)) is not None:
        return [slopes] * len(alphas)
    left, singular, right = np.linalg.svd(features, full_matrices=False)
    if (np.abs(singular / singular[0] - cutoff) < max(2 * EPSILON, min(cutoff / 2, 1e-12))).any():
        return [None] * len(alphas)
    kept = singular > cutoff * singular[0]
    singular, rotated, right = singular[kept, None], left[:, kept].T @ targets, right[kept].T
    floor = (_SMALLEST_SINGULAR_VALUE * singular[0, 0]) ** 2
    return [
        right @ (rotated * singular / (singular**2 + alpha)) if singular[-1, 0] ** 2 + alpha > floor else None
        for alpha in alphas
    ]


def fits_rounding(design: DesignMatrix, sizes: Ints) -> Array:
    """For sizes up to the number of features: whether the rounding error of the means can pass the cut-off.

    Centring leaves such rows one direction short of full rank, and the error would fill it.
    """
    rows, counts = design.train(slice(sizes[-1]))[:, design.features], sizes[:, None]
    means = rows.cumsum(axis=0)[sizes - 1] / counts
    variances = np.square(rows).cumsum(axis=0)[sizes - 1] / counts - means**2
    units = np.where(variances > 0, variances, 1) if design.recipe.preparation.scale else 1
    error = EPSILON**2 * ((means + design.origin) ** 2 / units).sum(axis=1)
    return error > design.recipe.cutoff(0, design.count) ** 2 * (variances / units).max(axis=1)


def _with_clear_rank(features: Floats, targets: Floats, cutoff: float) -> Floats | None:
    """Pivoted QR is much faster than an SVD, and agrees with it if no direction is near the cut-off."""
    rows, columns = features.shape
    right = np.zeros((max(rows, columns), targets.shape[1]), order="F")
    right[:rows] = targets
    clear = max(100 * cutoff, 10 * _SMALLEST_SINGULAR_VALUE)
    work = int(lapack.dgelsy_lwork(rows, columns, targets.shape[1], clear)[0])
    factors, slopes, _, rank, _ = lapack.dgelsy(features, right, np.zeros(columns, dtype=np.int32), clear, work)
    left_out = abs(factors[rank, rank]) if rank < min(rows, columns) else 0.0
    negligible = min(cutoff / 4, 1e-13) * np.sqrt(np.square(features).sum(axis=0).max())
    return slopes[:columns] if left_out <= negligible else None
