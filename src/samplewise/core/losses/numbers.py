"""Losses on the gap between a number and its prediction."""

from abc import abstractmethod

import numpy as np

from samplewise.core.arrays import Array, Floats
from samplewise.core.losses.base import RowLoss
from samplewise.core.losses.scale import Scale
from samplewise.core.task import Task


class GapLoss(RowLoss):
    def __init__(self, task: Task) -> None:
        if task.classifier and task.classes is not None and task.classes.dtype.kind not in "fiub":
            raise ValueError(f"{self.name} loss needs a numeric target; for labels use 'zero-one', 'brier' or 'log'.")
        super().__init__(task)

    @abstractmethod
    def of_gap(self, gap: Floats) -> Floats:
        """The loss of each prediction minus its target. `gap` may be overwritten."""

    @abstractmethod
    def centre(self, values: Floats, shares: Floats) -> float:
        """The number with the least loss on these sorted values."""

    def per_row(self, y: Array, predictions: Array) -> Floats:
        return self.of_gap(np.subtract(self.task.decode(predictions), self.task.decode(y), dtype=float))

    def constant_risk(self, values: Array, shares: Floats) -> float:
        numbers = self.task.decode(values).astype(float)
        return float(self.of_gap(self.centre(numbers, shares) - numbers) @ shares)


class Squared(GapLoss):
    scale = Scale("squared", "mean squared error", power=2, quadratic=True)
    scorers = ("neg_mean_squared_error",)
    has_split = True

    def of_gap(self, gap: Floats) -> Floats:
        return np.square(gap, out=gap)

    def centre(self, values: Floats, shares: Floats) -> float:
        return float(np.average(values, weights=shares))


class Absolute(GapLoss):
    scale = Scale("absolute", "mean absolute error", power=1)
    scorers = ("neg_mean_absolute_error",)
    has_split = True

    def of_gap(self, gap: Floats) -> Floats:
        return np.abs(gap, out=gap)

    def centre(self, values: Floats, shares: Floats) -> float:
        return float(np.quantile(values, 0.5, weights=shares, method="inverted_cdf"))
