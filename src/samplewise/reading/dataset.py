"""A user's table as features, a target, and the columns that describe the rows."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from scipy.sparse import issparse

from samplewise.core.arrays import Array
from samplewise.core.files import PathLike
from samplewise.reading.cells import fold
from samplewise.reading.columns import read_column, read_labels
from samplewise.reading.features import expand, has_labels, row_keys, usable
from samplewise.reading.margins import drop_last, ends_with_sums
from samplewise.reading.opening import open_sheet
from samplewise.reading.options import ReadOptions
from samplewise.reading.sheet import Sheet
from samplewise.reading.target import read_target
from samplewise.reading.unpacking import read_file
from samplewise.sources.checks import column_notes, design_notes

# From about here a default run takes minutes.
_WIDE = 2_000


@dataclass(frozen=True, eq=False, kw_only=True)
class Dataset:
    """What the commands measure on. The index of every frame is the position among the data rows, from 1.

    Attributes:
        X: Floats, with NaN for missing numbers, 0/1 columns for categories and days for dates. A DataFrame or,
            for a large table that is mostly zeros, a CSR matrix.
        names: Of the columns of X.
        y: Floats or labels, with missing targets left in.
        classify: Whether the target was judged to be classes.
        task_note: How it was judged.
        row_keys: Equal for rows that are equal in the file. None unless X lacks some of what the file says.
        dates: The file's columns that held dates.
        notes: Sentences about the data, the same for every spelling of the same rows.
        file_notes: Sentences about this file: what was assumed, and what was skipped.
    """

    X: Any
    names: list[str]
    y: pd.Series
    classify: bool
    task_note: str
    groups: pd.Series | None = None
    time: pd.Series | None = None
    weights: pd.Series | None = None
    row_keys: Array | None = None
    dates: frozenset[str] = frozenset()
    notes: tuple[str, ...] = ()
    file_notes: tuple[str, ...] = ()

    def frame(self) -> pd.DataFrame:
        """X as a dense DataFrame."""
        return pd.DataFrame(self.X.toarray("F"), self.y.index, self.names, copy=False) if issparse(self.X) else self.X


def read_dataset(
    path: PathLike,
    *,
    target: str,
    drop: Sequence[str] = (),
    group: str | None = None,
    time: str | None = None,
    weight: str | None = None,
    options: ReadOptions,
) -> Dataset:
    """Read a table in any format. Column names match regardless of letter case and stray spaces."""
    roles = {"--target": target, "--group": group, "--time": time, "--weight": weight}
    given = [(flag, name) for flag, name in [*roles.items(), *(("--drop", name) for name in drop)] if name is not None]

    def plan(header: Sheet) -> set[str]:
        """Also catches a mistyped name before a long file is read."""
        return header.text | {found for flag, name in given if (found := header.find(name, flag)) and flag == "--group"}

    return dataset_of(open_sheet(read_file(path), options, lambda name: fold(name) == fold(target), plan), given)


def dataset_of(sheet: Sheet, given: Sequence[tuple[str, str]]) -> Dataset:
    """`given` has each flag with the column that it names, from --target on."""
    sheet.categories = True
    (_, target), *roles = ((flag, sheet.find(name, flag)) for flag, name in given)
    if target in (taken := {name: flag for flag, name in roles}):
        raise ValueError(f"Column {target!r} is the target, so it cannot also be given to {taken[target]}.")
    features = [name for name in sheet.names if name != target and name not in taken]
    columns = {name: read_column(sheet, name) for name in (target, *features)}
    if ends_with_sums(values for values in columns.values() if values.dtype == float):
        drop_last(sheet, "it holds the sums of the rows above")
        columns = {name: read_column(sheet, name) for name in columns}

    y, classify, task_note = read_target(sheet, columns.pop(target))
    kept, notes = usable(list(columns.values()), sheet.text)
    if not kept:
        left_out = " ".join(notes[:3]) or "Add one, or drop fewer."
        raise ValueError(f"{sheet.path} has no column left to predict {target!r} from. {left_out}")
    X, names, pooled = expand(kept)
    if len(names) >= _WIDE:
        sheet.notes.append(
            f"The table makes {len(names):,} features, so fits may be slow. "
            "--budget SECONDS bounds the time, and --drop leaves columns out."
        )
    described = {flag: _role(sheet, flag, name, y.notna()) for flag, name in roles if flag != "--drop"}
    # A model sees only the expanded matrix, so the columns are screened here, as the file has them.
    raw = pd.DataFrame({name: values.array for name, values in columns.items()}, copy=False)
    traps = column_notes(raw[[values.name for values in kept]], y, classify=classify, dates=sheet.dates)
    if "--time" not in described:
        traps += design_notes(raw, y, classify=classify, grouped="--group" in described, dates=sheet.dates)
    for frame in (y, *described.values()):
        frame.index = pd.RangeIndex(1, len(y) + 1)
    return Dataset(
        X=X if issparse(X) else pd.DataFrame(X, y.index, names, copy=False),
        names=names,
        y=y,
        classify=classify,
        task_note=task_note,
        groups=described.get("--group"),
        time=described.get("--time"),
        weights=described.get("--weight"),
        row_keys=row_keys(list(columns.values()), kept, bool(pooled)),
        dates=frozenset(sheet.dates),
        notes=(*notes, *pooled, *traps),
        file_notes=tuple(dict.fromkeys(sheet.notes)),
    )


def _role(sheet: Sheet, flag: str, name: str, used: pd.Series) -> pd.Series:
    """The groups, times or weights. A row without a target is dropped later, so it may lack them too."""
    if flag == "--group":
        values = read_labels(sheet, name).astype(object)
    else:
        values = read_column(sheet, name)
        if has_labels(values):
            needs = "numbers, or dates such as 2024-01-31" if flag == "--time" else "numbers"
            sheet.require(name, values.isna(), f"but {flag} needs {needs}.")
        values = pd.Series(values.to_numpy(float, na_value=np.nan), values.index, name=name)
    sheet.require(name, values.notna() | ~used, f"but {flag} needs every row's. Fill it in or delete the row.")
    if flag == "--weight":
        sheet.require(name, ~(values < 0), "but a weight cannot be negative. Correct it or delete the row.")
    return values
