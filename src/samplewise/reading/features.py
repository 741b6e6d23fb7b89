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
    room = min(MOST_CELLS // len(columns[0]), MOST_COLUMNS)
    needs = np.array([values.nunique(dropna=False) if has_labels(values) else 1 for values in columns])
    most = next((most for most in range(MOST_EXPANDED, 2, -1) if np.minimum(needs, most).sum() <= room), 2)
    notes: list[str] = []
    blocks = [pd.get_dummies(_pooled(c, most, notes), c.name, "=") if has_labels(c) else c for c in columns]
    frame = pd.concat(blocks, axis=1)
    matrix = frame.to_numpy(float, na_value=np.nan)
    return pd.DataFrame(matrix, frame.index, unique_names(list(frame.columns)), copy=False), notes


def _pooled(values: pd.Series, most: int, notes: list[str]) -> pd.Series:
    """At most `most` categories, of which missing values are one."""
    values = _filled(values, "(missing)")
    counts = values.value_counts(sort=False)
    if len(counts) <= most:
        return values
    rare = counts.sort_values(ascending=False, kind="stable").iloc[most - 1 :]
    notes.append(
        f"Column {values.name!r} has {len(counts):,} categories. The {len(rare):,} rarest, in "
        f"{counted(rare.sum(), 'row')}, were pooled into one."
    )
    return _filled(values.cat.remove_categories(list(rare.index)), "(other)")


def _filled(values: pd.Series, label: str) -> pd.Series:
    labels = values.cat.categories.union([label], sort=False)
    return values.cat.set_categories(labels).fillna(label) if values.hasnans else values
