"""Turns the many forms of a target, groups, times and weights into flat arrays."""

from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from samplewise.core.arrays import Array, Floats, Ints

NO_LABEL = "(missing)"


def indexable(X: Any, name: str = "X") -> Any:
    """`X` as given, unless rows cannot be taken from that form."""
    if sparse.issparse(X):
        return X if X.format in ("csr", "csc") else X.tocsr()
    if isinstance(X, str | dict) or not hasattr(X, "__len__") or getattr(X, "ndim", 1) == 0:
        raise ValueError(f"{name} must hold one entry per row, such as an array or a DataFrame, not {X!r:.40}.")
    return X


def flat(values: Any, name: str, rows: int) -> "pd.Series[Any]":
    """One value per row, by position: a Series' index plays no part."""
    if not isinstance(values, pd.Series | pd.Index):
        values = np.asarray(values, dtype=object if isinstance(values, list | tuple) else None)
        if values.ndim == 2 and values.shape[1] == 1:
            values = values[:, 0]
        if values.ndim != 1:
            raise ValueError(f"{name} must be one column with {rows} values, but has shape {values.shape}.")
    if len(values) != rows:
        raise ValueError(f"{name} has {len(values)} values but X has {rows} rows; they must match.")
    return pd.Series(values).reset_index(drop=True)


def known_targets(y: Any, rows: int, name: str = "y") -> tuple[Ints, Array]:
    """The positions of the rows that have a target, and those targets as numbers, booleans or strings."""
    if isinstance(y, np.ndarray) and y.shape == (rows,) and y.dtype.kind in "fiub" and np.isfinite(y).all():
        return np.arange(rows), y
    column = flat(y, name, rows)
    known = np.flatnonzero(column.notna().to_numpy())
    values = column.iloc[known].to_numpy()
    if values.dtype.kind in "mM":
        raise ValueError(f"{name} holds dates or durations. Convert them to numbers, such as days.")
    if values.dtype.kind not in "fiub":
        values = pd.Series(values, dtype=object).infer_objects().to_numpy()
    if values.dtype.kind not in "fiub":
        return known, values.astype(str)
    if np.isinf(values).any():
        raise ValueError(f"{name} is infinite at position {known[np.isinf(values)][0]}. Fix or drop that row.")
    return known, values


def group_numbers(groups: Any, rows: int, kept: Ints) -> Ints:
    """Groups numbered by first appearance, so that their spelling plays no part."""
    return pd.factorize(_complete(groups, "groups", rows, kept))[0].astype(np.int64)


def time_ranks(time: Any, rows: int, kept: Ints) -> tuple[Ints, Any]:
    """Each row's place among the distinct times, and those times."""
    column = _complete(time, "time", rows, kept).infer_objects()
    if pd.api.types.is_string_dtype(column) and not getattr(column.dtype, "ordered", False):
        try:
            column = pd.to_datetime(column.astype(str), format="ISO8601", utc=True)
        except ValueError as error:
            raise ValueError(
                f"time holds text such as {column.iloc[0]!r}, whose order is ambiguous. "
                "Pass numbers, dates, or text in the form 2024-01-31."
            ) from error
    ranks, moments = pd.factorize(column, sort=True)
    return ranks.astype(np.int64), moments


def segment_codes(segments: Any, rows: int, kept: Ints) -> tuple[list[Any], Ints]:
    """The sorted labels, and each row's position among them, or -1 if it is not kept.

    Gaps and blanks are a segment too. Labels that read alike, as 1 and "1" do, are one: JSON keeps only their text.
    """
    found, labels = pd.factorize(flat(segments, "segments", rows).iloc[kept], sort=True)
    labels = labels.astype(str) if labels.dtype.kind == "M" else labels
    names = [label.item() if isinstance(label, np.generic) else label for label in labels]
    names = [int(name) if type(name) is float and name.is_integer() else name for name in names]  # a gap makes floats
    names = [name if str(name).strip() else NO_LABEL for name in names] + [NO_LABEL] * bool((found < 0).any())
    places, _ = pd.factorize(np.array([str(name) for name in names], dtype=object))
    codes = np.full(rows, -1)
    codes[kept] = places[found]  # a gap's -1 picks the last name
    return [names[i] for i in np.unique(places, return_index=True)[1]], codes


def row_weights(weights: Any, rows: int, kept: Ints) -> Floats:
    values = pd.to_numeric(_complete(weights, "weights", rows, kept), errors="coerce").to_numpy(dtype=float)
    valid = np.isfinite(values) & (values >= 0)
    if not valid.all():
        raise ValueError(f"weights must be numbers of at least 0; position {kept[~valid][0]} is not.")
    if not values.any():
        raise ValueError("weights are all zero; at least some rows must count.")
    return values


def _complete(values: Any, name: str, rows: int, kept: Ints) -> "pd.Series[Any]":
    column = flat(values, name, rows).iloc[kept]
    if column.isna().any():
        raise ValueError(
            f"{name} is missing in {column.isna().sum()} rows, first at position {column.isna().idxmax()} "
            "(counting from 0). Fill them in or drop those rows."
        )
    return column
