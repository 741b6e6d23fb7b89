"""The members that add up the columns' effects."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from scipy.linalg.lapack import dposv
from scipy.sparse import csr_array, issparse

from samplewise.core.arrays import Array
from samplewise.learners.blend.features import View
from samplewise.learners.blend.folds import Folds

_KNOTS = (0.2, 0.4, 0.6, 0.8)
_PENALTIES = (0.03, 0.5, 5, 20, 60, 200, 2000)
_MOST_ROWS = 30_000  # more would hardly move so few coefficients
_STEPS = 24


class Additive:
    """Ridge on a broken line in each feature, with the penalty that does best on the held-out rows."""

    def __init__(self, views: list[View], curved: list[Array], Y: Array, folds: Folds) -> None:
        self._curved, fits, errors = curved, [], np.zeros(len(_PENALTIES))
        for fold, view in enumerate(views):
            train, held = folds.train[fold][:_MOST_ROWS], folds.held[fold][:_MOST_ROWS]
            known, new = (np.hstack(list(self._terms(fold, view.of(rows))), dtype=float) for rows in (train, held))
            weights = folds.weights[train]
            centre, mean, roots = (
                weights @ known / weights.sum(),
                weights @ Y[train] / weights.sum(),
                weights[:, None] ** 0.5,
            )
            known = (known - centre) * roots
            gram, moments, identity = known.T @ known, known.T @ (Y[train] * roots), np.eye(len(centre))
            slopes = np.array([dposv(gram + penalty * identity, moments)[1] for penalty in _PENALTIES])
            errors += np.square((new - centre) @ slopes + mean - Y[held]).sum(axis=2) @ folds.weights[held]
            fits.append((slopes, mean - centre @ slopes))
        self._fits = [(slopes[errors.argmin()], offsets[errors.argmin()]) for slopes, offsets in fits]
        self.error = errors.min() / sum(folds.weights[held[:_MOST_ROWS]].sum() for held in folds.held)

    def predict(self, fold: int, view: View) -> Array:
        slopes, total = self._fits[fold]
        for term in self._terms(fold, view):
            total, slopes = total + term @ slopes[: term.shape[1]], slopes[term.shape[1] :]
        return total

    def _terms(self, fold: int, view: View) -> Iterator[Array]:
        positions = view.positions[:, self._curved[fold]]
        yield from (0.8 * view.values, 2.5 * positions)
        yield from (np.abs(positions - knot) for knot in _KNOTS)


class Linear:
    """Partial least squares on every column of a wide table, stopped where it does best on the held-out rows."""

    def __init__(self, X: Any, categories: list[int], Y: Array, folds: Folds) -> None:
        X = _without_gaps(X)
        mean, squares, filled = (np.asarray(each.mean(axis=0)).ravel() for each in (X, X * X, X != 0))
        variance = squares - mean**2
        variance[categories] = 0
        # Standardised, but for a rare column such as a word, which counts for less.
        gains = (np.sqrt(filled) / np.where(variance > 1e-12 * squares, variance, np.inf))[:, None]
        fits, errors = [], np.zeros(_STEPS)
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
            fits.append((steps[errors.argmin()], offset - centre @ steps[errors.argmin()]))
        self._fits = fits

    def predict(self, fold: int, X: Any) -> Array:
        return _without_gaps(X) @ self._fits[fold][0] + self._fits[fold][1]


def _without_gaps(X: Any) -> Any:
    if issparse(X):
        return csr_array((np.nan_to_num(X.data), X.indices, X.indptr), X.shape)
    return np.nan_to_num(X) if np.isnan(X).any() else X
