"""From columns to one matrix of numbers. The target plays no part, so nothing leaks from test rows."""

import shlex
from collections.abc import Collection
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from samplewise.core.arrays import Array
from samplewise.core.words import counted
from samplewise.learners.words import reads_like_prose
from samplewise.reading.header import unique_names
from samplewise.reading.limits import MOST_CATEGORIES, MOST_CELLS, MOST_COLUMNS

MOST_EXPANDED = 100
# A matrix stays sparse if it is this wide, this large (40 MB) and no fuller than this. Else it gains little.
SPARSE_COLUMNS, SPARSE_CELLS, SPARSE_SHARE = 500, 5_000_000, 0.1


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
        elif distinct and values.name not in forced and is_identifier(values) and reads_like_prose(values):
            flag = f"--free-text {shlex.quote(values.name)}"
            reason = f"it reads like prose. To give the models features from its words, add {flag}"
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


def expand(columns: list[pd.Series]) -> tuple[Any, list[str], list[str]]:
    """Numbers as they are, and one 0/1 column per category; rare ones share one. Also the names, and notes."""
    rows = len(columns[0])
    needs = np.array([values.nunique(dropna=False) if has_labels(values) else 1 for values in columns])
    room = min(MOST_CELLS // rows, MOST_COLUMNS)
    most = next((most for most in range(MOST_EXPANDED, 2, -1) if np.minimum(needs, most).sum() <= room), 2)
    notes: list[str] = []
    columns = [_pooled(values, most, notes) if has_labels(values) else values for values in columns]
    names = [name for values in columns for name in _names(values)]
    filled = sum(rows if has_labels(values) else np.count_nonzero(_floats(values)) for values in columns)
    cells = rows * len(names)
    if len(names) >= SPARSE_COLUMNS and cells >= SPARSE_CELLS and filled <= SPARSE_SHARE * cells:
        blocks = [_indicators(c) if has_labels(c) else sparse.csc_matrix(_floats(c)[:, None]) for c in columns]
        return sparse.hstack(blocks, "csc").tocsr(), unique_names(names), notes
    lines = [_indicators(c).T.astype(bool).toarray() if has_labels(c) else _floats(c)[None] for c in columns]
    return np.concatenate(lines, dtype=float).T, unique_names(names), notes


def _names(values: pd.Series) -> list[str]:
    return [f"{values.name}={label}" for label in values.cat.categories] if has_labels(values) else [values.name]


def _floats(values: pd.Series) -> Any:
    return values.to_numpy(float, na_value=np.nan) if values.dtype == "boolean" else values.to_numpy(float)


def _indicators(labels: pd.Series) -> Any:
    return sparse.identity(len(labels.cat.categories), format="csr")[labels.array.codes].tocsc()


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


def row_keys(columns: list[pd.Series], kept: list[pd.Series], pooled: bool) -> Array | None:
    """A hash of each row as the file has it, if the matrix lacks something that tells rows apart or may predict.

    An id beside rows that differ anyway is no such loss, but pooled categories and free text are.
    """
    names = {values.name for values in kept}
    lost = [c for c in columns if c.name not in names and has_labels(c) and len(c.cat.categories) > 1]
    if not lost and not pooled:
        return None
    if not kept:
        return _hashes(lost).to_numpy()
    keys = _hashes(kept)
    worded = any(values.cat.categories.str.contains(" ").mean() > 0.5 for values in lost)
    return _hashes([keys, *lost]).to_numpy() if pooled or worded or not keys.is_unique else None


def _hashes(columns: list[pd.Series]) -> pd.Series:
    return pd.util.hash_pandas_object(pd.DataFrame(dict(enumerate(columns)), copy=False), index=False)
