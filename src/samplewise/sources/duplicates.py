"""Finds rows that repeat."""

from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from samplewise.core.arrays import Array
from samplewise.core.rows import Rows

_SHUFFLES = 15
_HASHED_CELLS = 50_000  # chunks that stay in the processor's cache


def row_hashes(rows: Rows) -> Array | None:
    """One number per row, equal for rows with equal features; None for forms that cannot be compared."""
    X = rows.X
    if sparse.issparse(X):
        return pd.util.hash_array(X @ np.random.default_rng(0).random(X.shape[1]))[rows.index]
    if isinstance(X, np.ndarray) and X.dtype.kind in "fiub":
        return matrix_hashes(X := X.reshape(len(X), -1), list(range(X.shape[1])))[rows.index]
    try:
        return pd.util.hash_pandas_object(pd.DataFrame(X), index=False).to_numpy()[rows.index]
    except (TypeError, ValueError):
        return None


def matrix_hashes(matrix: Array, columns: list[int]) -> Array:
    """Of these columns of each row. The hashes of parts of the columns add up to that of them all."""
    odd: Any = np.random.default_rng(0).integers(2**63, size=matrix.shape[1], dtype=np.uint64) | np.uint64(1)
    chunks = (chunk[:, columns] for chunk in np.array_split(matrix, 1 + len(matrix) * len(columns) // _HASHED_CELLS))
    return np.concatenate([pd.util.hash_array(each.ravel()).reshape(each.shape) @ odd[columns] for each in chunks])


def rows_to_hold(hashes: Array | None, distinct: int, generator: np.random.Generator) -> int:
    """The median size of a random subset with this many distinct rows."""
    if hashes is None or len(pd.unique(hashes)) <= distinct:
        return distinct
    firsts = (np.flatnonzero(~pd.Index(generator.permutation(hashes)).duplicated()) for _ in range(_SHUFFLES))
    return 1 + int(np.median([positions[distinct - 1] for positions in firsts]))
