"""The members that add up the columns' effects."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from scipy.linalg.lapack import dposv
from scipy.sparse import csr_array, issparse

from samplewise.core.arrays import Array
from samplewise.learners.blend.features import BEYOND, View
from samplewise.learners.blend.folds import Folds
from samplewise.learners.sparse import column_means

_KNOTS = (0.2, 0.4, 0.6, 0.8)
_PENALTIES = (0.03, 0.5, 5, 20, 60, 200, 2000)
_MOST_ROWS = 30_000  # more would hardly move so few coefficients
_STEPS = 24  # of partial least squares, at most


class Additive:
    """Ridge on a broken line in each feature, with the penalty that does best on the held-out rows."""

    def __init__(self, views: list[View], Y: Array, folds: Folds) -> None:
        fits, errors = [], np.zeros(len(_PENALTIES))
        for view, train, held in zip(views, folds.train, folds.held, strict=True):
            train, held = train[:_MOST_ROWS], held[:_MOST_ROWS]
            known, new = (np.hstack(list(_terms(view.of(rows))), dtype=float) for rows in (train, held))
            weights = folds.weights[train]
            centre, mean = weights @ known / weights.sum(), weights @ Y[train] / weights.sum()
            known -= centre
            known *= (roots := np.sqrt(weights)[:, None])
            slopes = _ridge(known, Y[train] * roots)
            misses = np.square((new - centre) @ slopes + mean - Y[held]).sum(axis=2)
            errors += np.average(misses, axis=1, weights=folds.weights[held]) / len(views)
            fits.append((slopes.astype(np.float32), (mean - centre @ slopes).astype(np.float32)))
        self._fits = [(slopes[errors.argmin()].copy(), offsets[errors.argmin()]) for slopes, offsets in fits]
        self.error = float(errors.min())

    def predict(self, fold: int, view: View) -> Array:
        slopes, total = self._fits[fold]
        for term in _terms(view):
            total, slopes = total + term @ slopes[: term.shape[1]], slopes[term.shape[1] :]
        return total


def _ridge(X: Array, Y: Array) -> Array:
    """The slopes under each penalty, from the products of the rows or of the columns, whichever are fewer."""
    is_wide = X.shape[1] > len(X)
    gram, right = (X @ X.T, Y) if is_wide else (X.T @ X, X.T @ Y)
    identity = np.eye(len(gram))
    solved = np.array([dposv((gram + penalty * identity).T, right, lower=True)[1] for penalty in _PENALTIES])
    return X.T @ solved if is_wide else solved


def _terms(view: View) -> Iterator[Array]:
    """Scaled so that one penalty suits them all."""
    yield from (0.8 * view.values, 2.5 * view.curves)
    yield from (np.abs(view.curves - knot) for knot in _KNOTS)


class Linear:
    """Partial least squares on every column of a wide table, stopped where it does best on the held-out rows."""

    def __init__(self, X: Any, categories: list[int], folds: Folds) -> None:
        fills = column_means(X) if issparse(X) else X.mean(axis=0)  # dense rows come filled
        low, high = (X.nanmin(axis=0).toarray(), X.nanmax(axis=0).toarray()) if issparse(X) else (X.min(0), X.max(0))
        low, high = np.nan_to_num([low, high]).reshape(2, -1)
        self._limits = fills, low - BEYOND * (high - low), high + BEYOND * (high - low)
        X, Y = _within(X, *self._limits) if issparse(X) else X, folds.Y
        mean, squares, filled = (np.asarray(each.mean(axis=0)).ravel() for each in (X, X * X, X != 0))
        variance = squares - mean**2
        variance[categories] = 0
        # Standardised, but for a rare column such as a word, which counts for less.
        gains = (np.sqrt(filled) / np.where(variance > 1e-12 * squares, variance, np.inf))[:, None]
        self._fits, errors = [], np.zeros(_STEPS)
        for fold, held in enumerate(folds.held):
            weights, steps = (folds.weights * (folds.lots != fold))[:, None], []
            centre, offset = (X.T @ weights).T / weights.sum(), (weights * Y).sum(axis=0) / weights.sum()
            residuals, slopes, direction, last = Y - offset, 0.0, 0.0, np.inf
            for step in range(_STEPS):  # conjugate gradients, for all outputs at once
                gradient = X.T @ (weights * residuals)
                size = (gains * gradient**2).sum(axis=0) + 1e-30
                direction, last = gains * gradient + size / last * direction, size
                change = X @ direction - centre @ direction
                length = size / ((weights * change**2).sum(axis=0) + 1e-9 * size)
                slopes, residuals = slopes + length * direction, residuals - length * change
                errors[step] += np.square(residuals[held]).sum(axis=1) @ folds.weights[held]
                steps.append(slopes)
            self._fits.append((steps[errors.argmin()], offset - centre @ steps[errors.argmin()]))

    def predict(self, fold: int, X: Any) -> Array:
        return _within(X, *self._limits) @ self._fits[fold][0] + self._fits[fold][1]


def _within(X: Any, fills: Array, low: Array, high: Array) -> Any:
    """Without gaps, and without values far outside those of a column, which a line would follow without end."""
    if not issparse(X):
        return np.where(np.isnan(X), fills, X).clip(low, high)
    data = _within(X.data, fills[X.indices], low[X.indices], high[X.indices])
    return csr_array((data, X.indices, X.indptr), X.shape)
