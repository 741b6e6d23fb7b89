"""Turns the many forms of a target, groups, times and weights into flat arrays."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from samplewise.core.arrays import Array, Floats, Ints, count_rows
from samplewise.core.frames import as_frame
from samplewise.core.rows import Rows
from samplewise.core.survival import fields_of, signed_times

NO_LABEL = "(missing)"
_MOST_CODES, _BANDS = 20, 4
"""Numbers with more values are seldom the codes of sites or classes. Quarters leave each band rows enough."""


def indexable(X: Any, name: str = "X") -> Any:
    """`X` as given, unless rows cannot be taken from that form."""
    if sparse.issparse(X):
        return X if X.format in ("csr", "csc") else X.tocsr()
    if isinstance(X, str | dict) or not hasattr(X, "__len__") or getattr(X, "ndim", 1) == 0:
        raise ValueError(f"{name} must hold one entry per row, such as an array or a DataFrame, not {X!r:.40}.")
    return X


def known_rows(X: Any, y: Any, weights: Any, name: str = "y") -> Rows:
    """Those that have a target."""
    check_order(X := indexable(X), **{name: y, "weights": weights})
    kept, targets = known_targets(y, count_rows(X), name)
    if not len(kept):
        raise ValueError(f"Too few rows: {name} is empty or missing in every row.")
    return Rows(X, kept, targets, None if weights is None else row_weights(weights, count_rows(X), kept))


def check_order(X: Any, **others: Any) -> None:
    """One index in two orders can be meant either way, and the wrong one pairs every row with another's target."""
    for name, values in others.items():
        own, other = (each.index if isinstance(each, pd.Series | pd.DataFrame) else None for each in (X, values))
        if own is None or other is None or len(own) != len(other) or own.equals(other):
            continue
        if own.isin(other).all() and other.isin(own).all():
            raise ValueError(
                f"X and {name} have the same index in different orders. "
                f"To pair them by index pass {name}.loc[X.index], and by position {name}.to_numpy()."
            )


def blanked(X: Any, columns: Sequence[int]) -> Any:
    """`X` with nothing to learn in these columns. They stay, since a model may name them or count on their places."""
    if isinstance(X, np.ndarray):
        X = X.copy()
        X[:, columns] = "0" if X.dtype.kind == "U" else 0
        return X
    if isinstance(X, list | tuple):
        return [[0 if j in columns else cell for j, cell in enumerate(row)] for row in X]
    X, frame = X.copy(deep=False) if isinstance(X, pd.DataFrame) else X, as_frame(X)
    for j in columns:
        column = frame.iloc[:, j]
        same = np.full(len(column), column.notna().argmax())
        numbers = np.zeros(len(column), np.asarray(column).dtype) if column.dtype.kind in "fiu" else None
        if isinstance(X, pd.DataFrame):
            X.isetitem(j, column.array.take(same) if numbers is None else numbers)
        else:
            name = str(column.name)
            cells = X[name][same] if hasattr(X, "with_columns") else X[name].take(same)  # polars, or Arrow
            cells = cells if numbers is None else numbers
            X = X.with_columns(**{name: cells}) if hasattr(X, "with_columns") else X.set_column(j, name, [cells])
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
    y = signed_times(y) if fields_of(y) else y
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

    A quantity is cut into bands. Gaps and blanks are a segment too.
    Labels that read alike, as 1 and "1" do, are one: JSON keeps only their text.
    """
    values = flat(segments, "segments", rows).iloc[kept].infer_objects()
    is_quantity = values.dtype.kind in "fiu" and values.nunique() > _MOST_CODES
    found, labels = pd.factorize(_in_bands(values) if is_quantity else values, sort=True)
    labels = labels.astype(str) if labels.dtype.kind == "M" else labels
    names = [label.item() if isinstance(label, np.generic) else label for label in labels]
    names = [int(name) if type(name) is float and name.is_integer() else name for name in names]  # a gap makes floats
    names = [name if str(name).strip() else NO_LABEL for name in names] + [NO_LABEL] * bool((found < 0).any())
    places, _ = pd.factorize(np.array([str(name) for name in names], dtype=object))
    codes = np.full(rows, -1)
    codes[kept] = places[found]  # a gap's -1 picks the last name
    return [names[i] for i in np.unique(places, return_index=True)[1]], codes


def _in_bands(values: "pd.Series[Any]") -> "pd.Series[Any]":
    """Of about equal numbers of rows, each named by its least and greatest value."""
    bands = (values.rank() - 0.5) * _BANDS // values.count()
    ends = values.groupby(bands).agg(["min", "max"]).map(lambda end: f"{end:.10g}")
    names = ends["min"].where(ends["min"] == ends["max"], ends["min"] + " to " + ends["max"])
    return bands.map(names).astype(pd.CategoricalDtype(names.unique()))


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
