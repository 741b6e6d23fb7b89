"""Sees through a pipeline whose first steps only impute means and standardise."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from sklearn.impute import SimpleImputer
from sklearn.preprocessing import StandardScaler

from samplewise.core.arrays import Floats, Ints
from samplewise.learners.fitting import steps_of
from samplewise.learners.sparse import Densifier, SparseScaler
from samplewise.paths.sums import RunningSums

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


class Columns(NamedTuple):
    """Of each prefix, as (sizes, columns), and measured from the origin.

    The imputer knows no weights, and gives the `fill`. The scaler's `mean` and `gain` are weighted. The gain is one
    over the standard deviation, and 0 for a column that the scaler takes for constant.
    """

    observed: Floats
    fill: Floats
    plain_variance: Floats
    mean: Floats
    gain: Floats


class RunningColumns:
    """`terms` hands out, by slices of rows: the values, their squares, and a flag for each of the `gapped` columns."""

    def __init__(self, terms: Callable[[slice], Any], gapped: Ints, weights: Floats | None, origin: Floats) -> None:
        width = 2 * len(origin) + len(gapped)
        self._plain, self._weighted = RunningSums(terms, width), RunningSums(terms, width, weights)
        self._gapped, self._origin, self._totals = gapped, origin, None if weights is None else weights.cumsum()

    def at(self, sizes: Ints) -> Columns:
        """Sizes must not fall from call to call."""
        total: Any = sizes[:, None]
        sums, squares, gaps = split_terms(self._plain.at(sizes)[:, 0], self._gapped)
        observed = total - gaps
        mean = fill = sums / np.maximum(observed, 1)
        variance = plain_variance = (squares - observed * fill**2) / total
        if self._totals is not None:
            sums, squares, gaps = split_terms(self._weighted.at(sizes)[:, 0], self._gapped)
            total, squares = np.maximum(self._totals[sizes - 1, None], np.finfo(float).tiny), squares + gaps * fill**2
            mean = (sums + gaps * fill) / total
            variance = squares / total - mean**2
        rounding = 4 * EPSILON * squares / total + (total * EPSILON * (mean + self._origin)) ** 2
        return Columns(observed, fill, plain_variance, mean, np.where(variance > rounding, 1 / np.sqrt(variance), 0.0))


def split_terms(sums: Floats, gapped: Ints) -> tuple[Floats, Floats, Floats]:
    """Each column's values, squares and gaps."""
    width = (sums.shape[-1] - len(gapped)) // 2
    gaps = np.zeros((*sums.shape[:-1], width))
    gaps[..., gapped] = sums[..., 2 * width :]
    return sums[..., :width], sums[..., width : 2 * width], gaps


def _imputes_means(step: Any) -> bool:
    if type(step) is not SimpleImputer or step.strategy != "mean" or step.add_indicator:
        return False
    return isinstance(step.missing_values, float) and bool(np.isnan(step.missing_values))
