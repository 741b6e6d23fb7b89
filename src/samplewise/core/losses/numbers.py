"""Losses on a number and its prediction."""

from abc import abstractmethod

import numpy as np
from scipy.special import xlogy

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


class Quantile(GapLoss):
    scale = Scale("quantile", "pinball loss")
    has_setting = True

    def __init__(self, task: Task, level: float = 0) -> None:
        if not 0 < level < 1:
            raise ValueError("Name the quantile by a number between 0 and 1, as in 'quantile 0.9'.")
        super().__init__(task)
        self.scale, self._level = self.scale.at(level), level

    def of_gap(self, gap: Floats) -> Floats:
        return gap * ((gap > 0) - self._level)

    def centre(self, values: Floats, shares: Floats) -> float:
        return float(np.quantile(values, self._level, weights=shares, method="inverted_cdf"))


class Tweedie(RowLoss):
    """The deviance of a target whose variance goes as this power of its mean."""

    scale = Scale("tweedie", "Tweedie deviance")
    has_setting = True
    _power = 1.5

    def __init__(self, task: Task, power: float | None = None) -> None:
        if power is not None:
            self.scale, self._power = self.scale.at(power), power
        if self._power < 1:
            raise ValueError("Name a power of at least 1, as in 'tweedie 1.5'.")
        if not task.extremes or task.extremes[0] < 0 or (task.extremes[0] == 0 and self._power >= 2):
            least = "above 0" if self._power >= 2 else "of at least 0"
            raise ValueError(f"The {self.scale.risk_name} needs a regressor and targets {least}. Use the loss squared.")
        super().__init__(task)

    def per_row(self, y: Array, predictions: Array) -> Floats:
        mean, p = np.where(predictions <= 0, self.task.least_prediction, predictions), self._power
        if p == 1:
            return 2 * (xlogy(y, y / mean) - y + mean)
        if p == 2:
            return 2 * (y / mean - np.log(y / mean) - 1)
        return 2 * (y ** (2 - p) / (1 - p) / (2 - p) - y * mean ** (1 - p) / (1 - p) + mean ** (2 - p) / (2 - p))


class Poisson(Tweedie):
    scale, has_setting, _power = Scale("poisson", "Poisson deviance"), False, 1


class Gamma(Tweedie):
    scale, has_setting, _power = Scale("gamma", "gamma deviance"), False, 2
