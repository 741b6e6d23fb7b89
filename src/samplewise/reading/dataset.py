"""A user's table as features, a target, and the columns that describe the rows."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from scipy.sparse import issparse

from samplewise.core.arrays import Array, MaybeNone
from samplewise.core.files import PathLike
from samplewise.core.findings import Finding
from samplewise.reading.cells import fold
from samplewise.reading.columns import read_column, read_labels
from samplewise.reading.dates import date_of
from samplewise.reading.features import expand, has_labels, row_keys, usable
from samplewise.reading.margins import drop_last, ends_with_sums
from samplewise.reading.opening import open_sheet
from samplewise.reading.options import ReadOptions
from samplewise.reading.raw import raw_frame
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
        segments: Labels from the column given to --by, which stays what else it is.
        task_note: How it was judged.
        row_keys: Equal for rows that are equal in the file. None unless X lacks some of what the file says.
        dates: The file's columns that held dates.
        notes: Sentences about the data, the same for every spelling of the same rows.
        file_notes: Sentences about this file: what was assumed, and what was skipped.
        texts: The columns of free text, which X lacks.
        changed: The features that X has in another form than the file, or not at all.
        columns: If asked for, those behind X, with their categories unexpanded, and the free text.
        raw: If asked for, every feature as the file has it.
    """

    X: Any
    names: list[str]
    y: pd.Series
    classify: bool
    task_note: str
    groups: pd.Series | None = None
    time: pd.Series | None = None
    weights: pd.Series | None = None
    segments: pd.Series | None = None
    row_keys: Array | None = None
    dates: frozenset[str] = frozenset()
    notes: tuple[Finding, ...] = ()
    file_notes: tuple[str, ...] = ()
    texts: tuple[str, ...] = ()
    changed: tuple[str, ...] = ()
    columns: MaybeNone = None
    raw: MaybeNone = None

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
    by: str | None = None,
    free_text: Sequence[str] = (),
    unexpanded: bool = False,
    options: ReadOptions,
) -> Dataset:
    """Read a table in any format. Column names match regardless of letter case and stray spaces."""
    roles = {"--target": target, "--group": group, "--time": time, "--weight": weight, "--by": by}
    given = [(flag, name) for flag, name in roles.items() if name is not None]
    given += [*(("--drop", name) for name in drop), *(("--free-text", name) for name in free_text)]

    def plan(header: Sheet) -> set[str]:
        """Also catches a mistyped name before a long file is read."""
        found = [(flag, header.find(name, flag)) for flag, name in given]
        return header.text | {name for flag, name in found if flag in ("--group", "--free-text")}

    sheet = open_sheet(read_file(path), options, lambda name: fold(name) == fold(target), plan)
    return dataset_of(sheet, given, unexpanded=unexpanded)


def dataset_of(sheet: Sheet, given: Sequence[tuple[str, str]], *, unexpanded: bool = False) -> Dataset:
    """`given` has each flag with the column that it names, from --target on."""
    sheet.categories = True
    (_, target), *roles = ((flag, sheet.find(name, flag)) for flag, name in given if flag != "--by")
    by = next((sheet.find(name, flag) for flag, name in given if flag == "--by"), None)
    if target in (taken := {name: flag for flag, name in roles}):
        raise ValueError(f"Column {target!r} is the target, so it cannot also be given to {taken[target]}.")
    features = [name for name in sheet.names if name != target and name not in taken]
    columns = {name: read_column(sheet, name) for name in (target, *features)}
    if ends_with_sums(values for values in columns.values() if values.dtype == float):
        drop_last(sheet, "it holds the sums of the rows above")
        columns = {name: read_column(sheet, name) for name in columns}

    y, classify, task_note = read_target(sheet, columns.pop(target))
    kept, notes = usable(list(columns.values()), sheet.text)
    texts = [read_labels(sheet, name, as_written=True) for name, flag in taken.items() if flag == "--free-text"]
    if not (kept or texts or (unexpanded and columns)):
        left_out = " ".join(notes[:3]) or "Add one, or drop fewer."
        raise ValueError(f"{sheet.path} has no column left to predict {target!r} from. {left_out}")
    X, names, pooled = expand(kept) if kept else (np.empty((len(y), 0)), [], [])
    if len(names) >= _WIDE:
        sheet.notes.append(
            f"The table makes {len(names):,} features, so fits may be slow. "
            "--budget SECONDS bounds the time, and --drop leaves columns out."
        )
    described = {
        flag: _role(sheet, flag, name, y.notna()) for flag, name in roles if flag not in ("--drop", "--free-text")
    }
    if by is not None:
        described["--by"] = _segment_labels(sheet, by)
    # A model sees only the expanded matrix, so the columns are screened here, as the file has them.
    raw = pd.DataFrame({name: values.array for name, values in columns.items()}, copy=False)
    traps = column_notes(raw[[values.name for values in kept]], y, classify=classify, dates=sheet.dates)
    if "--time" not in described:
        traps += design_notes(raw, y, classify=classify, grouped="--group" in described, dates=sheet.dates)
    forms = {}
    if unexpanded or texts:
        plain = [*(values.astype(float) if values.dtype == "boolean" else values for values in kept)]
        whole = columns | {values.name: values for values in texts}
        forms["raw"] = raw_frame(sheet, (whole[name] for name in sheet.names if name in whole))
        forms["columns"] = pd.concat([*plain, forms["raw"][[values.name for values in texts]]], axis=1)
    for frame in (y, *described.values(), *forms.values()):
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
        segments=described.get("--by"),
        row_keys=row_keys([*columns.values(), *texts], [*kept, *texts], bool(pooled or texts)),
        texts=tuple(values.name for values in texts),
        changed=tuple(name for name in features if name in sheet.dates or has_labels(columns[name])),
        **forms,
        dates=frozenset(sheet.dates),
        notes=(*(Finding("encoded", note) for note in (*notes, *pooled)), *traps),
        file_notes=tuple(dict.fromkeys(sheet.notes)),
    )


def _segment_labels(sheet: Sheet, name: str) -> pd.Series:
    """Dates are read as numbers, and must be spelled out again."""
    values = read_column(sheet, name).astype(object)
    return values.map({cell: date_of(cell) for cell in values.dropna().unique()}.get) if name in sheet.dates else values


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
