"""Pipeline steps for sparse rows, which centring would fill in and which some models refuse."""

from typing import Any, Self

import numpy as np
from scipy.sparse import csr_array, issparse
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.preprocessing import StandardScaler

from samplewise.core.arrays import Floats


class Densifier(TransformerMixin, BaseEstimator):
    """Makes sparse rows dense."""

    def fit(self, X: Any, y: Any = None) -> Self:
        self.n_features_in_ = X.shape[1]
        return self

    def transform(self, X: Any) -> Any:
        return X.toarray() if issparse(X) else X


class SparseScaler(StandardScaler):
    """Standardises, but centres only the columns that are mostly filled, so the rows stay sparse.

    An unpenalised intercept absorbs the other means, and they are too small to slow an iterative solver.
    """

    def __init__(self) -> None:
        super().__init__(with_mean=False)

    def fit(self, X: Any, y: Any = None, sample_weight: Any = None) -> Self:
        rows = csr_array(X, dtype=float)
        self.centre_ = filled_means(rows)
        return super().fit(rows, sample_weight=sample_weight)

    def transform(self, X: Any) -> Any:
        return super().transform(shifted(csr_array(X, dtype=float), self.centre_), copy=False)


def column_means(rows: Any) -> Floats:
    """Gaps are left out."""
    count, width = rows.shape
    gaps = np.isnan(rows.data)
    observed = np.maximum(count - np.bincount(rows.indices[gaps], minlength=width), 1)
    return np.bincount(rows.indices, np.where(gaps, 0, rows.data), width) / observed


def filled_means(rows: Any) -> Floats:
    """The mean of each column that is stored in most rows, and 0 for the others."""
    return column_means(rows) * (2 * np.bincount(rows.indices, minlength=rows.shape[1]) > rows.shape[0])


def shifted(rows: Any, centre: Floats) -> Any:
    """`rows − centre`, for a centre that is mostly zeros."""
    return rows - csr_array(np.ones((rows.shape[0], 1))) @ csr_array(centre[None])
