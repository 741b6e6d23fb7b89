"""Many sizes from one factorisation, for features that stay fixed as the prefix grows."""

import numpy as np
from scipy.linalg import blas, lapack

from samplewise.core.arrays import Array, Floats, Ints
from samplewise.paths.cholesky import Cholesky, NestedSystems, prefixes
from samplewise.paths.inputs import WORKSPACE, pieces
from samplewise.paths.linear.design import DesignMatrix
from samplewise.paths.sums import RunningGram

_STEP = 48
_LONGEST_WINDOW = 512
_MOST_LEVERAGE = 1e6
"""Updates lose about 1e-16 times the total leverage of their rows."""


class FewRows:
    """Sizes below the number of features, in the dual form: one factor of the rows' inner products."""

    def __init__(self, design: DesignMatrix, alpha: float, sizes: Ints) -> None:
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


def solve_window(design: DesignMatrix, gram: RunningGram, alpha: float, sizes: Ints, out: Floats) -> int:
    """Write the coefficients at the first size and those close after it. Returns how many; 0 if in doubt.

    The first size is solved afresh. The rest are updates in the coordinates that whiten its Gram matrix.
    """
    size, recipe = int(sizes[0]), design.recipe
    used = slice(0 if recipe.intercept else 1, design.inputs)
    sums = gram.at(size)
    matrix = sums[used, used].copy()
    diagonal = matrix.reshape(-1)[:: len(matrix) + 1]
    spread = diagonal[-design.count :]
    spread += alpha
    trace = spread.sum()
    constant = (diagonal == 0) & recipe.minimum_norm
    diagonal[constant] = trace  # a column that is constant so far gets a zero coefficient
    factor = Cholesky(matrix, diagonal)
    if not factor.is_accurate:
        return 0

    ahead = _close_sizes(design, sizes) - size
    new = design.weighted(slice(size, size + ahead[-1]))
    if recipe.minimum_norm:
        traces = np.append(trace, np.square(new[:, design.features]).sum(axis=1)).cumsum()
        clear = factor.smallest * spread.min() > recipe.clearance(size + len(new), design.count) * traces
        clear[1:] &= np.count_nonzero(new[:, used][:, constant], axis=1) == 0
        if not len(ahead := ahead[ahead < _run_length(clear)]):
            return 0
    start = factor.solve(sums[used, design.inputs :])
    if ahead[-1]:
        whitener, new = factor.whitener(), new[: ahead[-1]]
        whitened = new[:, used] @ whitener.T
        ahead = ahead[ahead <= _run_length(np.einsum("ij,ij->i", whitened, whitened).cumsum() < _MOST_LEVERAGE)]
        residuals = new[: ahead[-1], design.inputs :] - new[: ahead[-1], used] @ start
        moves = _moves(whitened[: ahead[-1]], residuals)[ahead]
        out[: len(ahead), :, used] = (moves.reshape(-1, len(start)) @ whitener).reshape(moves.shape)
    out[: len(ahead), :, used] += start.T
    return len(ahead)


def _close_sizes(design: DesignMatrix, sizes: Ints) -> Ints:
    """The first sizes, up to a gap across which solving afresh is cheaper than updating."""
    longest = min(max(_LONGEST_WINDOW, design.count), WORKSPACE // (design.targets * design.inputs))
    near = sizes[: np.searchsorted(sizes, sizes[0] + longest, side="right")]
    return near[: 1 + _run_length(near[1:] - near[:-1] <= max(_STEP, design.count // 8))]


def _moves(rows: Floats, residuals: Floats) -> Floats:
    """(rows + 1, targets, columns): how far the coefficients have moved after 0, 1, 2... rows.

    With P the inverse Gram matrix and B the next rows, a Cholesky factor of I + B·P·Bᵀ gives all updates.
    """
    columns, targets = rows.shape[1], residuals.shape[1]
    state = np.eye(columns, columns + targets)  # P, then minus the moves so far
    updates = np.zeros((len(rows) + 1, columns + targets))
    for part in pieces(len(rows), _STEP):
        right = rows[part] @ state
        right[:, columns:] += residuals[part]
        inner = right[:, :columns] @ rows[part].T
        inner.reshape(-1)[:: len(inner) + 1] += 1
        lower = lapack.dpotrf(inner.T, lower=1, overwrite_a=1, clean=0)[0]
        solved = blas.dtrsm(1.0, lower, right.T, side=1, lower=1, trans_a=1, overwrite_b=1).T
        state -= solved[:, :columns].T @ solved
        updates[1:][part] = solved
    return np.cumsum(updates[:, columns:, None] * updates[:, None, :columns], axis=0)


def _run_length(holds: Array) -> int:
    return len(holds) if holds.all() else int(holds.argmin())
