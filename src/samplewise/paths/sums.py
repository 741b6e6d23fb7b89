"""Sums over growing prefixes. Each row is visited once, however many sizes there are."""

from collections.abc import Callable
from typing import Any

import numpy as np
from scipy.sparse import csc_array, issparse

from samplewise.core.arrays import Floats, Ints
from samplewise.paths.inputs import row_pieces


class RunningGram:
    """AᵀA for the first rows of A, which `rows` hands out by slices. Sizes must not fall."""

    def __init__(self, rows: Callable[[slice], Floats], width: int) -> None:
        self._rows, self._width, self._done = rows, width, 0
        self._gram: Any = 0.0  # a wide table may never need the matrix

    def at(self, size: int) -> Floats:
        for part in row_pieces(size, self._width, self._done):
            rows = self._rows(part)
            self._gram += rows.T @ rows
        self._done = size
        return self._gram


class RunningSums:
    """Weighted column sums of the first rows, for each class. Sizes must not fall.

    Args:
        rows: Hands out rows by slices, dense or sparse.
        labels: Each row's class, below `classes`; None puts all rows in one class.
    """

    def __init__(
        self,
        rows: Callable[[slice], Any],
        width: int,
        weights: Floats | None = None,
        labels: Ints | None = None,
        classes: int = 1,
    ) -> None:
        self._rows, self._weights, self._labels = rows, weights, labels
        self._total, self._done = np.zeros((classes, width)), 0

    def at(self, sizes: Ints) -> Floats:
        """(sizes, classes, width)"""
        classes, width = self._total.shape
        sums = np.zeros((len(sizes) * classes, width))
        for part in row_pieces(sizes[-1], width, self._done):
            count = part.stop - part.start
            step = np.searchsorted(sizes, np.arange(part.start, part.stop), side="right")
            cells = (step - step[0]) * classes + (0 if self._labels is None else self._labels[part])
            weights = np.ones(count) if self._weights is None else self._weights[part]
            reached = sums[step[0] * classes : (step[-1] + 1) * classes]
            adder = csc_array((weights, cells, np.arange(count + 1)), shape=(len(reached), count))
            added = adder @ self._rows(part)
            reached += added.toarray() if issparse(added) else added
        totals = sums.reshape(len(sizes), classes, width)
        for total in totals:  # several times faster than cumsum along a first axis
            total += self._total
            self._total = total
        self._total, self._done = self._total.copy(), int(sizes[-1])
        return totals


def first_rows(labels: Ints, classes: int, weights: Floats | None = None) -> Ints:
    """Where each class first appears, with a positive weight if given; `len(labels)` if it never does."""
    rows = np.arange(len(labels)) if weights is None else np.flatnonzero(weights[: len(labels)])
    first = np.full(classes, len(labels))
    np.minimum.at(first, labels[rows], rows)
    return first
