"""A distribution and a loss, in the form that enumeration needs."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Sequence
from fractions import Fraction
from functools import cached_property
from itertools import pairwise
from numbers import Integral
from typing import Any

import numpy as np
from flint import fmpq

from samplewise.core.arrays import Array, Floats, Ints
from samplewise.core.losses import RowLoss, make_loss, make_task
from samplewise.core.sizes import check_sizes
from samplewise.exact.arithmetic import dot, to_fmpq
from samplewise.sources.discrete import Discrete


def check_discrete(discrete: Any) -> Discrete:
    if (support := getattr(discrete, "support", None)) is None:
        raise ValueError(
            f"Exact results need a Discrete(X, y, p), not {type(discrete).__name__}. For a table or a "
            "simulator, use learning_curve."
        )
    return support


def check_size(size: Any) -> Ints:
    """One size, as a list of sizes."""
    if not isinstance(size, Integral):
        raise ValueError(f"size must be one whole number of rows, not {size!r}.")
    return check_sizes([size])


class Problem:
    """The distinct points of positive probability. `rows` are their positions in the source."""

    def __init__(self, estimator: Any, discrete: Any, loss: Any) -> None:
        self.source = source = check_discrete(discrete)
        self.task = make_task(estimator, source.y, [loss])
        self.loss = make_loss(loss, self.task)
        self.scale = self.loss.scale
        first: dict[Any, int] = {}
        merged: defaultdict[int, Fraction] = defaultdict(Fraction)
        for row, point in enumerate(zip(source.exact_X, source.exact_y or source.y, strict=True)):
            if share := source.exact_p[row]:
                merged[first.setdefault(point, row)] += share
        self.rows = np.array(list(merged))
        self.exact_p = list(map(to_fmpq, merged.values()))
        self.p: Floats = np.array(list(merged.values()), float)
        self.y = self.task.encode(source.y[self.rows])
        self.points = len(self.rows)

    @cached_property
    def exact_X(self) -> list[list[fmpq]]:
        return [list(map(to_fmpq, self.source.exact_X[row])) for row in self.rows.tolist()]

    @cached_property
    def exact_y(self) -> list[fmpq]:
        assert self.source.exact_y is not None
        return [to_fmpq(self.source.exact_y[row]) for row in self.rows.tolist()]

    @cached_property
    def largest_y(self) -> float:
        return float(np.abs(self.source.y.astype(float)).max())

    @cached_property
    def midpoints(self) -> list[fmpq]:
        """Under zero-one loss, a regressor's prediction changes class just above each of these."""
        return [to_fmpq((a + b) / 2) for a, b in pairwise(sorted(set(self.source.exact_y or ())))]

    def exact_risk(self, residuals: Sequence[fmpq]) -> fmpq:
        """The risk of a regressor whose predictions are y + `residuals`."""
        return dot(self.exact_p, self._exact_losses(residuals))

    def _exact_losses(self, residuals: Sequence[fmpq]) -> list[fmpq]:
        if power := self.scale.power:
            return [abs(residual) ** power for residual in residuals]
        truths = self.nearest_classes([fmpq(0)] * self.points)
        return [fmpq(int(a != b)) for a, b in zip(self.nearest_classes(residuals), truths, strict=True)]

    def nearest_classes(self, residuals: Sequence[fmpq]) -> list[int]:
        return [bisect_left(self.midpoints, y + gap) for y, gap in zip(self.exact_y, residuals, strict=True)]

    def rounded(self, residuals: Sequence[fmpq]) -> Floats:
        """Exact residuals as floats. Under zero-one loss they move to the class, where no tie is left."""
        if self.scale.error_rate and self.task.classes is not None:
            return self.task.classes[self.nearest_classes(residuals)].astype(float) - self.y
        return np.array([float(residual) for residual in residuals])

    def losses(self, predictions: Array) -> Floats:
        """Row losses as (points, models), from predictions of shape (points, models[, classes])."""
        assert isinstance(self.loss, RowLoss)
        points, models = predictions.shape[:2]
        # Laid end to end, all models are one call of the user's loss function.
        flat = predictions.reshape(1, points * models, *predictions.shape[2:])
        return self.loss.per_row(np.repeat(self.y, models), flat).reshape(points, models).astype(float)
