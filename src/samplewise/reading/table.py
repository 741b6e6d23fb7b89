"""A user's file as one typed DataFrame."""

from collections.abc import Collection, Sequence
from typing import Literal

import pandas as pd

from samplewise.core.files import PathLike
from samplewise.core.frames import is_identifier
from samplewise.reading.cells import fold
from samplewise.reading.columns import has_labels, read_column, read_labels
from samplewise.reading.dates import dates_of
from samplewise.reading.margins import drop_last, ends_with_sums
from samplewise.reading.opening import open_sheet
from samplewise.reading.options import ReadOptions
from samplewise.reading.sheet import Sheet
from samplewise.reading.unpacking import read_file

_LARGEST_WHOLE = 2**53


def read_table(
    path: PathLike,
    *,
    target: str | None = None,
    drop: Sequence[str] = (),
    encoding: str | None = None,
    sheet: str | None = None,
    decimal: str | None = None,
    date_order: Literal["dmy", "mdy", "ymd"] | None = None,
    no_header: bool = False,
    text: Sequence[str] = (),
    missing: Sequence[str] = (),
) -> pd.DataFrame:
    """Read a table in any format that the command reads, with the types that the command gives its columns.

    Parameters
    ----------
    path
        A file, or a folder of its parts.
    target
        A column that the table must have. It tells the header from titles above it, and one sheet from another.
    drop
        Columns to leave out unread.
    encoding, sheet, decimal, date_order, no_header, text, missing
        As the flags of those names, for a file that can be read in two ways.

    Returns
    -------
    pandas.DataFrame
        Of numbers, booleans, dates, durations and categories. Prose and identifiers are plain text.
    """
    options = ReadOptions(
        encoding=encoding,
        sheet=sheet,
        decimal=decimal,
        date_order=date_order,
        no_header=no_header,
        text=text,
        missing=missing,
    )
    found = open_table(path, options, target, [("--drop", name) for name in drop])
    frame = typed(found, skipped={found.find(name, "--drop") for name in drop}).reset_index(drop=True)
    frame.attrs["notes"] = "\n".join(dict.fromkeys(found.notes))
    return frame


def open_table(
    path: PathLike,
    options: ReadOptions,
    target: str | None,
    named: Sequence[tuple[str, str]],
    as_text: Collection[str] = (),
) -> Sheet:
    """`named` has each flag with the column that it names. Those of the flags `as_text` are not read as numbers."""

    def plan(header: Sheet) -> set[str]:
        """Also catches a mistyped name before a long file is read."""
        found = [
            (flag, header.find(name, flag)) for flag, name in ([("--target", target)] if target else []) + [*named]
        ]
        return header.text | {name for flag, name in found if flag in as_text}

    return open_sheet(read_file(path), options, lambda name: fold(name) == fold(target) if target else False, plan)


def typed(
    sheet: Sheet, *, skipped: Collection[str] = (), labels: Collection[str] = (), prose: Collection[str] = ()
) -> pd.DataFrame:
    """The index has the lines of the file. `labels` and `prose` are read as such, whatever they hold."""
    sheet.categories = True
    names = [name for name in sheet.names if name not in skipped]
    columns = {name: read_column(sheet, name) for name in names if name not in (*labels, *prose)}
    if ends_with_sums(values for values in columns.values() if values.dtype == float):
        drop_last(sheet, "it holds the sums of the rows above")
        columns = {name: read_column(sheet, name) for name in columns}
    columns = {name: _in_own_type(sheet, values) for name, values in columns.items()}
    columns |= {name: read_labels(sheet, name) for name in labels}
    columns |= {name: _text(sheet, name) for name in prose}
    return pd.DataFrame({name: columns[name] for name in names}, copy=False)


def _text(sheet: Sheet, name: str) -> pd.Series:
    return read_labels(sheet, name, as_written=True).astype(object).infer_objects()


def _in_own_type(sheet: Sheet, values: pd.Series) -> pd.Series:
    if has_labels(values):
        return _text(sheet, values.name) if is_identifier(values.array) and values.name not in sheet.text else values
    if values.name in sheet.dates:
        return pd.Series(dates_of(values.to_numpy()), values.index)
    if values.name in sheet.durations:
        return pd.to_timedelta(values, "D").dt.round("us")
    if values.hasnans or isinstance(values.dtype, pd.SparseDtype):
        return values
    if values.dtype == "boolean":
        return values.astype(bool)
    return values if (values % 1).any() or values.abs().max() > _LARGEST_WHOLE else values.astype("int64")
