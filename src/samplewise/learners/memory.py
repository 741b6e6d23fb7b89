"""Finds out whether a model brings earlier training to its fits."""

import inspect
import warnings
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import replace
from typing import Any

import numpy as np
from sklearn.utils import get_tags

from samplewise.core.arrays import Array
from samplewise.core.definitions import values_read
from samplewise.core.rows import Rows
from samplewise.learners.adapters.base import trains_when_asked
from samplewise.learners.fitting import descendants, fresh, global_seed, is_frozen, seeded

_TRIAL_ROWS = 200
_STARTING_POINTS = ("init_model", "xgb_model")  # boosters go on from the trained model that these arguments hold
_CLEAR_Z = 4  # an untrained model's guesses correlate this clearly with the target by chance alone 1 time in 30,000


def remembers(estimator: Any, fit_params: Mapping[str, Any], population: Callable[[], Rows]) -> bool:
    """Whether a clone has learned from targets, and fitting it does not start afresh. The rows have the user's labels.

    A scaler or an embedding that was fitted beforehand saw no target, and cannot give one away.
    """
    if any(name.endswith(_STARTING_POINTS) and value is not None for name, value in fit_params.items()):
        return True
    parts = [part for part in descendants(estimator) if hasattr(part, "fit")]
    if any(is_frozen(part) and (_is_supervised(part) or _holds_a_fit(part)) for part in parts):
        return True
    if all(type(part).__module__.startswith(("sklearn.", "samplewise.")) for part in parts) and not trains_when_asked(
        estimator
    ):
        return _holds_a_fit(fresh(estimator))  # these never refit what survives cloning
    rows = population()
    some = rows.select(np.random.default_rng(0).permutation(len(rows))[:_TRIAL_ROWS])
    with suppress(Exception), warnings.catch_warnings(action="ignore"):
        if (holds_a_fit := _holds_a_fit(fresh(estimator))) or _knows(estimator, some):
            # A model that starts afresh is not swayed by wrong targets that it was shown before.
            first, wrong = some.select(slice(len(some) // 2)), replace(some, y=np.roll(some.y, 1))
            once = _after(estimator, [first], some)
            swayed = not np.array_equal(once, _after(estimator, [wrong, first], some))
            return swayed or (holds_a_fit and np.array_equal(once, _after(estimator, [wrong], some)))
    return False


def _holds_a_fit(value: Any, depth: int = 8) -> bool:
    """By scikit-learn's convention, a fit leaves attributes that end in an underscore."""
    if isinstance(value, list | tuple | dict):
        inside = list(value.values() if isinstance(value, dict) else value)[:_TRIAL_ROWS]
    elif inspect.ismethod(value):
        inside = [value.__self__]
    elif inspect.isfunction(value):
        inside = [each for each in values_read(value) if not inspect.isfunction(each)]
    elif hasattr(value, "fit") and not isinstance(value, type):
        state = getattr(value, "__dict__", {})
        is_fitted = any(name.endswith("_") and name[0] != "_" and item is not None for name, item in state.items())
        if is_fitted and _is_supervised(value):
            return True
        inside = list(state.values())
    else:
        return False
    return depth > 0 and any(_holds_a_fit(item, depth - 1) for item in inside)


def _is_supervised(part: Any) -> bool:
    if hasattr(part, "score_func"):  # a selector, whose tags do not tell
        return True
    with suppress(AttributeError):  # it has no tags
        if (tags := get_tags(part)).target_tags.required or tags.estimator_type:
            return bool(tags.target_tags.required or tags.estimator_type in ("classifier", "regressor"))
    return hasattr(part, "predict")


def _knows(estimator: Any, rows: Rows) -> bool:
    """Whether it predicts these rows before any fit."""
    guess, y = _after(estimator, [], rows), rows.y
    if y.dtype.kind not in "fiub":
        guess, y = guess == y[0], y == y[0]
    return bool(np.corrcoef(guess, y)[0, 1] * np.sqrt(len(y)) > _CLEAR_Z)


def _after(estimator: Any, trainings: list[Rows], asked: Rows) -> Array:
    model = seeded(estimator, 0)
    for rows in trainings:
        with global_seed(0):
            model.fit(rows.features(), rows.y)
    with global_seed(0):  # a function trains only now
        return np.asarray(model.predict(asked.features())).ravel()
