"""Trains any estimator on the newest rows alone."""

from numbers import Integral
from typing import Any, Self

import numpy as np

from samplewise.learners.wrapper import RowChooser, each_class_first


class RecentWindow(RowChooser):
    """Fits `estimator` on the newest `rows` rows. A class that they lack gets its newest row swapped in.

    Args:
        estimator: Any estimator or pipeline.
        rows: How many rows to keep.
        newest: Where the newest rows are in X, "last" or "first". A curve with `time` puts them first.

    >>> import samplewise as sw
    >>> model = sw.RecentWindow(sw.LeastSquares(), rows=2).fit([[0], [0], [0]], [9, 1, 1])
    >>> model.predict([[0]]).tolist()
    [1.0]
    """

    def __init__(self, estimator: Any, rows: int = 1000, *, newest: str = "last") -> None:
        self.estimator = estimator
        self.rows = rows
        self.newest = newest

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        if not isinstance(self.rows, Integral) or self.rows < 1:
            raise ValueError(f"rows must be a whole number of at least 1, not {self.rows!r}.")
        if self.newest not in ("first", "last"):
            raise ValueError(f"newest must be 'first' or 'last', not {self.newest!r}.")
        X, y, weights = self._checked(X, y, sample_weight)
        order, count = np.arange(len(y))[:: 1 if self.newest == "first" else -1], int(self.rows)
        if self._classifies():
            order, count = each_class_first(order, y), max(count, len(np.unique(y)))
        self._adopt(self._fit_on(np.sort(order[:count]), X, y, weights))
        return self
