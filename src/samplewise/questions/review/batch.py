"""Sets a batch beside the old rows, and names what differs."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from scipy import stats
from scipy.sparse import issparse

from samplewise.core.arrays import Array, Ints
from samplewise.core.findings import Finding
from samplewise.core.frames import as_frame, kind_of, labels_of, numbers_of
from samplewise.core.rows import Rows
from samplewise.core.words import counted, listed
from samplewise.sources.checks.cells import STRAY
from samplewise.sources.duplicates import row_hashes
from samplewise.sources.extended import Extended
from samplewise.sources.own_test import own_test
from samplewise.sources.table import Table

_CLEAR = 0.002  # the chance that sound rows get a column or a class named
_LEAST_GAP = 0.05  # in the share of the rows that have a value, or lie below one


def joined(table: Table, batch: Any) -> tuple[Extended, list[Finding]]:
    """Copies of old rows are left out, unless the old rows repeat each other too: they would pass for a gain."""
    labels, left_out = None, tuple[Any, ...]()
    if isinstance(batch, Table):
        labels, left_out = batch.group_labels, batch.left_out
        batch = (batch.rows.features(), batch.rows.y, batch.rows.weights)
    new = own_test(batch, table.rows, "batch")
    if new.y.dtype.kind == "U" and not np.isin(new.y, table.rows.y).any():
        known = listed(map(repr, np.unique(table.rows.y).tolist()))
        raise ValueError(f"The batch has none of the table's classes, {known}. Spell them the same way.")
    if labels is None and (column := (table.describe().automatic or {}).get("groups")) is not None:
        labels = as_frame(new.features())[column].to_numpy(object)
    if labels is not None:
        new = replace(new, groups=_groups(table, labels))
    both = Extended.of(table, new, left_out)
    hashes = row_hashes(both.after(both.rows))
    old, own = np.split(np.arange(len(table.rows) + len(new)) if hashes is None else hashes, [len(table.rows)])
    copies = np.isin(own, old) & (pd.Series(old).duplicated().mean() < STRAY)
    if copies.all():
        raise ValueError("Every row of the batch is in the table already. Give the table without the batch.")
    both.further = both.further.select(np.flatnonzero(~copies))
    text = f"Left out {counted(int(copies.sum()), 'row')} of the batch that the table has already."
    return both, [Finding("copies", text, values={"rows": int(copies.sum())})] * bool(copies.any())


def _groups(table: Table, labels: Array) -> Ints:
    """The table's number for a group that it has, and higher ones for the others."""
    known = {} if table.group_labels is None else dict(zip(table.group_labels, table.rows.groups, strict=True))  # type: ignore[arg-type]
    codes = pd.factorize(labels)[0]
    fresh = len(table.rows) + np.where(codes < 0, len(codes) + np.arange(len(codes)), codes)
    return np.array([known.get(label, code) for label, code in zip(labels, fresh, strict=True)])


def differences(rows: Rows, is_new: Array, target: Any, *, classify: bool, features: bool) -> tuple[list[Any], ...]:
    """The columns and the classes. Rows of one group count as one."""
    units = rows.index if rows.groups is None else rows.groups
    size = 1 / sum(1 / len(np.unique(units[side])) for side in (is_new, ~is_new))
    columns = dict(as_frame(rows.features()).items()) if features and not issparse(rows.X) else {}
    columns |= {} if classify else {target: pd.Series(rows.y)}
    classes = {label: pd.Series(rows.y == label) for label in np.unique(rows.y).tolist()} if classify else {}

    def clear(found: dict[Any, pd.Series]) -> list[Any]:
        gaps = {name: _gap(cells, is_new) for name, cells in found.items()}
        least = max(stats.kstwobign.isf(_CLEAR / max(len(gaps), 1)) / size**0.5, _LEAST_GAP)
        return [name for name in sorted(gaps, key=lambda name: -gaps[name]) if gaps[name] > least]

    return clear(columns), clear(classes)


def _gap(cells: pd.Series, is_new: Array) -> float:
    """The largest, between the old rows and the new, in the share with a category or below a number."""
    if (kind := kind_of(cells)) in ("prose", "identifier"):
        return 0.0
    if kind == "category":
        shares = pd.crosstab(labels_of(cells).codes, is_new, normalize="columns")
        return float(np.ptp(shares.to_numpy(), axis=1).max())
    values = np.nan_to_num(numbers_of(cells, kind), nan=np.inf)
    return float(stats.ks_2samp(values[~is_new], values[is_new], method="asymp").statistic)
