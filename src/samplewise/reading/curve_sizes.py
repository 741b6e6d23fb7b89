"""The training sizes in a table of curves: a column of rows or of shares, or the table's header."""

from dataclasses import replace

import pandas as pd

from samplewise.core.words import listed, nearest
from samplewise.reading.cells import fold, tidy
from samplewise.reading.curve_names import is_share, is_size
from samplewise.reading.numbers import plain_numbers
from samplewise.reading.numerals import numeral
from samplewise.reading.sheet import Sheet

_UNITS = ("", "%", "rows", "samples", "examples")
_FEWEST_SIZES_ACROSS = 4


def sizes_down(sheet: Sheet) -> Sheet | None:
    """A paper's table with a row per model and a column per size, as rows of `size` and `value`. Else None."""
    across = [name for name in sheet.names if numeral(fold(name).removeprefix("n=").removeprefix("n = "))]
    if len(across) < _FEWEST_SIZES_ACROSS or any(map(is_size, set(sheet.names[1:]) - {*across})) or sheet.hint:
        return None
    labels = sheet.cells.drop(columns=across).rename(columns=lambda name: "model" if is_size(name) else name)
    if not labels.columns.is_unique or not all(numeral(cell) is None for cell in labels.to_numpy()[:, :1].ravel()):
        return None
    blocks = [
        labels.assign(size=name.lstrip("nN= "), value=sheet.cells[name]).rename(index=f"{{}}, under {name}".format)
        for name in across
    ]
    return replace(sheet, cells=pd.concat(blocks))


def read_sizes(sheet: Sheet, chosen: str | None, total: int | None) -> pd.Series:
    name = _size_column(sheet) if chosen is None else sheet.find(chosen, "--size-column")
    spelled, unit = plain_numbers(sheet, name, _UNITS, "but it needs plain numbers, such as 2000.")
    sizes = spelled.astype(float)
    sheet.require(name, sizes > 0, "but a size must be a positive whole number of rows.")
    if total is not None:
        shares = sizes if unit == "%" or sizes.max() <= 1 else sizes / 100
        sheet.require(name, shares <= 1, "which is no share of a table. For numbers of rows, leave out --total-rows.")
        sizes = (shares * total).round().clip(lower=1)
        sheet.notes.append(f"Read {name!r} as shares of {total:,} rows: {sizes.min():,.0f} to {sizes.max():,.0f}.")
    elif unit == "%" or (is_share(name) and sizes.max() <= 100) or sizes.min() < sizes.max() <= 1:
        raise ValueError(
            f"Column {name!r} of {sheet.path} holds shares of a table, not numbers of rows. "
            "Give --total-rows N, the training rows that make 100%."
        )
    sheet.require(name, sizes % 1 == 0, "but a size must be a positive whole number of rows.")
    return sizes


def _size_column(sheet: Sheet) -> str:
    if sheet.options.no_header and len(sheet.names) == 2:
        return sheet.names[0]
    names = list(filter(is_size, sheet.names))
    for likelier in (
        lambda name: sheet.cells[name].nunique() > 1,
        lambda name: not is_share(name),
        lambda name: all(tidy(cell).isdigit() for cell in sheet.cells[name]),
        lambda name: fold(name) == "size" or "train" in fold(name),
    ):
        names = list(filter(likelier, names)) or names
    if not names:
        raise ValueError(
            f"{sheet.path} has no column 'size', nor one named like it. Name the column of training rows with "
            f"--size-column, and that of the results with --risk-column. {sheet.hint or nearest('size', sheet.names)}"
        )
    if len(names) > 1:
        raise ValueError(f"In {sheet.path}, {listed(map(repr, names))} could each be the size. Give --size-column.")
    return names[0]
