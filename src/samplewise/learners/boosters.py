"""XGBoost, LightGBM and CatBoost by name, where they are installed."""

import inspect
from importlib import import_module
from typing import Any, Self

import numpy as np
import pandas as pd

from samplewise.core.arrays import Array
from samplewise.core.frames import kind_of, numbers_of
from samplewise.learners.fitting import fresh
from samplewise.learners.routing import fit_rows
from samplewise.learners.wrapper import Wrapper

BOOSTERS: dict[str, tuple[str, dict[str, Any]]] = {
    "xgboost": ("XGB", {"enable_categorical": True, "learning_rate": 0.1, "n_jobs": 1}),
    "lightgbm": ("LGBM", {"verbose": -1, "n_jobs": 1}),
    # Its own default of 1,000 trees takes seconds on the smallest subset.
    "catboost": ("CatBoost", {"iterations": 200, "verbose": 0, "thread_count": 1, "allow_writing_files": False}),
}
"""For each library, how its classes' names start, and the settings that differ from its defaults."""


def booster(library: str, *, classify: bool) -> "Booster":
    prefix, settings = BOOSTERS[library]
    try:
        module = import_module(library)
    except (ImportError, OSError) as error:
        raise ValueError(f"The model {library!r} needs its package ({error}). Run: pip install {library}") from error
    return Booster(getattr(module, prefix + ("Classifier" if classify else "Regressor"))(**settings))


class Booster(Wrapper):
    """Gives a booster any labels and any column names. The encoder before it leaves categories and gaps as they are."""

    def __init__(self, estimator: Any) -> None:
        self.estimator = estimator

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        """CatBoost lists only the settings that were given, and a sweep may be about any."""
        names = inspect.signature(type(self.estimator)).parameters if deep and self._takes_codes else ()
        return {f"estimator__{name}": None for name in names if name != "random_state"} | super().get_params(deep)

    def fit(self, X: Any, y: Any, sample_weight: Any = None, groups: Any = None, **fit_params: Any) -> Self:
        self.categories_ = {
            position: pd.Index(column.dropna().unique())
            for position, (_, column) in enumerate(X.items() if isinstance(X, pd.DataFrame) else ())
            if column.dtype.kind not in "fiubmM"
        }
        if self._classifies():
            self.classes_, y = np.unique(y, return_inverse=True)
        if self._takes_codes:
            fit_params = {"cat_features": list(self.categories_)} | fit_params
        self.estimator_ = fresh(self.estimator)
        fit_rows(self.estimator_, self._features(X), y, sample_weight, groups, fit_params)
        return self

    def predict(self, X: Any) -> Array:
        predictions = np.ravel(super().predict(X))
        return self.classes_[predictions.astype(int)] if self._classifies() else predictions

    @property
    def _takes_codes(self) -> bool:
        """CatBoost takes no gaps among categories, so there they are a category like any other."""
        return hasattr(self.estimator, "get_cat_feature_indices")

    def _features(self, X: Any) -> Any:
        if not isinstance(X, pd.DataFrame):
            return X
        columns = {}
        for position, (_, column) in enumerate(X.items()):
            if (known := self.categories_.get(position)) is None:
                values = numbers_of(column, kind_of(column))
            else:
                codes = known.get_indexer(column)
                values = codes if self._takes_codes else pd.Categorical.from_codes(codes, range(max(len(known), 1)))
            columns[f"column_{position}"] = values
        return pd.DataFrame(columns, copy=False)
