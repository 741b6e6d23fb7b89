"""The target, and whether it is a class or a quantity."""

import shlex

import pandas as pd

from samplewise.core.words import counted
from samplewise.reading.cells import NO_NUMBER, quoted
from samplewise.reading.features import has_labels, is_identifier
from samplewise.reading.sheet import Sheet

MOST_NUMBERED_CLASSES = 10


def read_target(sheet: Sheet, y: pd.Series) -> tuple[pd.Series, bool, str]:
    """The values, whether they are classes, and a sentence on how that was judged."""
    y = y.sparse.to_dense() if isinstance(y.dtype, pd.SparseDtype) else y
    distinct = y.nunique()
    if not distinct:
        raise ValueError(f"The target {y.name!r} has no values in {sheet.path}. Choose another --target.")
    if has_labels(y):
        if is_identifier(y):
            raise ValueError(
                f"The target {y.name!r} holds text such as {quoted(y.dropna().iloc[0])} that hardly repeats "
                f"({distinct:,} distinct values in {y.count():,} rows), so it is neither classes nor numbers. "
                "Choose another --target, or write plain numbers."
            )
        sheet.notes += [
            f"Read {label!r} as a class of the target. If it means missing, give --missing={shlex.quote(label)}."
            for label in y.cat.categories
            if label.casefold() in NO_NUMBER
        ]
        classify, content = True, counted(distinct, "label")
    elif y.dtype == "boolean":
        y, classify, content = y.astype(object).map({False: "False", True: "True"}), True, "true and false"
    else:
        whole = bool((y.dropna() % 1 == 0).all())
        few = y.max() in (0, 1) if distinct == 1 else distinct <= min(MOST_NUMBERED_CLASSES, y.count() / 2)
        classify = whole and bool(few)
        content = counted(distinct, "distinct whole number" if whole else "distinct number")
    task, other = ("classification", "squared") if classify else ("regression", "zero-one")
    note = f"The target {y.name!r} holds {content}, so the task is {task}. --loss overrides this"
    return (y, classify, f"{note}, as in --loss {other}.") if y.dtype == float else (y.astype(object), True, f"{note}.")
