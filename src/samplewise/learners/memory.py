"""Finds out whether a model brings earlier training to its fits."""

import warnings
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from typing import Any

import numpy as np

from samplewise.core.arrays import Array
from samplewise.core.rows import Rows
from samplewise.learners.fitting import descendants, fresh, global_seed, is_frozen, seeded

_TRIAL_ROWS = 200
_CLEAR_Z = 4  # an untrained model's guesses correlate this clearly with the target by chance alone 1 time in 30,000


def remembers(estimator: Any, population: Callable[[], Rows]) -> bool:
    """Whether a clone is trained already, and fitting it does not start afresh. The rows have the user's labels."""
    parts = [part for part in descendants(estimator) if hasattr(part, "fit")]
    if any(map(is_frozen, parts)):
        return True
    if all(type(part).__module__.startswith(("sklearn.", "samplewise.")) for part in parts):
        return False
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


def _holds_a_fit(value: Any, depth: int = 4) -> bool:
    """By scikit-learn's convention, a fit leaves attributes that end in an underscore."""
    if isinstance(value, list | tuple | dict):
        inside = list(value.values() if isinstance(value, dict) else value)[:_TRIAL_ROWS]
    elif hasattr(value, "fit") and not isinstance(value, type):
        state = getattr(value, "__dict__", {})
        if any(name.endswith("_") and name[0] != "_" and item is not None for name, item in state.items()):
            return True
        inside = list(state.values())
    else:
        return False
    return depth > 0 and any(_holds_a_fit(item, depth - 1) for item in inside)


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
    return np.asarray(model.predict(asked.features())).ravel()
