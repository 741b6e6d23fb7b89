"""From columns to one matrix of numbers. The target plays no part, so nothing leaks from test rows."""

import shlex
from collections.abc import Collection

import numpy as np
import pandas as pd

from samplewise.core.words import counted
from samplewise.reading.header import unique_names
from samplewise.reading.limits import MOST_CATEGORIES, MOST_CELLS, MOST_COLUMNS

MOST_EXPANDED = 100


def has_labels(values: pd.Series) -> bool:
    return isinstance(values.dtype, pd.CategoricalDtype)


def is_identifier(labels: pd.Series) -> bool:
    """Whether labels repeat too seldom to learn from, like names or free text."""
    distinct, rows = len(labels.cat.categories), labels.count()
    return bool(distinct > (0.5 if distinct > MOST_EXPANDED else 0.9) * rows and 20 * distinct > min(len(labels), 200))


def usable(columns: list[pd.Series], forced: Collection[str]) -> tuple[list[pd.Series], list[str]]:
    """The columns that can serve as features, and a note for each of the others."""
    kept, notes = [], []
    for values in columns:
        distinct = len(values.cat.categories) if has_labels(values) else 0
        if not values.count():
            reason = "it is empty"
        elif distinct == 1 and not values.hasnans:
            reason = "it has the same text in every row"
        elif distinct and values.name not in forced and is_identifier(values):
            reason = (
                f"with {counted(distinct, 'distinct value')} in {counted(values.count(), 'row')}, "
                "it looks like an identifier or free text (--text keeps it)"
            )
        elif distinct > MOST_CATEGORIES:
            raise ValueError(
                f"Column {values.name!r} has {distinct:,} categories, and the limit is {MOST_CATEGORIES:,}. "
                f"Give --drop {shlex.quote(values.name)}, or --group if it says which rows belong together."
            )
        else:
            kept.append(values)
            continue
        notes.append(f"Column {values.name!r} was left out: {reason}.")
    return kept, notes


def expand(columns: list[pd.Series]) -> tuple[pd.DataFrame, list[str]]:
    """Numbers as they are, and one 0/1 column per category. Rare categories share one."""
    rows = len(columns[0])
    most = _most_per_column(columns, room=min(MOST_CELLS // rows, MOST_COLUMNS))
    names, blocks, notes = [], [], []
    for values in columns:
        if has_labels(values):
            values, pooled = _pooled(values, most)
            names += [f"{values.name}={label}" for label in values.cat.categories]
            blocks.append(np.arange(len(values.cat.categories))[:, None] == values.cat.codes.to_numpy())
            notes += pooled
        else:
            names.append(values.name)
            blocks.append(values.to_numpy()[None])
    matrix = np.concatenate(blocks, dtype=float).T
    return pd.DataFrame(matrix, columns[0].index, unique_names(names), copy=False), notes


def _most_per_column(columns: list[pd.Series], room: int) -> int:
    """The largest number of categories per column with which the matrix has at most `room` columns."""
    needs = np.array([len(c.cat.categories) + c.hasnans if has_labels(c) else 1 for c in columns])
    return next((most for most in range(MOST_EXPANDED, 2, -1) if np.minimum(needs, most).sum() <= room), 2)


def _pooled(values: pd.Series, most: int) -> tuple[pd.Series, list[str]]:
    """At most `most` categories, of which missing values are one."""
    values = _filled(values, "(missing)")
    counts = np.bincount(values.cat.codes)
    if len(counts) <= most:
        return values, []
    rare = np.argsort(-counts, kind="stable")[most - 1 :]
    note = (
        f"Column {values.name!r} has {len(counts):,} categories. The {len(rare):,} rarest, in "
        f"{counted(counts[rare].sum(), 'row')}, were pooled into one."
    )
    return _filled(values.cat.remove_categories(values.cat.categories[rare]), "(other)"), [note]


def _filled(values: pd.Series, label: str) -> pd.Series:
    if not values.hasnans:
        return values
    return (values if label in values.cat.categories else values.cat.add_categories(label)).fillna(label)
