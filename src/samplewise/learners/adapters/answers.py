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


def read_classes(given: Any, rows: int, classes: Array, seen: Array) -> Answers:
    """Labels; or a column of probabilities per class; or, for the classes 0 and 1, the probability of 1.

    `seen` are those of the classes that the training rows had. The others may have a column or not.
    """
    table = _table(given, rows)
    if table.shape[1] > 1:
        if isinstance(given, pd.DataFrame) and not isinstance(given.columns, pd.RangeIndex):
            return _by_class(table, _headed(given.columns.tolist(), classes, seen), classes)
        return _by_class(table, seen if table.shape[1] == len(seen) else classes, classes)
    codes, values = pd.factorize(table[:, 0], use_na_sentinel=False)
    positions = [label_position(classes, value) for value in values.tolist()]
    is_sure = pd.to_numeric(values, errors="coerce").tolist() == [1]
    if len(seen) == 1 and (is_sure or None in positions or (classes[np.array(positions)] == seen).all()):
        return _by_class(np.ones((rows, 1)), seen, classes)  # the one class, as its probability or as its label
    if None in positions:
        return _of_class_one(table, classes, values.tolist()[positions.index(None)])
    return Answers(classes[np.array(positions)][codes])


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
            f"the prediction {stranger!r} is none of the classes {_quoted(classes)}. "
            "Give labels or one column of probabilities per class; for a quantity, pass classify=False"
        )
    one = table[:, 0].astype(float)
    return _by_class(np.column_stack([1 - one, one]), classes, classes)


def _headed(names: list[Any], classes: Array, seen: Array) -> Array:
    """The class of each column."""
    found = classes[[position for name in names if (position := label_position(classes, name)) is not None]]
    if len(set(found)) < len(names) or not set(seen) <= set(found):
        raise ValueError(f"the probabilities are headed {listed(map(repr, names), most=4)}, not {_quoted(classes)}")
    return found


def _quoted(classes: Array) -> str:
    return listed(map(repr, classes.tolist()), most=4)


def _by_class(table: Array, columns: Array, classes: Array) -> Answers:
    """`columns` has the class of each column."""
    if table.shape[1] != len(columns):
        raise ValueError(f"got {table.shape[1]} columns of probabilities for the classes {_quoted(classes)}")
    probabilities = np.zeros((len(table), len(classes)))
    probabilities[:, np.searchsorted(classes, columns)] = _numbers(table, "a probability")
    if np.isnan(probabilities).any():
        raise ValueError("some probabilities are missing (NaN)")
    if (probabilities < 0).any() or (np.abs(probabilities.sum(axis=1) - 1) > _ROUNDING * len(classes)).any():
        raise ValueError("each row of probabilities must add up to 1, with none below 0. Put scores through a softmax")
    return Answers(classes[probabilities.argmax(axis=1)], probabilities)
