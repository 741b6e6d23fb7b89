"""A user's table as features, a target, and the columns that describe the rows."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

import pandas as pd

from samplewise.core.files import PathLike
from samplewise.reading.cells import fold
from samplewise.reading.columns import Column, read_column, read_labels
from samplewise.reading.features import expand, has_labels, usable
from samplewise.reading.margins import drop_last, ends_with_sums
from samplewise.reading.opening import open_sheet, read_bytes
from samplewise.reading.options import ReadOptions
from samplewise.reading.sheet import Sheet
from samplewise.reading.target import read_target
from samplewise.sources.checks import column_notes


@dataclass(frozen=True, eq=False, kw_only=True)
class Dataset:
    """What the commands measure on. The index of every frame is the position among the data rows, from 1.

    Attributes:
        X: Floats, with NaN for missing numbers, 0/1 columns for categories and days for dates.
        y: Floats or labels, with missing targets left in.
        classify: Whether the target was judged to be classes.
        task_note: How it was judged.
        notes: Sentences about the data, the same for every spelling of the same rows.
        file_notes: Sentences about this file: what was assumed, and what was skipped.
    """

    X: pd.DataFrame
    y: pd.Series
    classify: bool
    task_note: str
    groups: pd.Series | None = None
    time: pd.Series | None = None
    weights: pd.Series | None = None
    notes: tuple[str, ...] = ()
    file_notes: tuple[str, ...] = ()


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
    """Read CSV, TSV, a workbook or Parquet. Column names match regardless of letter case and stray spaces."""
    roles = {"--target": target, "--group": group, "--time": time, "--weight": weight}
    given = {flag: name for flag, name in roles.items() if name is not None}

    def plan(header: Sheet) -> set[str]:
        """Catches a mistyped name before a long file is read."""
        for flag, name in [*given.items(), *(("--drop", name) for name in drop)]:
            header.find(name, flag)
        return {header.find(name, "--text") for name in (*options.text, group) if name is not None}

    sheet = open_sheet(path, read_bytes(path), options, lambda name: fold(name) == fold(target), plan)
    return dataset_of(sheet, given, drop)


def dataset_of(sheet: Sheet, given: dict[str, str], drop: Sequence[str]) -> Dataset:
    """`given` has the column that the user named for each flag."""
    sheet.categories = True
    roles = {flag: sheet.find(name, flag) for flag, name in given.items()}
    dropped = {sheet.find(name, "--drop") for name in drop}
    text = {sheet.find(name, "--text") for name in sheet.options.text}
    target = roles.pop("--target")
    for flag, name in [*roles.items(), *(("--drop", name) for name in dropped)]:
        if name == target:
            raise ValueError(f"Column {name!r} is the target, so it cannot also be given to {flag}.")
    features = [name for name in sheet.names if name not in {target, *roles.values(), *dropped}]
    columns = _read_columns(sheet, [target, *features], text)

    y, classify, task_note = read_target(sheet, columns.pop(target))
    kept, notes = usable([column.values for column in columns.values()], text)
    if not kept:
        left_out = " ".join(notes[:3]) or "Add one, or drop fewer."
        raise ValueError(f"{sheet.path} has no column left to predict {target!r} from. {left_out}")
    X, pooled = expand(kept)
    described = {flag: _role(sheet, flag, name, y.notna(), text) for flag, name in roles.items()}
    positions = pd.RangeIndex(1, len(y) + 1)
    for frame in (X, y, *described.values()):
        frame.index = positions
    return Dataset(
        X=X,
        y=y,
        classify=classify,
        task_note=task_note,
        groups=described.get("--group"),
        time=described.get("--time"),
        weights=described.get("--weight"),
        notes=(*notes, *pooled, *_label_notes(kept, y)),
        file_notes=tuple(dict.fromkeys(sheet.notes)),
    )


def _read_columns(sheet: Sheet, names: list[str], text: Collection[str]) -> dict[str, Column]:
    def read(name: str) -> Column:
        if name in text:
            return Column("labels", read_labels(sheet, name, as_written=True))
        return read_column(sheet, name)

    columns = {name: read(name) for name in names}
    if ends_with_sums(column.values for column in columns.values() if column.kind == "numbers"):
        drop_last(sheet, "it holds the sums of the rows above")
        return {name: read(name) for name in names}
    return columns


def _role(sheet: Sheet, flag: str, name: str, used: pd.Series, text: Collection[str]) -> pd.Series:
    """The groups, times or weights. A row without a target is dropped later, so it may lack them too."""
    if flag == "--group":
        values = read_labels(sheet, name, as_written=name in text).astype(object)
    else:
        values = read_column(sheet, name).values
        if has_labels(values):
            needs = "numbers, or dates such as 2024-01-31" if flag == "--time" else "numbers"
            sheet.require(name, values.isna(), f"but {flag} needs {needs}.")
    sheet.require(name, values.notna() | ~used, f"but {flag} needs every row's. Fill it in or delete the row.")
    if flag == "--weight":
        sheet.require(name, ~(values < 0), "but a weight cannot be negative. Correct it or delete the row.")
    return values


def _label_notes(columns: list[pd.Series], y: pd.Series) -> list[str]:
    """`Table` sees only the expanded matrix, so columns of labels are checked against the target here."""
    labels = {values.name: values.array for values in columns if has_labels(values)}
    return column_notes(pd.DataFrame(labels), y) if labels else []
