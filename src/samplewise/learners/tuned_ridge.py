"""Ridge regression that finds its penalty from the training rows alone."""

from typing import Any, Self

import numpy as np
from sklearn.utils.validation import validate_data

from samplewise.core.arrays import Floats
from samplewise.learners.least_squares import LinearRegressor
from samplewise.learners.weights import check_weights

_PENALTIES = np.logspace(-12, 2, 57)
"""As shares of the largest squared singular value, so that the units of X play no part."""


class TunedRidge(LinearRegressor):
    """Averages the ridge fits of many penalties, each weighted by its evidence (marginal likelihood).

    Picking one penalty by leave-one-out now and then picks almost none near n = d, which leaves a hump. The
    average does not, and it costs one SVD. A row's weight counts as that many copies of the row.

    Parameters
    ----------
    fit_intercept
        False for a model through the origin. The intercept is not penalised.

    Attributes
    ----------
    alpha_
        The penalty with the most evidence, on the scale of `LeastSquares`.

    Examples
    --------
    >>> import samplewise as sw
    >>> sw.TunedRidge().fit([[x] for x in range(10)], range(1, 21, 2)).coef_.round(3).tolist()
    [2.0]
    """

    def __init__(self, fit_intercept: bool = True) -> None:
        self.fit_intercept = fit_intercept

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        X, y = validate_data(self, X, y, dtype=np.float64, y_numeric=True)
        weights = check_weights(sample_weight, len(y))
        x_mean, y_mean = np.zeros(X.shape[1]), 0.0
        if self.fit_intercept:
            x_mean, y_mean = weights @ X / weights.sum(), float(weights @ y / weights.sum())
        root = np.sqrt(weights)
        target = (y - y_mean) * root
        left, singular, right = np.linalg.svd((X - x_mean) * root[:, None], full_matrices=False)
        self.coef_, self.alpha_ = np.zeros(X.shape[1]), np.inf
        if singular[0] > 1e-12 * np.abs(x_mean).max() * root.max() and target.any():
            rows = float(max(weights.sum(), np.count_nonzero(weights))) - bool(self.fit_intercept)
            along = left.T @ target
            alphas = _PENALTIES * singular[0] ** 2
            shares = _evidence(alphas, singular, along, np.sum((target - left @ along) ** 2), rows)
            self.coef_ = right.T @ (shares @ (singular / (singular**2 + alphas[:, None])) * along)
            self.alpha_ = float(alphas[np.argmax(shares)])
        self.intercept_ = float(y_mean - x_mean @ self.coef_)
        return self


def _evidence(alphas: Floats, singular: Floats, along: Floats, unexplained: float, rows: float) -> Floats:
    """Each penalty's share of the evidence, with the noise level integrated out."""
    stretch = 1 + singular**2 / alphas[:, None]
    logs = -(np.log(stretch).sum(axis=1) + rows * np.log(unexplained + (along**2 / stretch).sum(axis=1))) / 2
    # Penalties far below every singular value all give one fit, which must not be counted many times.
    distinct = (1 / stretch * (1 - 1 / stretch)).sum(axis=1)
    shares = np.exp(logs - logs.max()) * distinct
    return shares / shares.sum()
