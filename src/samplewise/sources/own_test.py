"""Test rows of the user's own, brought into line with the training rows."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from samplewise.core.arrays import count_features
from samplewise.core.rows import Rows
from samplewise.core.task import spellings
from samplewise.core.words import listed
from samplewise.sources.columns import known_rows


def own_test(test: Any, trained: Rows) -> Rows:
    """Columns are matched by name, and labels however they are typed."""
    if not isinstance(test, tuple | list) or len(test) not in (2, 3):
        raise ValueError("test must be (X_test, y_test) or (X_test, y_test, weights).")
    rows, X = known_rows(test[0], test[1], test[2] if len(test) == 3 else None, "y_test"), trained.X
    if all(hasattr(each, "dtypes") for each in (X, rows.X)) and X.shape[1:] and list(X.columns) != list(rows.X.columns):
        if absent := [name for name in X.columns if name not in rows.X.columns]:
            raise ValueError(f"X_test lacks {listed(map(repr, absent))} of the columns of X.")
        rows = replace(rows, X=rows.X[list(X.columns)])
    if count_features(rows.X) != count_features(X):
        raise ValueError(f"X_test has {count_features(rows.X)} columns but X has {count_features(X)}.")
    if (rows.y.dtype.kind == "U") != (trained.y.dtype.kind == "U"):
        raise ValueError("One of y and y_test holds text and the other numbers; spell them the same way.")
    if rows.y.dtype.kind != "U":
        return rows
    return replace(rows, y=pd.Series(rows.y).map(spellings(np.unique(trained.y), np.unique(rows.y))).to_numpy(str))
