"""What a function and a program have in common: nothing is trained until there are rows to predict."""

import inspect
from abc import ABC, abstractmethod
from collections.abc import Mapping
from typing import Any, Self

import joblib
import numpy as np
from sklearn.base import BaseEstimator
from sklearn.utils import ClassifierTags, RegressorTags, check_random_state
from sklearn.utils.metaestimators import available_if
from sklearn.utils.validation import check_is_fitted

from samplewise.core.arrays import Array, Floats, count_rows
from samplewise.learners.adapters.answers import Answers, read_classes, read_values
from samplewise.learners.fitting import descendants, final_step


class Adapter(BaseEstimator, ABC):
    """`fit` keeps the rows, and each question about other rows than the last trains anew.

    The entries of `settings` count as parameters, so that a sweep can vary them.
    """

    classify: bool
    settings: Mapping[str, Any] | None
    random_state: Any
    all_classes: Array | None = None
    """Those of the whole table, of which a training subset may lack some."""

    @property
    @abstractmethod
    def title(self) -> str:
        """What a report calls it."""

    @property
    @abstractmethod
    def why_no_weights(self) -> str:
        """How to make it take row weights; empty if it does."""

    @abstractmethod
    def _answer(self, X_new: Any) -> Answers:
        """Train on the kept rows, and predict these."""

    def _read(self, given: Any, X_new: Any) -> Answers:
        if not self.classify:
            return read_values(given, count_rows(X_new))
        return read_classes(given, count_rows(X_new), self.classes_, np.unique(self.y_))

    def _written(self, first: str, *own: str) -> str:
        """The call that makes it, with the arguments that are not at their defaults."""
        defaults = inspect.signature(type(self)).parameters
        given = {name: getattr(self, name) for name in ("classify", *own, "settings", "random_state")}
        changed = (f"{name}={value!r}" for name, value in given.items() if value != defaults[name].default)
        return f"{type(self).__name__}({', '.join([first, *changed])})"

    def _open_settings(self) -> dict[str, Any]:
        return dict(self.settings or {})

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        return (self._open_settings() if deep else {}) | super().get_params(deep=False)

    def set_params(self, **params: Any) -> Self:
        names = self._open_settings().keys() - self.get_params(deep=False).keys()
        if changed := {name: params.pop(name) for name in sorted(names & params.keys())}:
            self.settings = {**(self.settings or {}), **changed}
        return super().set_params(**params)

    def fit(self, X: Any, y: Any, sample_weight: Any = None, **fit_params: Any) -> Self:
        if sample_weight is not None and self.why_no_weights:
            raise ValueError(f"{self.title} does not take sample weights. {self.why_no_weights}.")
        self.X_, self.y_, self.weights_, self.fit_params_ = X, np.asarray(y), sample_weight, fit_params
        if self.classify:
            if self.y_.dtype.kind == "f" and (self.y_ % 1).any():
                raise ValueError("the target is a quantity, so pass classify=False")
            self.classes_ = np.unique(self.y_) if self.all_classes is None else self.all_classes
        state = self.random_state
        self.seed_ = int(state if isinstance(state, int | np.integer) else check_random_state(state).randint(2**31))
        self._latest: tuple[str, Answers] | None = None
        return self

    def predict(self, X: Any) -> Array:
        return self._answers(X).predictions

    @available_if(lambda self: self.classify)
    def predict_proba(self, X: Any) -> Floats:
        if (probabilities := self._answers(X).probabilities) is None:
            raise ValueError(f"this loss needs a column of probabilities per class, but {self.title} gave labels")
        return probabilities

    def _answers(self, X: Any) -> Answers:
        check_is_fitted(self, "y_")
        asked = joblib.hash(X)
        if self._latest is None or self._latest[0] != asked:
            self._latest = asked, self._answer(X)
        return self._latest[1]

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.target_tags.required = True
        if self.classify:
            tags.estimator_type, tags.classifier_tags = "classifier", ClassifierTags()
        else:
            tags.estimator_type, tags.regressor_tags = "regressor", RegressorTags()
        return tags


def trains_when_asked(estimator: Any) -> bool:
    """Whether to ask it about all rows at once."""
    return any(isinstance(part, Adapter) for part in descendants(estimator))


def tell_classes(model: Any, classes: Array | None) -> None:
    """Code that was written for the whole table answers with a column for each of its classes."""
    if isinstance(last := final_step(model), Adapter):
        last.all_classes = classes


def title_of(estimator: Any) -> str:
    last = final_step(estimator)
    return last.title if isinstance(last, Adapter) else type(last).__name__
