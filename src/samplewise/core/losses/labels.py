"""Losses on a predicted class, or on the probabilities of the classes."""

from dataclasses import replace
from typing import Any

import numpy as np
from sklearn.metrics import make_scorer, zero_one_loss

from samplewise.core.arrays import Array, Floats
from samplewise.core.losses.base import RowLoss
from samplewise.core.losses.scale import Scale
from samplewise.core.task import Task

# The clip of scikit-learn's log_loss: a class that the fit rules out costs 36, not infinity.
_SMALLEST_PROBABILITY = np.finfo(float).eps


class ZeroOne(RowLoss):
    """A regressor's prediction counts as the class nearest to it."""

    scale = Scale("zero-one", "error rate", ceiling=1.0, error_rate=True, quadratic=True)
    scorers = ("accuracy",)
    on_labels = has_split = True

    @classmethod
    def twins(cls) -> list[Any]:
        return [*super().twins(), make_scorer(zero_one_loss, greater_is_better=False)]

    def per_row(self, y: Array, predictions: Array) -> Array:
        return self.task.nearest_class(y) != self.task.nearest_class(predictions)


class ProbabilityLoss(RowLoss):
    output = "probability"
    on_labels = needs_probabilities = True

    def __init__(self, task: Task) -> None:
        if not task.classifier or "probability" not in task.outputs:
            raise ValueError(
                f"{self.name} loss needs probabilities, but the model has no predict_proba. "
                "Use 'zero-one' or 'auc', or wrap a classifier in CalibratedClassifierCV."
            )
        super().__init__(task)


class Brier(ProbabilityLoss):
    """As in scikit-learn: (p − y)² for two classes, the sum over classes for more."""

    scale = Scale("brier", "Brier score", ceiling=2.0, quadratic=True)
    scorers = ("neg_brier_score",)
    has_split = True

    def __init__(self, task: Task) -> None:
        super().__init__(task)
        if task.classes is not None and len(task.classes) == 2:
            self.scale = replace(self.scale, ceiling=1.0)

    def per_row(self, y: Array, predictions: Array) -> Floats:
        return self.between(np.eye(predictions.shape[-1])[y], predictions)

    def between(self, first: Array, second: Array) -> Floats:
        gap = first - second
        return self.scale.ceiling / 2 * np.einsum("...c,...c->...", gap, gap)


class Log(ProbabilityLoss):
    scale = Scale("log", "log loss", likelihood=True)
    scorers = ("neg_log_loss",)
    largest_value = float(np.ceil(-np.log(_SMALLEST_PROBABILITY)))

    def per_row(self, y: Array, predictions: Array) -> Floats:
        return -np.log(np.clip(predictions[:, np.arange(len(y)), y], _SMALLEST_PROBABILITY, 1))
