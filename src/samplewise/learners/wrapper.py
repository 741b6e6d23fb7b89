"""What estimators around another estimator have in common."""

from collections.abc import Mapping
from copy import deepcopy
from typing import Any

import numpy as np
from sklearn.base import BaseEstimator, MetaEstimatorMixin, is_classifier
from sklearn.utils import get_tags, indexable
from sklearn.utils.metaestimators import available_if
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_array, check_is_fitted, column_or_1d

from samplewise.core.arrays import Array, Floats, Ints, take
from samplewise.learners.fitting import final_step, fresh
from samplewise.learners.routing import fit_rows
from samplewise.learners.stopping import stops_early
from samplewise.learners.weights import check_weights


def _inner_has(method: str) -> Any:
    return available_if(lambda self: hasattr(getattr(self, "estimator_", self.estimator), method))


class Wrapper(MetaEstimatorMixin, BaseEstimator):
    """All questions go to the inner estimator's fit, `estimator_`."""

    estimator: Any
    estimator_: Any

    def _classifies(self) -> bool:
        return bool(is_classifier(self))

    def _features(self, X: Any) -> Any:
        return X

    def _fitted(self) -> Any:
        check_is_fitted(self, "estimator_")
        return self.estimator_

    def predict(self, X: Any) -> Array:
        return self._fitted().predict(self._features(X))

    @_inner_has("predict_proba")
    def predict_proba(self, X: Any) -> Floats:
        return self._fitted().predict_proba(self._features(X))

    @_inner_has("decision_function")
    def decision_function(self, X: Any) -> Floats:
        return self._fitted().decision_function(self._features(X))

    @_inner_has("score")
    def score(self, X: Any, y: Any, sample_weight: Any = None) -> float:
        return float(self._fitted().score(self._features(X), y, sample_weight=sample_weight))

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        if hasattr(self.estimator, "__sklearn_tags__"):
            inner = deepcopy(get_tags(self.estimator))
            tags.estimator_type, tags.input_tags = inner.estimator_type, inner.input_tags
            tags.classifier_tags, tags.regressor_tags = inner.classifier_tags, inner.regressor_tags
        if tags.classifier_tags:
            tags.classifier_tags.multi_label = False
        tags.target_tags.required = True
        return tags


class RowChooser(Wrapper):
    """It fits the inner estimator on some of the rows, whose features reach it in the form given."""

    def _checked(self, X: Any, y: Any, sample_weight: Any) -> tuple[Any, Array, Floats | None]:
        if y is None:
            raise ValueError(f"{type(self).__name__} requires y to be passed, but the target y is None.")
        y = check_array(column_or_1d(y, warn=True), ensure_2d=False, dtype=None, input_name="y")
        if self._classifies():
            check_classification_targets(y)
        X, y = indexable(X, y)
        return X, y, None if sample_weight is None else check_weights(sample_weight, len(y))

    def _fit_on(self, rows: Ints, X: Any, y: Array, weights: Floats | None) -> Any:
        model = fresh(self.estimator)
        chosen = None if weights is None else weights[rows]
        fit_rows(model, take(X, rows), y[rows], chosen)
        return model

    def _adopt(self, model: Any) -> None:
        self.estimator_ = model
        for name in ("classes_", "n_features_in_", "feature_names_in_"):
            if hasattr(model, name):
                setattr(self, name, getattr(model, name))


def is_validated(model: Any, fit_params: Mapping[str, Any]) -> bool:
    """Whether its booster gets validation rows from us. Other libraries' wrappers fit theirs out of our reach."""
    last = final_step(model)
    return is_validated(last.estimator, fit_params) if isinstance(last, Wrapper) else stops_early(last, fit_params)


def each_class_first(order: Ints, y: Array) -> Ints:
    """`order`, with the first row of each class moved to the front."""
    firsts = np.sort(np.unique(y[order], return_index=True)[1])
    return np.concatenate([order[firsts], np.delete(order, firsts)])
