"""The common scorers of scikit-learn, for many weightings of the rows at once.

A default curve with its jackknife takes some 35,000 scores, and a call of a scorer costs milliseconds in checks alone.
Each formula takes the target, one model's output and weights as (weightings, rows), where 0 leaves a row out. Classes
are numbered from 0, and of two the positive is 1. It gives NaN where the scorer has a rule of its own.
"""

from collections.abc import Callable
from functools import partial

import numpy as np

from samplewise.core.arrays import Array, Floats

Formula = Callable[[Array, Array, Floats], Floats]

_RATIOS: dict[str, Callable[[Floats, Floats, Floats], tuple[Floats, Floats]]] = {
    "precision": lambda hits, true, predicted: (hits, predicted),
    "recall": lambda hits, true, predicted: (hits, true),
    "f1": lambda hits, true, predicted: (2 * hits, true + predicted),
    "jaccard": lambda hits, true, predicted: (hits, true + predicted - hits),
}


def _counts(y: Array, given: Array, weights: Floats) -> tuple[Floats, Floats, Floats]:
    """The weight of each class's hits, true rows and predicted rows, as (weightings, classes)."""
    classes = max(y.max(), given.max(), 1) + 1

    def by_class(labels: Array, masses: Floats) -> Floats:
        return np.array([np.bincount(labels, each, classes) for each in masses])

    return by_class(y, weights * (y == given)), by_class(y, weights), by_class(given, weights)


def _averaged(measure: str, average: str, y: Array, given: Array, weights: Floats) -> Floats:
    hits, true, predicted = _counts(y, given, weights)
    above, below = _RATIOS[measure](hits, true, predicted)
    by_class = np.nan_to_num(above / below)
    if not average:
        return by_class[:, 1]
    shares = true if average == "_weighted" else true + predicted > 0
    return (by_class * shares).sum(axis=1) / shares.sum(axis=1)


def _balanced_accuracy(y: Array, given: Array, weights: Floats) -> Floats:
    hits, true, _ = _counts(y, given, weights)
    return np.nansum(hits / true, axis=1) / (true > 0).sum(axis=1)


def _matthews(y: Array, given: Array, weights: Floats) -> Floats:
    hits, true, predicted = (part / weights.sum(axis=1, keepdims=True) for part in _counts(y, given, weights))
    spread = (1 - (true**2).sum(axis=1)) * (1 - (predicted**2).sum(axis=1))
    varies = ((true > 0).sum(axis=1) > 1) & ((predicted > 0).sum(axis=1) > 1)
    return np.where(varies, (hits - true * predicted).sum(axis=1) / np.sqrt(spread), 0)


def _average_precision(y: Array, given: Array, weights: Floats) -> Floats:
    if given.shape[1] != 2:
        return np.full(len(weights), np.nan)
    order = np.argsort(-given[:, 1])
    scores, weights = given[order, 1], weights[:, order]
    ends = np.append(scores[1:] != scores[:-1], True)
    found, called = ((weights * kept).cumsum(axis=1)[:, ends] for kept in (y[order], 1))
    return np.nansum(np.diff(found, prepend=0) * found / called, axis=1) / found[:, -1]


def _r2(y: Array, given: Array, weights: Floats) -> Floats:
    means = weights @ y / weights.sum(axis=1)
    varies = np.where(weights > 0, y, -np.inf).max(axis=1) > np.where(weights > 0, y, np.inf).min(axis=1)
    return np.where(varies, 1 - weights @ (y - given) ** 2 / (weights * (y - means[:, None]) ** 2).sum(axis=1), np.nan)


def _negative_rmse(y: Array, given: Array, weights: Floats) -> Floats:
    return -np.sqrt(weights @ (y - given) ** 2 / weights.sum(axis=1))


FOR_CLASSES: dict[str, Formula] = {
    **{
        measure + average: partial(_averaged, measure, average)
        for measure in _RATIOS
        for average in ("", "_macro", "_weighted")
    },
    "balanced_accuracy": _balanced_accuracy,
    "matthews_corrcoef": _matthews,
    "average_precision": _average_precision,
}
FOR_QUANTITIES: dict[str, Formula] = {"r2": _r2, "neg_root_mean_squared_error": _negative_rmse}
