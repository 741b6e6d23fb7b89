"""Array types, and the one way to take rows from whatever form the features have."""

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Floats: TypeAlias = NDArray[np.float64]
Ints: TypeAlias = NDArray[np.int64]
Array: TypeAlias = NDArray[Any]
MaybeNone: TypeAlias = Any
"""As in typeshed: for a field whose presence follows from the call, so that callers need not check it."""


def take(X: Any, index: Ints) -> Any:
    """A copy of the given rows, in the form of `X`: array, DataFrame, sparse matrix or list."""
    if isinstance(X, np.ndarray):  # `take` is twice as fast, but first copies an array in any other order
        return X.take(index, axis=0) if X.flags.c_contiguous else X[index]
    if hasattr(X, "iloc") or hasattr(X, "num_rows"):  # pandas or Arrow
        return X.take(index)
    if isinstance(X, list | tuple):
        return [X[i] for i in index]
    return X[index]


def count_rows(X: Any) -> int:
    return int(X.shape[0]) if hasattr(X, "shape") else len(X)


def has_rows(value: Any, rows: int) -> bool:
    """Whether it holds one entry for each of so many rows, by scikit-learn's rule for the parameters of a fit."""
    return bool(isinstance(value, list | tuple) or getattr(value, "shape", ())) and count_rows(value) == rows


def count_features(X: Any) -> int | None:
    """The number of columns, or None for input without columns, such as texts."""
    if hasattr(X, "shape"):
        return int(X.shape[1]) if len(X.shape) == 2 else None
    widths = {len(row) if isinstance(row, list | tuple | np.ndarray) else None for row in X}
    return widths.pop() if len(widths) == 1 else None


def numeric_matrix(X: Any) -> Array | None:
    """`X` as a dense matrix of numbers, without a copy where possible; None if it is anything else."""
    if hasattr(X, "dtypes") and hasattr(X, "columns"):
        if not all(isinstance(dtype, np.dtype) and dtype.kind in "fiub" for dtype in X.dtypes):
            return None
        X = X.to_numpy(dtype=np.result_type(*X.dtypes))
    elif isinstance(X, list) and count_features(X) is not None:
        X = np.asarray(X)
    return X if isinstance(X, np.ndarray) and X.ndim == 2 and X.dtype.kind in "fiub" else None


def deviation(values: Floats, ddof: int = 0) -> Floats:
    """The standard deviation down the first axis, in any unit: the square of a risk can overflow or underflow."""
    with np.errstate(invalid="ignore"):
        return np.hypot.reduce(values - values.mean(axis=0), axis=0) / np.sqrt(len(values) - ddof)
