"""Reads what a user's code predicted. Whatever could be meant in two ways is refused, not guessed."""

from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from samplewise.core.arrays import Array, Floats
from samplewise.core.task import label_position
from samplewise.core.words import counted, listed

_ROUNDING = 0.005
"""How far a probability that was written with two decimals can be off."""


class Answers(NamedTuple):
    """`probabilities` has one column per class, or is None where only labels or values were given."""

    predictions: Array
    probabilities: Floats | None = None


def read_values(given: Any, rows: int) -> Answers:
    table = _table(given, rows)
    if table.shape[1] != 1:
        raise ValueError(f"a quantity needs one column of predictions, but there are {table.shape[1]}")
    return Answers(_numbers(table, "a number")[:, 0])


def read_classes(given: Any, rows: int, classes: Array) -> Answers:
    """Labels; or a column of probabilities per class; or, for the classes 0 and 1, the probability of 1."""
    table = _table(given, rows)
    if table.shape[1] > 1:
        named = isinstance(given, pd.DataFrame) and not isinstance(given.columns, pd.RangeIndex)
        return _by_class(table, given.columns.tolist() if named else None, classes)
    codes, values = pd.factorize(table[:, 0], use_na_sentinel=False)
    if len(classes) == 1:  # as its label or as its probability, there is only one answer
        return Answers(classes.repeat(rows), np.ones((rows, 1)))
    positions = []
    for value in values.tolist():
        if (position := label_position(classes, value)) is None:
            return _of_class_one(table, classes, value)
        positions.append(position)
    return Answers(classes[positions][codes])


def _table(given: Any, rows: int) -> Array:
    table = np.asarray(given)
    if table.ndim not in (1, 2):
        kind = f"an array of shape {table.shape}" if table.ndim else "None" if given is None else type(given).__name__
        raise ValueError(f"expected one prediction per new row, but got {kind}")
    if len(table) != rows:
        raise ValueError(f"got {counted(len(table), 'row')} of predictions for {counted(rows, 'new row')}")
    return table.reshape(rows, -1)


def _numbers(table: Array, meaning: str) -> Floats:
    try:
        return table.astype(float)
    except (TypeError, ValueError) as error:
        raise ValueError(f"each prediction must be {meaning} ({error})") from None


def _of_class_one(table: Array, classes: Array, stranger: Any) -> Answers:
    if pd.isna(table).any():
        raise ValueError("some predictions are missing (NaN)")
    numbers = pd.to_numeric(table[:, 0], errors="coerce")
    if classes.tolist() != [0, 1] or not ((numbers >= 0) & (numbers <= 1)).all():
        raise ValueError(
            f"the prediction {stranger!r} is none of the classes {listed(map(repr, classes.tolist()), most=4)}. "
            "Give labels or one column of probabilities per class; for a quantity, pass classify=False"
        )
    one = table[:, 0].astype(float)
    return _by_class(np.column_stack([1 - one, one]), None, classes)


def _by_class(table: Array, names: list[Any] | None, classes: Array) -> Answers:
    """Columns without names stand in the sorted order of the classes."""
    known = listed(map(repr, classes.tolist()), most=4)
    if table.shape[1] != len(classes):
        raise ValueError(f"got {table.shape[1]} columns of probabilities for the classes {known}")
    if names is not None:
        positions = [label_position(classes, name) for name in names]
        if set(positions) != set(range(len(classes))):
            raise ValueError(f"the probabilities are headed {listed(map(repr, names), most=4)}, not {known}")
        table = table[:, [positions.index(position) for position in range(len(classes))]]
    probabilities = _numbers(table, "a probability")
    if np.isnan(probabilities).any():
        raise ValueError("some probabilities are missing (NaN)")
    if (probabilities < 0).any() or (np.abs(probabilities.sum(axis=1) - 1) > _ROUNDING * len(classes)).any():
        raise ValueError("each row of probabilities must add up to 1, with none below 0. Put scores through a softmax")
    return Answers(classes[probabilities.argmax(axis=1)], probabilities)
