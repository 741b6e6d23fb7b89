"""Many sizes from one factorisation, for features that stay fixed as the prefix grows."""

import numpy as np
from scipy.linalg import lapack

from samplewise.core.arrays import Array, Floats, Ints
from samplewise.paths.cholesky import Cholesky, NestedSystems, prefixes
from samplewise.paths.linear.design import Design
from samplewise.paths.sums import RunningGram

_WINDOW = 64
_MOST_LEVERAGE = 1e6


class FewRows:
    """Sizes below the number of features, in the dual form: one factor of the rows' inner products."""

    def __init__(self, design: Design, alpha: float, sizes: Ints) -> None:
        self._design = design
        rows = design.weighted(slice(sizes[-1]))
        self._features, roots = rows[:, design.features], rows[:, :1]
        products = self._features @ self._features.T
        if design.recipe.intercept:
            # A free intercept absorbs any constant feature, and this one keeps the matrix regular.
            products += roots * roots.T * (products.trace() / (roots**2).sum())
        products.flat[:: len(rows) + 1] += alpha
        right = np.hstack([roots, rows[:, design.inputs :]])
        self._systems = NestedSystems(products.T, right, sizes, design.recipe.clearance(0, design.count))
        self.trusted = self._systems.trusted

    def coefficients(self, sizes: Ints) -> Floats:
        forward = prefixes(self._systems.forward, sizes)
        ones, targets = forward[:, :1], forward[:, 1:]
        intercepts = np.zeros((*targets.shape[:2], 1))
        if self._design.recipe.intercept:
            intercepts = (targets * ones).sum(axis=2, keepdims=True) / (ones**2).sum(axis=2, keepdims=True)
        duals = self._systems.backward(targets - intercepts * ones)
        slopes = duals.reshape(-1, sizes[-1]) @ self._features[: sizes[-1]]
        return np.concatenate([intercepts, slopes.reshape(*duals.shape[:2], -1)], axis=2)


def solve_window(design: Design, gram: RunningGram, alpha: float, sizes: Ints, out: Floats) -> int:
    """Write the coefficients at the first size and those soon after it. Returns how many; 0 if in doubt.

    With G the penalised Gram matrix at the first size and B the next rows, one Cholesky factor of
    I + B·G⁻¹·Bᵀ gives every row's update.
    """
    size, recipe = int(sizes[0]), design.recipe
    used = slice(0 if recipe.intercept else 1, design.inputs)
    sums = gram.at(size)
    ahead = sizes[: np.searchsorted(sizes, size + max(_WINDOW, design.count // 2), side="right")] - size
    new = design.weighted(slice(size, size + ahead[-1]))
    rows = new[:, used]

    matrix = sums[used, used].copy()
    diagonal = matrix.reshape(-1)[:: len(matrix) + 1]
    spread = diagonal[-design.count :]
    spread += alpha
    trace = spread.sum()
    if recipe.minimum_norm and (constant := diagonal == 0).any():
        # A column that is constant so far gets a zero coefficient, until a row changes it.
        diagonal[constant] = trace
        ahead = ahead[ahead <= _run_length(np.count_nonzero(rows[:, constant], axis=1) == 0)]
    factor = Cholesky(matrix, diagonal)
    if not factor.is_accurate:
        return 0
    if recipe.minimum_norm:
        trace += np.square(new[:, design.features]).sum()
        if not factor.smallest * spread.min() > recipe.clearance(size + len(new), design.count) * trace:
            return 0
    start = factor.solve(sums[used, design.inputs :])
    if ahead[-1] > 0:
        whitener = factor.whitener()
        whitened = rows @ whitener.T
        inner = whitened @ whitened.T
        ahead = ahead[ahead <= _run_length(inner.diagonal().cumsum() < _MOST_LEVERAGE)]
    out[: len(ahead), :, used] = start.T
    if count := ahead[-1]:
        inner.flat[:: len(inner) + 1] += 1
        lower = lapack.dpotrf(inner[:count, :count].T, lower=1, overwrite_a=1, clean=0)[0]
        right = np.hstack([new[:count, design.inputs :] - rows[:count] @ start, whitened[:count]])
        solved = lapack.dtrtrs(lower, right, lower=1)[0]
        surprises, directions = solved[:, : design.targets], solved[:, design.targets :] @ whitener
        updates = prefixes(surprises, ahead).reshape(-1, count) @ directions
        out[: len(ahead), :, used] += updates.reshape(len(ahead), design.targets, -1)
    return len(ahead)


def _run_length(holds: Array) -> int:
    return len(holds) if holds.all() else int(holds.argmin())
