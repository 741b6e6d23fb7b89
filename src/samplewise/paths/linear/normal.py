"""One size by the normal equations, for one penalty or many."""

from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache

import numpy as np

from samplewise.core.arrays import Floats, Ints
from samplewise.paths.cholesky import SMALLEST_EIGENVALUE, Cholesky
from samplewise.paths.inputs import CACHE, row_pieces
from samplewise.paths.linear.views import PrefixView
from samplewise.paths.steps import EPSILON
from samplewise.paths.sums import RunningGram

# An eigendecomposition serves every penalty, and costs about as much as this many Cholesky factors.
_FACTORS_PER_SPECTRUM = 8


class NormalEquations:
    """The primal form from the running Gram matrix or, with fewer rows than features, the dual form."""

    def __init__(self, view: PrefixView, gram: RunningGram, size: int) -> None:
        design = view.design
        self._view, self._recipe = view, design.recipe
        self._clearance = design.recipe.clearance(size, design.count)
        self._rows: Floats | None = None
        if size < design.count:
            rows = design.weighted(slice(size))
            self._rows, self._right = view.features(rows), view.targets(rows)
            self._matrix = self._rows @ self._rows.T
            if design.recipe.is_shift_invariant:
                # Centring leaves one direction empty. Filling it changes no slope.
                self._matrix += rows[:, :1] * rows[:, 0] * (self._matrix.trace() / size / (rows[:, 0] ** 2).sum())
            self._magnitude = self._matrix.diagonal()
        else:
            sums = gram.at(size)
            mixed = view.features(sums).T
            self._matrix, self._right = view.features(mixed), view.targets(mixed)
            self._magnitude = np.maximum(sums.diagonal()[design.features] * view.gain[0] ** 2, self._matrix.diagonal())

    def slopes(self, alphas: Sequence[float], tolerance: float) -> list[Floats | None]:
        """For each penalty, None if rounding could move predictions by more than `tolerance`."""
        shared = self._by_spectrum(alphas) if len(alphas) >= _FACTORS_PER_SPECTRUM else [None] * len(alphas)
        return [
            self._by_factor(alpha, tolerance) if found is None else found
            for alpha, found in zip(alphas, shared, strict=True)
        ]

    def _by_spectrum(self, alphas: Sequence[float]) -> list[Floats | None]:
        values, vectors = np.linalg.eigh(self._matrix)
        rotated = vectors.T @ self._right
        floor = max(SMALLEST_EIGENVALUE, self._clearance) * self._magnitude.sum()
        return [
            self._primal(vectors @ (rotated / (values + alpha)[:, None]))
            if alpha > 0 and values[0] + alpha > floor
            else None
            for alpha in alphas
        ]

    def _by_factor(self, alpha: float, tolerance: float) -> Floats | None:
        minimum_norm = self._recipe.minimum_norm
        if alpha == 0 and self._rows is not None and not minimum_norm:
            return None
        matrix, magnitude = self._matrix.copy(), self._magnitude + alpha
        trace = magnitude.sum()
        added = np.where(magnitude > 0, alpha, trace) if minimum_norm and self._rows is None else alpha
        matrix.flat[:: len(matrix) + 1] += added  # a constant column gets a zero slope
        magnitude = self._magnitude + added
        factor = Cholesky(matrix, magnitude)
        if not factor.smallest * magnitude.min() > self._clearance * trace:
            return None
        solution = factor.solve(self._right)
        if factor.is_accurate or (alpha > 0 and not minimum_norm and self._is_steady(factor, solution, tolerance)):
            return self._primal(solution)
        return None

    def _is_steady(self, factor: Cholesky, solution: Floats, tolerance: float) -> bool:
        """Whether errors the size of rounding leave the test rows' predictions alone.

        Collinear columns with a small penalty leave some slopes ill-determined, but that matters only if a
        test row breaks the collinearity.
        """
        nudges = EPSILON * np.linalg.norm(solution / factor.unit) * _directions(len(solution)) / factor.unit
        slopes = self._primal(np.hstack([factor.solve(nudges), solution]))
        view = self._view
        centred = replace(view, target_centre=np.zeros((1, 1)))
        design, coefficients = view.design, centred.coefficients(slopes).T
        tested = (design.test(part)[:, : design.inputs] for part in row_pieces(design.tested, design.width))
        moves = np.sum([np.square(rows @ coefficients).sum(axis=0) for rows in tested], axis=0)
        return bool(moves[: nudges.shape[1]].mean() <= tolerance**2 * moves[nudges.shape[1] :].sum())

    def _primal(self, solution: Floats) -> Floats:
        return solution if self._rows is None else self._rows.T @ solution


def solve_together(views: PrefixView, gram: RunningGram, alpha: float, sizes: Ints, out: Floats) -> int:
    """Write a ridge's coefficients at the first sizes, in one stack of small systems. Returns how many.

    Scaled features have a sum of squares near the size, so the penalty alone says how accurate a system is.
    """
    design = views.design
    count = min(CACHE // 4 // design.width**2, int(np.searchsorted(sizes, alpha / SMALLEST_EIGENVALUE / design.count)))
    if count < 2:
        return 0
    views, sums = views[:count], np.empty((count, design.width, design.width))
    for slot, size in zip(sums, sizes[:count].tolist(), strict=True):
        slot[:] = gram.at(size)
    magnitude = sums.diagonal(axis1=1, axis2=2)[:, design.features] * views.gain[:, 0] ** 2
    mixed = views.features(sums).mT
    matrices = views.features(mixed)
    np.einsum("sii->si", matrices)[:] += alpha
    accurate = views.usable & (magnitude.max(axis=1) * SMALLEST_EIGENVALUE < alpha)
    matrices[~accurate] = np.eye(design.count)
    out[:count] = views.coefficients(np.linalg.solve(matrices, views.targets(mixed)))
    out[:count][~accurate] = np.nan
    return count


@lru_cache(maxsize=4)
def _directions(length: int) -> Floats:
    return np.random.default_rng(0).standard_normal((length, 2))
