"""A user's file as one typed DataFrame."""

from argparse import Namespace
from collections.abc import Collection, Sequence
from typing import Any, Literal

import numpy as np
import pandas as pd

from samplewise.core.files import PathLike
from samplewise.core.frames import is_identifier
from samplewise.core.words import one_or_more
from samplewise.reading.cells import fold, tidy
from samplewise.reading.columns import has_labels, read_column, read_labels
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
    not_missing: Sequence[str] = (),
) -> pd.DataFrame:
    """Read a table in any format that the command reads, with the types that the command gives its columns.

    Parameters
    ----------
    path
        A file, or a folder of its parts.
    target
        A column that the table must have. It tells one sheet from another, and the header from rows like it.
    drop
        Columns to leave out unread.
    encoding, sheet, decimal, date_order, no_header, text, missing, not_missing
        As the flags of those names, for a file that can be read in two ways.

    Returns
    -------
    pandas.DataFrame
        Of numbers, booleans, dates, durations and categories. Prose and identifiers are plain text.
        Its ``attrs["notes"]`` is a text with a line for each thing that was assumed or skipped.
    """
    options, drop = ReadOptions.of(Namespace(**locals())), one_or_more(drop)
    found = open_table(path, options, target, [("--drop", name) for name in drop])
    if found.hint and target is None and not found.options.no_header:
        raise ValueError(f"{found.path} cannot be read as it is. {found.hint} If not, name a column as the target.")
    frame = typed(found, skipped={found.find(name, "--drop") for name in drop}).reset_index(drop=True)
    # pandas copies attrs deeply in every operation, which costs nothing for one string.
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
        found = [(flag, header.find(name, flag)) for flag, name in [("--target", target), *named] if name]
        return header.text | {name for flag, name in found if flag in as_text}

    sheet = open_sheet(read_file(path), options, lambda name: bool(target) and fold(name) == fold(target), plan)
    plan(sheet)
    return sheet


def typed(
    sheet: Sheet, *, skipped: Collection[str] = (), labels: Collection[str] = (), prose: Collection[str] = ()
) -> pd.DataFrame:
    """The index has the lines of the file. `labels` and `prose` are read as such, whatever they hold."""
    names = [name for name in sheet.names if name not in skipped]
    columns = {name: read_column(sheet, name) for name in names if name not in (*labels, *prose)}
    if ends_with_sums(values for values in columns.values() if values.dtype == float):
        drop_last(sheet, "it holds the sums of the rows above")
        columns = {name: read_column(sheet, name) for name in columns}
    columns = {name: _in_own_type(sheet, values) for name, values in columns.items()}
    columns |= {name: read_labels(sheet, name) for name in labels}
    columns |= {name: _text(sheet, name) for name in prose}
    return pd.DataFrame({name: columns[name] for name in names}, copy=False)


def written(sheet: Sheet, rows: Any = slice(None)) -> pd.DataFrame:
    """After `typed`, its rows as the text that the file has. A gap is "". Dropped columns and row names are kept."""
    cells = sheet.original().loc[sheet.cells.index[rows]].apply(_spelled)
    return cells[[name for name in cells if name in sheet.cells or (cells[name] != "").any()]]


def _spelled(values: pd.Series) -> pd.Series:
    cells = values.astype(str) if values.dtype.kind in "Mm" else values.astype(object)
    return cells.map(lambda cell: cell if isinstance(cell, str) else tidy(cell)).astype(object).mask(values.isna(), "")


def _text(sheet: Sheet, name: str) -> pd.Series:
    return read_labels(sheet, name, as_written=True).astype(object).infer_objects()


def _in_own_type(sheet: Sheet, values: pd.Series) -> pd.Series:
    if has_labels(values):
        return _text(sheet, values.name) if is_identifier(values.array) and values.name not in sheet.text else values
    if values.dtype == "boolean":
        return values if values.hasnans else values.astype(bool)
    whole = values.dtype == float and (np.rint(numbers := values.to_numpy()) == numbers).all()
    return values.astype("int64") if whole and abs(numbers).max() <= _LARGEST_WHOLE else values
