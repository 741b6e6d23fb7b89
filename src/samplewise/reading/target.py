"""The target, and whether it is a class or a quantity."""

import shlex

import pandas as pd

from samplewise.core.words import counted
from samplewise.reading.cells import NO_NUMBER, quoted
from samplewise.reading.columns import Column
from samplewise.reading.features import is_identifier
from samplewise.reading.sheet import Sheet

MOST_NUMBERED_CLASSES = 10


def read_target(sheet: Sheet, column: Column) -> tuple[pd.Series, bool, str]:
    """The values, whether they are classes, and a sentence on how that was judged."""
    y = column.values
    distinct = y.nunique()
    if not distinct:
        raise ValueError(f"The target {y.name!r} has no values in {sheet.path}. Choose another --target.")
    if column.kind == "labels":
        _check_labels(sheet, y)
        y, classify, content = y.astype(object), True, counted(distinct, "label")
    elif column.kind == "booleans":
        y, classify, content = y.map({0.0: "False", 1.0: "True"}).astype(object), True, "true and false"
    else:
        whole = bool((y.dropna() % 1 == 0).all())
        few = y.max() in (0, 1) if distinct == 1 else distinct <= min(MOST_NUMBERED_CLASSES, y.count() / 2)
        classify = whole and bool(few)
        content = counted(distinct, "distinct whole number" if whole else "distinct number")
    task, other = ("classification", "squared") if classify else ("regression", "zero-one")
    note = f"The target {y.name!r} holds {content}, so the task is {task}. --loss overrides this"
    return y, classify, f"{note}, as in --loss {other}." if column.kind == "numbers" else f"{note}."


def _check_labels(sheet: Sheet, y: pd.Series) -> None:
    if is_identifier(y):
        raise ValueError(
            f"The target {y.name!r} holds text such as {quoted(y.dropna().iloc[0])} that hardly repeats "
            f"({y.nunique():,} distinct values in {y.count():,} rows), so it is neither classes nor numbers. "
            "Choose another --target, or write plain numbers."
        )
    sheet.notes += [
        f"Read {label!r} as a class of the target. If it means missing, give --missing={shlex.quote(label)}."
        for label in y.cat.categories
        if label.casefold() in NO_NUMBER
    ]
