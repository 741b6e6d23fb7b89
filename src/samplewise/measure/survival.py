"""Lets a survival model and its scorer see events and times, while all else sees a regression."""

from collections.abc import Sequence
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, RegressorMixin

from samplewise.core.losses import is_scorer
from samplewise.core.losses.scorers import scorer_name
from samplewise.core.survival import records
from samplewise.learners.fitting import fresh


class _OnRecords(RegressorMixin, BaseEstimator):
    """Its predictions rise with the time, also where those of the model are hazards, of `sign` -1."""

    def __init__(self, estimator: Any, fields: dict[str, str], sign: int) -> None:
        self.estimator, self.fields, self.sign = estimator, fields, sign

    def fit(self, X: Any, y: Any, **options: Any) -> Self:
        self.model_ = fresh(self.estimator)
        self.model_.fit(X, records(y, self.fields), **options)
        return self

    def predict(self, X: Any) -> Any:
        return self.sign * self.model_.predict(X)


class _Answers(RegressorMixin, BaseEstimator):
    def predict(self, X: Any) -> Any:
        return X


def for_survival(models: Sequence[Any], losses: Sequence[Any], fields: dict[str, str]) -> tuple[list[Any], list[Any]]:
    if not all(callable(loss) and is_scorer(loss) for loss in losses):
        raise ValueError("A target of events and times needs a scorer as its loss, such as make_scorer(concordance).")
    times = np.arange(1.0, 9)
    sign = max((1, -1), key=lambda sign: losses[0](_Answers(), sign * times, records(times, fields)))

    def on_records(scorer: Any) -> Any:
        def score(model: Any, X: Any, y: Any, **options: Any) -> Any:
            return scorer(_Answers(), sign * model.predict(X), records(y, fields), **options)

        score.__name__ = scorer_name(scorer)
        return score

    return [_OnRecords(model, fields, sign) for model in models], list(map(on_records, losses))
