"""Trains any estimator on the newest rows alone."""

from numbers import Integral
from typing import Any, Self

import numpy as np

from samplewise.learners.wrapper import RowChooser, each_class_first


class RecentWindow(RowChooser):
    """Fits `estimator` on the newest `rows` rows. A class that they lack gets its newest row swapped in.

    X must run from oldest to newest, as it does in a curve with `time`.

    Parameters
    ----------
    estimator
        Any estimator or pipeline.
    rows
        How many rows to keep.

    Examples
    --------
    >>> import samplewise as sw
    >>> model = sw.RecentWindow(sw.LeastSquares(), rows=2).fit([[0], [0], [0]], [9, 1, 1])
    >>> model.predict([[0]]).tolist()
    [1.0]
    """

    def __init__(self, estimator: Any, rows: int = 1000) -> None:
        self.estimator = estimator
        self.rows = rows

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        if not isinstance(self.rows, Integral) or self.rows < 1:
            raise ValueError(f"rows must be a whole number of at least 1, not {self.rows!r}.")
        X, y, weights = self._checked(X, y, sample_weight)
        order, count = np.arange(len(y))[::-1], int(self.rows)
        if self._classifies():
            order, count = each_class_first(order, y), max(count, len(np.unique(y)))
        self._adopt(self._fit_on(np.sort(order[:count]), X, y, weights))
        return self
