"""Looks inside an estimator: its steps, and what its last step sees."""

from typing import Any

import numpy as np
from scipy import sparse
from sklearn.compose import ColumnTransformer
from sklearn.pipeline import Pipeline, make_pipeline

from samplewise.core.arrays import Floats, numeric_matrix
from samplewise.core.rows import Rows
from samplewise.learners.fitting import final_step, seeded


def steps_of(estimator: Any) -> list[Any]:
    """The steps that do something, with nested pipelines laid end to end."""
    if not isinstance(estimator, Pipeline):
        return [estimator]
    active = (step for _, step in estimator.steps if step is not None and not isinstance(step, str))
    return [inner for step in active for inner in steps_of(step)]


def overhead(estimator: Any) -> float:
    """The work of a fit on a few rows, in fits of a bare model. Checking and routing the input takes it."""
    return sum(10 if isinstance(step, ColumnTransformer) else 1 for step in steps_of(estimator))


def has_intercept(estimator: Any) -> bool:
    return bool(getattr(final_step(estimator), "fit_intercept", True))


class Inputs:
    """Turns rows into the numbers that the last step sees. The earlier steps are fitted on `rows`."""

    def __init__(self, estimator: Any, rows: Rows, seed: int) -> None:
        earlier = steps_of(seeded(estimator, seed))[:-1]
        self._steps = make_pipeline(*earlier).fit(rows.features(), rows.y) if earlier else None
        first = self._transformed(rows.select(slice(2)))
        self.is_sparse = sparse.issparse(first)
        self.width = np.shape(first)[1] if np.ndim(first) == 2 else 0

    def matrix(self, rows: Rows) -> Floats | None:
        """None if the last step takes anything but finite numbers."""
        X = self._transformed(rows)
        values = X.toarray() if sparse.issparse(X) else numeric_matrix(X)
        return values.astype(float) if values is not None and np.isfinite(values).all() else None

    def _transformed(self, rows: Rows) -> Any:
        return rows.features() if self._steps is None else self._steps.transform(rows.features())


def standardised(X: Floats, centre: bool) -> Floats:
    X = X - X[0] if centre else X
    return X / np.where((reach := np.abs(X).max(axis=0)) > 0, reach, 1)
