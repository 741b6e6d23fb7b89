"""Looks inside an estimator: its steps, what its last step sees, and what kind of model that is."""

from typing import Any

import numpy as np
from scipy import sparse
from sklearn.compose import ColumnTransformer
from sklearn.pipeline import Pipeline, make_pipeline

from samplewise.core.arrays import Floats, numeric_matrix
from samplewise.core.rows import Rows
from samplewise.learners.fitting import final_step, parts_of, seeded

_LINEAR = ("sklearn.linear_model", "sklearn.discriminant_analysis", "sklearn.naive_bayes", "samplewise.")
_LOCAL = ("sklearn.tree", "sklearn.dummy", "sklearn.neighbors._classification", "sklearn.neighbors._regression")
_SLOW = ("sklearn.ensemble", "sklearn.neural_network", "sklearn.gaussian_process", "sklearn.model_selection")
_SLOW_LIBRARIES = ("xgboost", "lightgbm", "catboost", "skorch", "scikeras", "keras", "torch")


def steps_of(estimator: Any) -> list[Any]:
    """The steps that do something, with nested pipelines laid end to end."""
    if not isinstance(estimator, Pipeline):
        return [estimator]
    active = (step for _, step in estimator.steps if step is not None and not isinstance(step, str))
    return [inner for step in active for inner in steps_of(step)]


def is_linear(estimator: Any) -> bool:
    """Whether the cost of a fit grows no faster than the rows."""
    last = final_step(estimator)
    return is_linear(last.estimator) if hasattr(last, "estimator") else _comes_from(last, _LINEAR)


def is_local(estimator: Any) -> bool:
    """Whether the model predicts from nearby rows alone, so that a far-off row has no pull elsewhere."""
    return _comes_from(final_step(estimator), _LOCAL)


def is_slow(estimator: Any) -> bool:
    """Whether even a fit on a few rows takes long. The kind decides, not a clock, so that runs repeat."""
    return any(_comes_from(part, _SLOW + _SLOW_LIBRARIES) for part in parts_of(estimator))


def overhead(estimator: Any) -> float:
    """The work of a fit on a few rows, in fits of a bare model. Checking and routing the input takes it."""
    return sum(10 if isinstance(step, ColumnTransformer) else 1 for step in steps_of(estimator))


def has_intercept(estimator: Any) -> bool:
    return bool(getattr(final_step(estimator), "fit_intercept", True))


def _comes_from(part: Any, modules: tuple[str, ...]) -> bool:
    return any(kind.__module__.startswith(modules) for kind in type(part).__mro__[:-1] if _is_model(kind))


def _is_model(kind: type) -> bool:
    return hasattr(kind, "fit")


class Inputs:
    """Turns rows into the numbers that the last step sees. The earlier steps are fitted on `rows`."""

    def __init__(self, estimator: Any, rows: Rows, seed: int) -> None:
        earlier = steps_of(seeded(estimator, seed))[:-1]
        self._steps = make_pipeline(*earlier).fit(rows.features(), rows.y) if earlier else None
        first = self._transformed(rows.select(slice(2)))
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
