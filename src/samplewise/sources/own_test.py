"""Rows of a second table, such as the user's own test rows, brought into line with the training rows."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from samplewise.core.arrays import count_features
from samplewise.core.rows import Rows
from samplewise.core.task import spellings
from samplewise.core.words import listed
from samplewise.sources.checks.picked import MARK
from samplewise.sources.columns import known_rows


def own_test(test: Any, trained: Rows, name: str = "test") -> Rows:
    """Columns are matched by name, and labels however they are typed."""
    if not isinstance(test, tuple | list) or len(test) not in (2, 3):
        raise ValueError(f"{name} must be (X_{name}, y_{name}) or (X_{name}, y_{name}, weights).")
    rows = known_rows(test[0], test[1], test[2] if len(test) == 3 else None, f"y_{name}")
    rows = with_columns_of(trained.X, rows, f"X_{name}")
    if (rows.y.dtype.kind == "U") != (trained.y.dtype.kind == "U"):
        raise ValueError(f"One of y and y_{name} holds text and the other numbers; spell them the same way.")
    if rows.y.dtype.kind != "U":
        return rows
    return replace(rows, y=pd.Series(rows.y).map(spellings(np.unique(trained.y), np.unique(rows.y))).to_numpy(str))


def with_columns_of(X: Any, rows: Rows, name: str) -> Rows:
    if all(hasattr(each, "dtypes") for each in (X, rows.X)) and X.shape[1:] and list(X.columns) != list(rows.X.columns):
        if isinstance(rows.X, pd.DataFrame) and MARK in X.columns:
            rows = replace(rows, X=rows.X.assign(**{MARK: None}))
        if absent := [column for column in X.columns if column not in rows.X.columns]:
            raise ValueError(f"{name} lacks {listed(map(repr, absent))} of the columns of X.")
        rows = replace(rows, X=rows.X[list(X.columns)])
    if count_features(rows.X) != count_features(X):
        raise ValueError(f"{name} has {count_features(rows.X)} columns but X has {count_features(X)}.")
    return rows
