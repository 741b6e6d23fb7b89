"""An estimate of the noise in a table, from rows with the same or nearly the same features."""

import numpy as np
import pandas as pd
from joblib import parallel_config
from sklearn.ensemble import ExtraTreesRegressor
from sklearn.model_selection import cross_val_predict
from sklearn.neighbors import NearestNeighbors
from sklearn.preprocessing import StandardScaler

from samplewise.core.arrays import Array, Floats, count_features, deviation, numeric_matrix
from samplewise.core.curve import NoiseFloor
from samplewise.core.losses import Loss
from samplewise.core.rows import Rows
from samplewise.sources.checks.cells import neighbouring

_FEWEST_ROWS = 100
_BASE_ROWS, _QUERY_ROWS, _TRIAL_ROWS = 10_000, 3_000, 50
_MOST_FEATURES = 500
_NEIGHBOURS, _TREES = 10, 8
_NEAR = 0.1
"""Neighbours count as near when their squared distance is under this share of that of two random rows."""
_PRECISE = 0.2


def noise_floor(rows: Rows, hashes: Array | None, loss: Loss, *, by_distance: bool) -> NoiseFloor | None:
    """E L(y, y′) / 2 for two labels of the same x; None unless the rows pin it down."""
    if not (loss.has_split and loss.scale.quadratic) or len(rows) < _FEWEST_ROWS:
        return None
    y = loss.task.encode(rows.y)
    if (twins := _repeated_rows(hashes)) is not None:
        terms, method = loss.between_labels(y[twins[0]], y[twins[1]]) / 2, "rows that repeat the same features"
    elif by_distance and (found := _neighbours(rows)) is not None:
        queries, neighbours, weights = found
        terms = loss.between_labels(y[queries, None], y[neighbours]) @ weights / 2
        method = "nearest neighbours, extrapolated to distance zero"
        if terms.mean() > _error_of_a_forest(rows.select(queries), y[queries], loss):
            return None
    else:
        return None
    # Each row is in about two pairs, which doubles the variance of their mean.
    value, error = float(terms.mean()), deviation(terms) * np.sqrt(2 / len(terms))
    return NoiseFloor(value, method) if 0 < error < _PRECISE * value else None


def _error_of_a_forest(rows: Rows, y: Array, loss: Loss) -> float:
    """Neighbours take any structure finer than their spacing for noise. A model that does better shows that up."""
    classes = np.unique(y) if loss.on_labels else None
    target = y if classes is None else (y[:, None] == classes) * np.sqrt(loss.scale.ceiling / 2)
    X = np.asarray(numeric_matrix(rows.features()), float)
    forest = ExtraTreesRegressor(_TREES, min_samples_leaf=2, random_state=0)
    with parallel_config(backend="sequential"):  # or these small fits would go to the user's cluster
        predicted = cross_val_predict(forest, StandardScaler().fit_transform(X), target, cv=3)
    return float(np.sum((predicted - target) ** 2) / len(y))


def _repeated_rows(hashes: Array | None) -> tuple[Array, Array] | None:
    """Pairs of rows with equal features, if most rows have a twin; a few twins are not typical rows."""
    if hashes is None or len(pd.unique(hashes)) > 0.6 * len(hashes):
        return None
    shuffled = np.random.default_rng(0).permutation(len(hashes))
    first, second = neighbouring(hashes[shuffled])
    return shuffled[first], shuffled[second]


def _neighbours(rows: Rows) -> tuple[Array, Array, Floats] | None:
    """Some rows, their neighbours, and the weights that extrapolate a line in squared distance to zero."""
    if not 0 < (count_features(rows.X) or 0) <= _MOST_FEATURES:
        return None
    base = np.random.default_rng(0).permutation(len(rows))[:_BASE_ROWS]
    X = numeric_matrix(rows.select(base).features())
    if X is None or not np.isfinite(X).all():
        return None
    # Copies of a row would pass for neighbours at distance zero.
    distinct = np.sort(np.unique(X, axis=0, return_index=True)[1])
    if len(distinct) <= _NEIGHBOURS:
        return None
    X, base = np.asarray(StandardScaler().fit_transform(X.astype(float)))[distinct], base[distinct]
    search = NearestNeighbors(n_neighbors=1 + _NEIGHBOURS, algorithm="brute").fit(X)
    if not np.mean(search.kneighbors(X[:_TRIAL_ROWS])[0][:, 1] ** 2) < _NEAR * 2 * X.var(axis=0).sum():
        return None
    distances, neighbours = (found[:, 1:] for found in search.kneighbors(X[:_QUERY_ROWS]))
    intercept = np.linalg.pinv(np.column_stack([np.ones(_NEIGHBOURS), np.mean(distances**2, axis=0)]))[0]
    return base[: len(neighbours)], base[neighbours], intercept
