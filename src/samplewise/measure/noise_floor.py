"""An estimate of the noise in a table, from rows with the same or nearly the same features."""

import numpy as np
import pandas as pd

from samplewise.core.arrays import Array, Floats, count_features, numeric_matrix
from samplewise.core.curve import NoiseFloor
from samplewise.core.losses import Loss
from samplewise.sources.table import Table

_FEWEST_ROWS = 100
_BASE_ROWS, _QUERY_ROWS, _BLOCK_ROWS = 10_000, 3_000, 50
_MOST_FEATURES = 500
_NEIGHBOURS = 10
_NEAR = 0.1
"""Neighbours count as near when their squared distance is under this share of that of two random rows."""
_PRECISE = 0.2


def noise_floor(table: Table, loss: Loss) -> NoiseFloor | None:
    """E L(y, y′) / 2 for two labels of the same x; None unless the table pins it down.

    Rows of one group or period are more alike than their features show, so such tables give no estimate.
    """
    plain = table.groups is None and table.time is None and table.rows.weights is None
    if not plain or loss.name not in ("squared", "zero-one", "brier") or len(table.rows) < _FEWEST_ROWS:
        return None
    y = table.rows.y if loss.name != "squared" else table.rows.y.astype(float)

    def halved_loss(first: Array, second: Array) -> Floats:
        return (first - second) ** 2 / 2 if loss.name == "squared" else (first != second) * loss.ceiling / 2

    if (twins := _repeated_rows(table)) is not None:
        terms, method = halved_loss(y[twins[0]], y[twins[1]]), "rows that repeat the same features"
    elif (found := _neighbours(table)) is not None:
        queries, neighbours, weights = found
        terms = halved_loss(y[queries, None], y[neighbours]) @ weights
        method = "nearest neighbours, extrapolated to distance zero"
    else:
        return None
    # Each row is in about two pairs, which doubles the variance of their mean.
    value, error = float(terms.mean()), terms.std() * np.sqrt(2 / len(terms))
    return NoiseFloor(value, method) if 0 < error < _PRECISE * value else None


def _repeated_rows(table: Table) -> tuple[Array, Array] | None:
    """Pairs of rows with equal features, if most rows have a twin; a few twins are not typical rows."""
    hashes = table.hashes
    if hashes is None or len(pd.unique(hashes)) > 0.6 * len(hashes):
        return None
    shuffled = np.random.default_rng(0).permutation(len(hashes))
    order = shuffled[np.argsort(hashes[shuffled], kind="stable")]
    same = np.diff(hashes[order]) == 0
    return order[:-1][same], order[1:][same]


def _neighbours(table: Table) -> tuple[Array, Array, Floats] | None:
    """Some rows, their neighbours, and the weights that extrapolate a line in squared distance to zero."""
    if not 0 < (count_features(table.rows.X) or 0) <= _MOST_FEATURES:
        return None
    base = np.random.default_rng(0).permutation(len(table.rows))[:_BASE_ROWS]
    X = numeric_matrix(table.rows.select(base).features())
    if X is None or not np.isfinite(X).all():
        return None
    X = X - X.mean(axis=0, dtype=float)
    X /= np.where((spread := X.std(axis=0)) > 0, spread, 1)
    norms = np.einsum("ij,ij->i", X, X)
    found, distances = [], []
    for start in range(0, min(len(X), _QUERY_ROWS), _BLOCK_ROWS):
        block = slice(start, start + _BLOCK_ROWS)
        squared = norms[block, None] + norms - 2 * X[block] @ X.T
        squared[squared < 1e-9] = np.inf  # the row itself, and copies of it
        nearest = np.argpartition(squared, _NEIGHBOURS, axis=1)[:, :_NEIGHBOURS]
        near = np.take_along_axis(squared, nearest, axis=1)
        found.append(np.take_along_axis(nearest, np.argsort(near, axis=1), axis=1))
        distances.append(np.sort(near, axis=1))
        if start == 0 and not distances[0][:, 0].mean() < _NEAR * 2 * norms.mean():
            return None
    by_rank = np.vstack(distances).mean(axis=0)
    if not np.isfinite(by_rank).all():
        return None
    intercept = np.linalg.pinv(np.column_stack([np.ones(_NEIGHBOURS), by_rank]))[0]
    neighbours = np.vstack(found)
    return base[: len(neighbours)], base[neighbours], intercept
