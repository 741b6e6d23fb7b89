"""Histogram gradient boosting under squared error or log loss."""

from copy import deepcopy
from typing import Any

import numpy as np
from scipy.special import expit, logit, softmax
from sklearn.ensemble import HistGradientBoostingClassifier, HistGradientBoostingRegressor
from sklearn.utils import check_random_state

from samplewise.core.abandon import stop_if_abandoned
from samplewise.core.arrays import Array, Floats
from samplewise.paths.quick import Answers
from samplewise.paths.steps import EPSILON
from samplewise.paths.trees.ensemble import NO_LIMIT, Ensemble, Sample

_STOPS_EARLY_ABOVE = 10_000
"""scikit-learn then draws rows to stop by, and is left to do so itself."""
_BINNED_ROWS = 200_000
_MOST_LEAVES = 256
"""Each leaf has a histogram set aside for it."""


def _suits(model: Any, size: int) -> bool:
    stops_early = size > _STOPS_EARLY_ABOVE if model.early_stopping == "auto" else model.early_stopping
    return not stops_early and _leaves(model, size) <= _MOST_LEAVES


def _leaves(model: Any, size: int) -> int:
    return int(min(model.max_leaf_nodes or size, size // model.min_samples_leaf + 1))


def _fit(model: Any, sample: Sample) -> Answers | None:
    from samplewise.paths.trees.boosting_kernel import Grower, derivatives

    size, (binned, bin_weights) = len(sample.y), _rows_to_bin(model, sample)
    bins, counts = np.empty(sample.X.shape[::-1], dtype=np.uint8), np.empty(sample.X.shape[1], dtype=np.int64)
    for feature in range(len(bins)):
        column = sample.X[:, feature].astype(float)
        thresholds = _thresholds(column[binned], bin_weights, int(model.max_bins))
        bins[feature], counts[feature] = np.searchsorted(thresholds, column), len(thresholds) + 1
    grower = Grower(
        bins, counts, size, (_leaves(model, size), int(model.max_depth or NO_LIMIT), int(model.min_samples_leaf))
    )
    y, weights = sample.y.astype(float), np.ones(size) if sample.weights is None else sample.weights.astype(float)
    scores = np.repeat(_best_constant(y, sample.weights, sample.classes)[:, None], len(sample.X), axis=1)
    slopes, odds = np.empty((len(scores), size, 2), dtype=np.float32), np.empty(len(scores))
    for _ in range(model.max_iter):
        stop_if_abandoned()
        derivatives(scores, y, weights, sample.classes > 0, slopes, odds)
        grower.add_trees(scores, slopes, float(model.l2_regularization), float(model.learning_rate))
    return _answers(scores, sample.classes) if np.isfinite(slopes).all() else None


def _rows_to_bin(model: Any, sample: Sample) -> tuple[Array | slice, Floats | None]:
    """With their weights. Of a long table, they are drawn by those."""
    if len(sample.y) <= _BINNED_ROWS:
        return slice(len(sample.y)), sample.weights
    seed = check_random_state(deepcopy(model.random_state)).randint(2**32 - 1, dtype="u8")
    chances = None if sample.weights is None else sample.weights / sample.weights.sum()
    return np.random.RandomState(seed).choice(len(sample.y), _BINNED_ROWS, p=chances), None


def _thresholds(values: Floats, weights: Floats | None, most_bins: int) -> Floats:
    """Midway between the distinct values, or at quantiles if there are too many of those."""
    if weights is not None:
        values, weights = values[weights > 0], weights[weights > 0]
    distinct = np.unique(values)
    if len(distinct) <= most_bins:
        return (distinct[:-1] + distinct[1:]) / 2
    percents = np.linspace(0, 100, most_bins + 1)[1:-1]
    if weights is None:
        return np.unique(np.percentile(np.sort(values), percents, method="averaged_inverted_cdf"))
    order = np.argsort(values)
    values, below = values[order], np.cumsum(weights[order])
    wanted = percents / 100 * below[-1]
    reached = np.searchsorted(below, wanted)
    following = np.where(below[reached] - wanted > EPSILON, reached, np.minimum(reached + 1, len(values) - 1))
    return np.unique((values[reached] + values[following]) / 2)


def _best_constant(y: Floats, weights: Floats | None, classes: int) -> Floats:
    """The score that each tree of a round starts from."""
    if classes <= 2:
        mean = np.atleast_1d(np.average(y, weights=weights))
        return logit(np.clip(mean, 10 * EPSILON, 1 - 10 * EPSILON)) if classes else mean
    shares = np.clip([np.average(y == k, weights=weights) for k in range(classes)], EPSILON, 1 - EPSILON)
    return np.log(shares / np.exp(np.log(shares).mean()))


def _answers(scores: Array, classes: int) -> Answers:
    if not classes:
        return {"prediction": scores[0]}
    if classes == 2:
        scores, chances = np.vstack([-scores, scores]), np.vstack([1 - expit(scores), expit(scores)])
    else:
        chances = softmax(scores, axis=0)
    return {"prediction": scores.argmax(axis=0), "probability": chances.T, "score": scores.T}


_GROWTH = {"learning_rate", "max_iter", "max_leaf_nodes", "max_depth", "min_samples_leaf", "l2_regularization"}
_STOPPING = {"early_stopping", "scoring", "validation_fraction", "n_iter_no_change", "tol"}
BOOSTING = Ensemble(
    "boosting",
    (HistGradientBoostingRegressor, HistGradientBoostingClassifier),
    frozenset({*_GROWTH, *_STOPPING, "max_bins", "random_state"}),
    "max_iter",
    _fit,
    {
        "max_iter": 3,
        "early_stopping": False,
        "max_leaf_nodes": 12,
        "max_bins": 40,
        "min_samples_leaf": 5,
        "l2_regularization": 0.5,
    },
    _suits,
    _BINNED_ROWS,
)
