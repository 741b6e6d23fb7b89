"""Sees through a pipeline whose first steps only impute means and standardise."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from sklearn.impute import SimpleImputer
from sklearn.preprocessing import StandardScaler

from samplewise.learners.fitting import steps_of


@dataclass(frozen=True)
class Preparation:
    impute: bool = False
    keep_empty: bool = False
    centre: bool = False
    scale: bool = False


def unwrap(estimator: Any) -> tuple[Preparation, Any]:
    """The preparation and the model after it. A pipeline with any other step is returned whole."""
    *steps, model = steps_of(estimator, subclasses=False)
    imputer = steps.pop(0) if steps and _imputes_means(steps[0]) else None
    scaler = steps.pop(0) if steps and type(steps[0]) is StandardScaler else None
    if steps:
        return Preparation(), estimator
    return Preparation(
        impute=imputer is not None,
        keep_empty=imputer is not None and bool(imputer.keep_empty_features),
        centre=scaler is not None and bool(scaler.with_mean),
        scale=scaler is not None and bool(scaler.with_std),
    ), model


def bare(estimator: Any) -> Any:
    """The model, if nothing is done to the rows before it."""
    preparation, model = unwrap(estimator)
    return model if preparation == Preparation() else None


def _imputes_means(step: Any) -> bool:
    if type(step) is not SimpleImputer or step.strategy != "mean" or step.add_indicator:
        return False
    return isinstance(step.missing_values, float) and bool(np.isnan(step.missing_values))
