"""Looks inside an estimator: its steps, and what its last step sees."""

from typing import Any

import numpy as np
from scipy import sparse
from sklearn.pipeline import make_pipeline

from samplewise.core.arrays import Floats, numeric_matrix
from samplewise.core.rows import Rows
from samplewise.learners.fitting import seeded, steps_of

MOST_COLUMNS = 2_000  # wider inputs are too costly to make dense or to factor


class Inputs:
    """Turns rows into the numbers that the last step sees. The earlier steps are fitted on `rows`."""

    def __init__(self, estimator: Any, rows: Rows, seed: int) -> None:
        # A step that resamples rows acts in a fit alone.
        earlier = [step for step in steps_of(seeded(estimator, seed))[:-1] if hasattr(step, "transform")]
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
