"""The line through the origin with the least absolute error: a weighted median of the slopes y/x."""

from bisect import bisect_left
from collections import Counter
from itertools import accumulate
from typing import Any, Self

import numpy as np
from sklearn.utils.validation import validate_data

from samplewise.core.arrays import Array, Floats
from samplewise.core.rationals import rational
from samplewise.learners.least_squares import LinearRegressor
from samplewise.learners.weights import check_weights


class LeastAbsolute(LinearRegressor):
    """Minimises Σ weight·|y − βx| for one feature, and among tied slopes takes the smallest.

    Ties are decided in rational arithmetic, with each float read as the decimal that it prints as. If every
    x is 0, so is the slope.

    Examples
    --------
    >>> import samplewise as sw
    >>> sw.LeastAbsolute().fit([[1]] + [[0.1]] * 10, [1] * 11).coef_.tolist()
    [1.0]
    >>> sw.LeastAbsolute().fit([[1]] + [[0.1]] * 11, [1] * 12).coef_.tolist()
    [10.0]
    """

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        X, y = validate_data(self, X, y, dtype=[np.float64, np.float32], y_numeric=True)
        if X.shape[1] != 1:
            raise ValueError(
                f"LeastAbsolute takes one feature, but X has {X.shape[1]}. For more, use scikit-learn's "
                "QuantileRegressor(alpha=0)."
            )
        weights = check_weights(sample_weight, len(y))
        influence = (X[:, 0] != 0) & (weights > 0)
        x, y, weights = X[influence, 0], y[influence].astype(float), weights[influence]
        self.coef_, self.intercept_ = np.array([_median_slope(x, y, weights) if len(x) else 0.0]), 0.0
        return self


def _median_slope(x: Array, y: Floats, weights: Floats) -> float:
    """The first slope, in rising order, at which the running sum of weight·|x| reaches half its total."""
    slopes = y / x
    order = np.argsort(slopes)
    slopes, reach, weights = slopes[order], np.abs(x[order]), weights[order]
    running = np.cumsum(reach * weights)
    doubt = running[-1] * (2 * np.finfo(x.dtype).eps + len(x) * np.finfo(float).eps)
    first, last = np.searchsorted(running, [running[-1] / 2 - doubt, running[-1] / 2 + doubt])
    if slopes[first] == slopes[min(last, len(x) - 1)]:
        return float(slopes[first])
    # Counting equal rows first keeps the rational arithmetic to one product per distinct row.
    rows = Counter(zip(slopes, reach, weights, strict=True))
    exact = list(accumulate(count * rational(size) * rational(w) for (_, size, w), count in rows.items()))
    return float(list(rows)[bisect_left(exact, exact[-1] / 2)][0])
