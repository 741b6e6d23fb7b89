"""Sees through a pipeline whose first steps only impute means and standardise."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from sklearn.impute import SimpleImputer
from sklearn.preprocessing import StandardScaler

from samplewise.core.arrays import Floats, Ints
from samplewise.learners.fitting import steps_of
from samplewise.learners.sparse import Densifier, SparseScaler

EPSILON = float(np.finfo(float).eps)


@dataclass(frozen=True)
class Preparation:
    impute: bool = False
    keep_empty: bool = False
    centre: bool = False
    scale: bool = False

    def suits(self, intercept: bool) -> bool:
        """Scaling without centring leaves means, and constant columns, that only an intercept makes irrelevant."""
        return intercept or self.centre or not self.scale


def unwrap(estimator: Any) -> tuple[Preparation, Any]:
    """The preparation and the model after it. A pipeline with any other step is returned whole."""
    *steps, model = steps_of(estimator, subclasses=False)[densifies(estimator) :]
    imputer = steps.pop(0) if steps and _imputes_means(steps[0]) else None
    scaler = steps.pop(0) if steps and type(steps[0]) in (StandardScaler, SparseScaler) else None
    if steps:
        return Preparation(), estimator
    return Preparation(
        impute=imputer is not None,
        keep_empty=imputer is not None and bool(imputer.keep_empty_features),
        centre=scaler is not None and bool(scaler.with_mean),
        scale=scaler is not None and bool(scaler.with_std),
    ), model


def densifies(estimator: Any) -> bool:
    """Whether the first step makes sparse rows dense, as reading them in pieces does."""
    steps = steps_of(estimator, subclasses=False)
    return len(steps) > 1 and type(steps[0]) is Densifier


def bare(estimator: Any) -> Any:
    """The model, if nothing is done to the rows before it."""
    preparation, model = unwrap(estimator)
    return model if preparation == Preparation() else None


def inverse_deviations(sizes: Ints, mean: Floats, squares: Floats, observed: Floats, origin: Floats) -> Floats:
    """One over each prefix's standard deviations, and 0 for a column that the scaler takes for constant.

    The means and the sums of squares are of the observed values, measured from `origin`.
    """
    rows = sizes[:, None]
    variance = (squares - observed * mean**2) / rows
    rounding = 4 * EPSILON * squares / rows + (rows * EPSILON * (mean + origin)) ** 2
    return np.where(variance > rounding, 1 / np.sqrt(variance), 0.0)


def _imputes_means(step: Any) -> bool:
    if type(step) is not SimpleImputer or step.strategy != "mean" or step.add_indicator:
        return False
    return isinstance(step.missing_values, float) and bool(np.isnan(step.missing_values))
