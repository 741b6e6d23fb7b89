"""Looks for columns that make a table's curve misleading: ids and copies of the target."""

import re
from typing import Any

import numpy as np
import pandas as pd

from samplewise.core.arrays import Array, count_rows, numeric_matrix, take
from samplewise.core.words import Note

_SCREENED_ROWS = 2_000
_FEWEST_ROWS = 20
_ID_NAME = re.compile(r"(^|[\W_])(?i:id|key|index|rownames)$|[a-z]I[Dd]$|^Unnamed")


def column_notes(X: Any, y: Any) -> list[str]:
    """A sentence for each column that looks like an id or like a copy of the target."""
    y = pd.Series(np.asarray(y))
    known = np.flatnonzero(y.notna())
    if len(known) < _FEWEST_ROWS or not (isinstance(X, pd.DataFrame) or numeric_matrix(X) is not None):
        return []
    screened = known[:: 1 + len(known) // _SCREENED_ROWS]
    codes, levels = pd.factorize(y.iloc[screened], sort=y.dtype.kind in "fiub")
    by_target = np.argsort(codes, kind="stable")
    sample, is_text = _as_numbers(take(X, screened[by_target]))
    target = np.asarray(levels, dtype=float)[codes] if y.dtype.kind in "fiub" else codes.astype(float)

    def name(column: int) -> str:
        return f"Column {X.columns[column]!r}" if isinstance(X, pd.DataFrame) else f"Column {column}"

    whole = np.flatnonzero((sample == np.round(sample)).all(axis=0))
    distinct = whole[(np.diff(np.sort(sample[:, whole], axis=0), axis=0) != 0).all(axis=0)]
    return [
        *(
            Note(
                "leak",
                f"{name(column)} copies the target, or nearly. Unless it is known before the target is, drop it.",
            )
            for column in _copies(sample, is_text, target[by_target])
        ),
        *(
            Note(
                "id",
                f"{name(column)} looks like an id: each row has its own value. It can leak the rows' order; drop it.",
            )
            for column in distinct
            if _is_id(X, column, is_text[column])
        ),
    ]


def _as_numbers(X: Any) -> tuple[Array, Array]:
    if (matrix := numeric_matrix(X)) is not None:
        return matrix.astype(float), np.zeros(matrix.shape[1], dtype=bool)
    is_text = np.array([not pd.api.types.is_numeric_dtype(dtype) for dtype in X.dtypes], dtype=bool)
    matrix = np.empty(X.shape)
    for i, text in enumerate(is_text):
        column = X.iloc[:, i]
        matrix[:, i] = pd.factorize(column.astype(str))[0] if text else column.to_numpy(float, na_value=np.nan)
    return matrix, is_text


def _copies(sample: Array, is_text: Array, target: Array) -> Array:
    """Columns that rename or rescale the target. Both are sorted by the target."""
    changes = np.diff(target) != 0
    if not changes.any():
        return np.array([], dtype=int)
    with np.errstate(invalid="ignore", divide="ignore", over="ignore"):
        steps = np.diff(sample, axis=0)
        in_step = ((steps != 0) == changes[:, None]).all(axis=0)
        has_ties = changes.mean() < 0.5
        monotone = ~is_text & ((steps >= 0).all(axis=0) | (steps <= 0).all(axis=0))
        centred, aim = sample - sample.mean(axis=0), target - target.mean()
        correlation = aim @ centred / np.linalg.norm(centred, axis=0) / np.linalg.norm(aim)
    return np.flatnonzero(in_step & (has_ties | monotone) | ~is_text & (np.abs(correlation) > 0.999))


def _is_id(X: Any, position: int, is_text: bool) -> bool:
    column = X.iloc[:, position] if isinstance(X, pd.DataFrame) else pd.Series(np.asarray(X)[:, position])
    if column.astype(str).duplicated().any() if is_text else column.duplicated().any():
        return False
    if _ID_NAME.search(str(column.name)):
        return True
    if is_text:
        return column.dtype.kind != "M" and column.astype(str).str.count(" ").median() < 2
    return float(column.max()) - float(column.min()) < 2 * count_rows(X)
