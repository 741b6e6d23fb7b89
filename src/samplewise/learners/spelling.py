"""Fits a model that refuses the table's spelling of classes or columns, as XGBoost and LightGBM do."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from samplewise.core.arrays import Array

# Only these refusals are answered. Any other error may be the user's to see, such as a mistyped class_weight.
_WANTS_CODES = re.compile("Invalid classes inferred")
_WANTS_PLAIN_NAMES = re.compile("may not contain \\[|special JSON characters|appears more than one time")


@dataclass
class Speller:
    """Remembers what one estimator has refused, so that its later fits work at once."""

    codes: bool = False
    plain_names: bool = False

    def spelled(self, X: Any) -> Any:
        return _renamed(X) if self.plain_names else X

    def fit(self, fit: Callable[[Any, Array], Any], X: Any, y: Array) -> Any:
        """`fit(X, y)` returns a fresh fitted model. The result answers in the table's own spelling."""
        classes, codes = np.unique(y, return_inverse=True) if self.codes else (None, y)
        try:
            model = fit(self.spelled(X), codes)
        except Exception as error:
            if not self.codes and _WANTS_CODES.search(str(error)):
                self.codes = True
            elif not self.plain_names and hasattr(X, "set_axis") and _WANTS_PLAIN_NAMES.search(str(error)):
                self.plain_names = True
            else:
                raise
            return self.fit(fit, X, y)
        return _Respelled(model, classes, self.plain_names) if self.codes or self.plain_names else model


class _Respelled:
    def __init__(self, model: Any, classes: Array | None, plain_names: bool) -> None:
        self._model, self._classes, self._plain_names = model, classes, plain_names
        self.classes_ = getattr(model, "classes_", None) if classes is None else classes

    def _ask(self, method: str, X: Any) -> Array:
        return np.asarray(getattr(self._model, method)(_renamed(X) if self._plain_names else X))

    def predict(self, X: Any) -> Array:
        answers = self._ask("predict", X)
        return answers if self._classes is None else self._classes[answers.astype(int)]

    def predict_proba(self, X: Any) -> Array:
        return self._ask("predict_proba", X)

    def decision_function(self, X: Any) -> Array:
        return self._ask("decision_function", X)


def _renamed(frame: Any) -> Any:
    """Names that are plain already stay, since a pipeline may pick them."""
    names = [name if str(name).isidentifier() else f"column_{i}_" for i, name in enumerate(frame.columns)]
    return frame.set_axis(names, axis=1)
