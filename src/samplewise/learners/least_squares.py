"""Least squares that keeps the minimum-norm solution, and with it the peak at n ≈ d."""

from numbers import Real
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, RegressorMixin
from sklearn.utils.validation import check_is_fitted, validate_data

from samplewise.core.arrays import Floats
from samplewise.learners.weights import check_weights


class LinearRegressor(RegressorMixin, BaseEstimator):
    """What our linear models share."""

    coef_: Floats
    intercept_: float

    def predict(self, X: Any) -> Floats:
        check_is_fitted(self)
        return validate_data(self, X, dtype=np.float64, reset=False) @ self.coef_ + self.intercept_


class LeastSquares(LinearRegressor):
    """Minimises Σ weight·(y − β·x − intercept)² + alpha·‖β‖², and among ties takes the smallest ‖β‖.

    It drops only directions that are zero to machine precision. `LinearRegression` cuts off earlier, which
    acts as a hidden penalty on nearly collinear features.

    Parameters
    ----------
    alpha
        The ridge penalty. The intercept is not penalised.
    fit_intercept
        False for a model through the origin.

    Examples
    --------
    >>> import samplewise as sw
    >>> sw.LeastSquares(fit_intercept=False).fit([[1, 1]], [2]).coef_.round(6).tolist()
    [1.0, 1.0]
    """

    def __init__(self, alpha: float = 0.0, fit_intercept: bool = True) -> None:
        self.alpha = alpha
        self.fit_intercept = fit_intercept

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        if not isinstance(self.alpha, Real) or not 0 <= float(self.alpha) < np.inf:
            raise ValueError(f"alpha must be a finite number of at least 0, not {self.alpha!r}.")
        # Any word counts as true, which is wrong of "no".
        if not isinstance(self.fit_intercept, bool | np.bool_):
            raise ValueError(f"fit_intercept must be True or False, not {self.fit_intercept!r}.")
        X, y = validate_data(self, X, y, dtype=np.float64, y_numeric=True)
        weights = check_weights(sample_weight, len(y))
        x_mean, y_mean = np.zeros(X.shape[1]), 0.0
        if self.fit_intercept:
            # Measuring from one of the rows first makes a constant column exactly zero.
            origin = X[np.argmax(weights > 0)]
            X = X - origin
            shift = np.average(X, axis=0, weights=weights)
            X, x_mean, y_mean = X - shift, origin + shift, float(np.average(y, weights=weights))
        root = np.sqrt(weights)
        left, singular, right = np.linalg.svd(X * root[:, None], full_matrices=False)
        kept = singular > singular[0] * max(X.shape) * np.finfo(float).eps
        kept[np.count_nonzero(weights) - bool(self.fit_intercept) :] = False  # centring uses up one row
        gain = singular[kept] / (singular[kept] ** 2 + float(self.alpha))
        self.coef_ = right[kept].T @ (gain * (left[:, kept].T @ ((y - y_mean) * root)))
        self.intercept_ = float(y_mean - x_mean @ self.coef_)
        self.rank_ = int(kept.sum())
        return self
