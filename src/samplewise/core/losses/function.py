"""A user's function `(y, prediction)` as a loss."""

from collections.abc import Callable
from typing import Any

import numpy as np

from samplewise.core.arrays import Array, Floats
from samplewise.core.losses.base import RowLoss
from samplewise.core.losses.scale import Scale
from samplewise.core.task import Task


class FunctionLoss(RowLoss):
    def __init__(self, task: Task, function: Callable[[Any, Any], Any]) -> None:
        # A user's function named `squared` must not be read as our loss of that name.
        name = f"custom ({getattr(function, '__name__', type(function).__name__).strip('<>')})"
        self.task, self.scale, self._function = task, Scale(name, name), function

    def per_row(self, y: Array, predictions: Array) -> Floats:
        labels = self.task.decode(y)
        losses = np.empty(predictions.shape)
        for i, prediction in enumerate(predictions):
            try:
                row = np.asarray(self._function(labels, self.task.decode(prediction)), dtype=float)
            except (ValueError, ArithmeticError):
                # If even perfect predictions fail, that is an error. Otherwise it costs this one fit.
                row = np.full(np.shape(self._function(labels, labels)), np.nan)
            if row.shape != y.shape:
                raise ValueError(
                    f"The loss function must return one loss per row, shape {y.shape}, but returned shape "
                    f"{row.shape}. For a metric of the whole test set, pass sklearn.metrics.make_scorer(metric), "
                    "with greater_is_better=False if it is an error."
                )
            losses[i] = row
        return losses
