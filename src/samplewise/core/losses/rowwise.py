"""Losses that give one number per row."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from samplewise.core.arrays import Array, Floats
from samplewise.core.losses.base import RowLoss
from samplewise.core.task import Task

# The clip of scikit-learn's log_loss: a class that the fit rules out costs 36, not infinity.
_SMALLEST_PROBABILITY = np.finfo(float).eps


def squared(task: Task) -> RowLoss:
    return _on_numbers("squared", np.square, task)


def absolute(task: Task) -> RowLoss:
    return _on_numbers("absolute", np.abs, task)


def zero_one(task: Task) -> RowLoss:
    differ = np.not_equal if task.classifier else partial(_nearest_classes_differ, task.classes)
    return RowLoss("zero-one", "prediction", 1.0, differ, differ)


def brier(task: Task) -> RowLoss:
    """As in scikit-learn: (p − y)² for two classes, the sum over classes for more."""
    _require_probabilities("brier", task)
    scale = 0.5 if task.classes is not None and len(task.classes) == 2 else 1.0
    return RowLoss("brier", "probability", 2 * scale, partial(_brier, scale), partial(_brier_between, scale))


def log(task: Task) -> RowLoss:
    _require_probabilities("log", task)
    return RowLoss("log", "probability", np.inf, _log)


def from_function(function: Callable[[Any, Any], Any], task: Task) -> RowLoss:
    name = getattr(function, "__name__", type(function).__name__).strip("<>")
    # A user's function named `squared` must not be read as our loss of that name.
    return RowLoss(f"custom ({name})", "prediction", np.inf, partial(_call, function, task))


def _on_numbers(name: str, penalty: np.ufunc, task: Task) -> RowLoss:
    if task.classifier and task.classes is not None and task.classes.dtype.kind not in "fiub":
        raise ValueError(f"{name} loss needs a numeric target; for labels use 'zero-one', 'brier' or 'log'.")
    distance = partial(_distance, penalty, task)
    return RowLoss(name, "prediction", np.inf, distance, distance)


def _distance(penalty: np.ufunc, task: Task, y: Array, predictions: Array) -> Floats:
    gap = np.subtract(task.decode(predictions), task.decode(y), dtype=float)
    return penalty(gap, out=gap)


def _nearest_classes_differ(classes: Any, y: Array, predictions: Array) -> Array:
    midpoints = (classes[1:].astype(float) + classes[:-1]) / 2
    return np.searchsorted(midpoints, y) != np.searchsorted(midpoints, predictions)


def _brier(scale: float, y: Array, probabilities: Floats) -> Floats:
    return _brier_between(scale, np.eye(probabilities.shape[-1])[y], probabilities)


def _brier_between(scale: float, first: Floats, second: Floats) -> Floats:
    gap = first - second
    return scale * np.einsum("...c,...c->...", gap, gap)


def _log(y: Array, probabilities: Floats) -> Floats:
    return -np.log(np.clip(probabilities[:, np.arange(len(y)), y], _SMALLEST_PROBABILITY, 1))


def _call(function: Callable[[Any, Any], Any], task: Task, y: Array, predictions: Array) -> Floats:
    labels = task.decode(y)
    losses = np.empty(predictions.shape)
    for i, prediction in enumerate(predictions):
        row = np.asarray(function(labels, task.decode(prediction)), dtype=float)
        if row.shape != y.shape:
            raise ValueError(
                f"The loss function must return one loss per row, shape {y.shape}, but returned shape "
                f"{row.shape}. For a metric of the whole test set, pass sklearn.metrics.make_scorer(metric), "
                "with greater_is_better=False if it is an error."
            )
        losses[i] = row
    return losses


def _require_probabilities(name: str, task: Task) -> None:
    if not task.classifier or "probability" not in task.outputs:
        raise ValueError(
            f"{name} loss needs probabilities, but the model has no predict_proba. "
            "Use 'zero-one' or 'auc', or wrap a classifier in CalibratedClassifierCV."
        )
